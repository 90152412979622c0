#include "discovery/extract/landlock.h"

#include "base/fault.h"
#include "base/file.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum {
    /* Every right of Landlock's first version. Those added since are seccomp's to refuse. */
    ALL = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
    READING = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    OF_FILES =
        LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
};

struct Landlock {
    int set;
    GPtrArray *barred; /* real paths */
};

bool landlock_is_present(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

/* An archive's folders, and the files and volumes in them, may be links to elsewhere. */
static void bar(Landlock *rules, const char *path, unsigned depth)
{
    char *real = realpath(path, NULL);
    if (!real)
        return;
    g_ptr_array_add(rules->barred, real);
    g_autoptr(GPtrArray) names = depth ? folder_list(real, NULL) : NULL;
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(real, names->pdata[i], NULL);
        if (depth > 1 || g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
            bar(rules, inner, depth - 1);
    }
}

Landlock *landlock_new(const char *archive, GError **error)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = ALL};
    int set = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (set < 0) {
        fault_set_errno(error, "cannot set up Landlock");
        return NULL;
    }
    Landlock *rules = g_new(Landlock, 1);
    *rules = (Landlock){set, g_ptr_array_new_with_free_func(free)};
    if (archive)
        bar(rules, archive, 2);
    return rules;
}

/* A rule that the kernel refuses only leaves the file out of reach. */
void landlock_allow_open(Landlock *rules, int file, Grant grant)
{
    static const uint64_t rights[] = {
        [GRANT_READ] = READING,
        [GRANT_RUN] = READING | LANDLOCK_ACCESS_FS_EXECUTE,
        [GRANT_WRITE] = ALL & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK),
    };
    struct stat status;
    if (fstat(file, &status) < 0)
        return;
    struct landlock_path_beneath_attr rule = {
        .allowed_access = rights[grant] & (S_ISDIR(status.st_mode) ? ALL : OF_FILES),
        .parent_fd = file,
    };
    syscall(SYS_landlock_add_rule, rules->set, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && (length == 1 || !path[length] || path[length] == '/');
}

void landlock_allow(Landlock *rules, const char *path, Grant grant)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return;
    bool holds_barred = false;
    for (unsigned i = 0; i < rules->barred->len; i++) {
        if (is_within(real, rules->barred->pdata[i]))
            return;
        holds_barred |= is_within(rules->barred->pdata[i], real);
    }
    if (!holds_barred) {
        g_auto(Fd) file = open(real, O_PATH | O_CLOEXEC);
        landlock_allow_open(rules, file, grant);
        return;
    }
    /* A rule has no exceptions, so each neighbour of what is barred gets its own. */
    g_autoptr(GPtrArray) names = folder_list(real, NULL);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(real, names->pdata[i], NULL);
        if (!g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
            landlock_allow(rules, inner, grant);
    }
}

bool landlock_enter(const Landlock *rules, GError **error)
{
    return syscall(SYS_landlock_restrict_self, rules->set, 0) == 0 ||
           fail_errno(error, "cannot enter Landlock");
}

void landlock_free(Landlock *rules)
{
    close(rules->set);
    g_ptr_array_unref(rules->barred);
    g_free(rules);
}
