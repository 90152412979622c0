#include "discovery/extract/sandbox.h"

#include "base/fault.h"
#include "base/file.h"
#include "discovery/extract/charset.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

typedef void Filter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, seccomp_release)

static const char *const READABLE[] = {
    "/usr/share/poppler",
    "/usr/share/tesseract-ocr",
    "/usr/share/fonts",
    "/usr/share/fontconfig",
    "/etc/fonts",
    "/var/cache/fontconfig",
#ifdef __SANITIZE_ADDRESS__
    "/proc",
    "/usr/lib",
#endif
};

/* Names, since not every architecture has every call. */
static const char CALLS[] =
    "read readv pread64 recvmsg write writev lseek _llseek close dup getdents64 "
    "fstat fstat64 newfstatat fstatat64 fstatfs fadvise64 access faccessat readlink readlinkat "
    "brk mmap mmap2 munmap mremap mprotect madvise futex sched_yield getrandom sysinfo uname "
    "clock_gettime clock_gettime64 gettimeofday time getpid gettid getuid geteuid getgid getegid "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall exit exit_group"
#ifdef __SANITIZE_ADDRESS__
    /* LeakSanitizer stops the process from a clone of it. */
    " clone ptrace wait4 prctl getppid getdents stat prlimit64"
#endif
    ;

bool sandbox_has_landlock(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

static bool allow_reading(int rules, const char *path, GError **error)
{
    g_auto(Fd) folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct landlock_path_beneath_attr rule = {
        .allowed_access = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
        .parent_fd = folder,
    };
    return folder < 0 ||
           syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
           fail_errno(error, "Landlock refuses a rule for %s", path);
}

/* The modules of iconv lie beside the C library. */
static char *converters_folder(void)
{
    Dl_info library = {0};
    dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library);
    g_autofree char *folder =
        g_path_get_dirname(library.dli_fname ? library.dli_fname : "/usr/lib/");
    return g_build_filename(folder, "gconv", NULL);
}

static bool restrict_files(GError **error)
{
    /* Every right of Landlock's first version. Those added since are the filter's to refuse. */
    struct landlock_ruleset_attr handled = {.handled_access_fs =
                                                (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
    g_auto(Fd) rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return fail_errno(error, "cannot set up Landlock");
    for (size_t i = 0; i < G_N_ELEMENTS(READABLE); i++)
        if (!allow_reading(rules, READABLE[i], error))
            return false;
    g_autofree char *converters = converters_folder();
    return allow_reading(rules, converters, error) &&
           (syscall(SYS_landlock_restrict_self, rules, 0) == 0 ||
            fail_errno(error, "cannot enter Landlock"));
}

static bool allow_if(Filter *filter, int call, struct scmp_arg_cmp condition)
{
    return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &condition) == 0;
}

static bool restrict_calls(bool may_open, GError **error)
{
    g_autoptr(Filter) filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    g_auto(GStrv) calls = g_strsplit(CALLS, " ", -1);
    bool built = filter != NULL;
    for (char **call = calls; built && *call; call++)
        built =
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*call), 0) == 0;

    /* Of fcntl only these: F_SETOWN could signal another process. */
    built = built && allow_if(filter, SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_GETFL, 0)) &&
            allow_if(filter, SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_GETFD, 0)) &&
            allow_if(filter, SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_SETFD, 0)) &&
            allow_if(filter, SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0));
    const scmp_datum_t writing = O_ACCMODE | O_CREAT | O_TRUNC;
    if (may_open)
        built = built &&
                allow_if(filter, SCMP_SYS(openat), SCMP_A2(SCMP_CMP_MASKED_EQ, writing, 0)) &&
                allow_if(filter, SCMP_SYS(open), SCMP_A1(SCMP_CMP_MASKED_EQ, writing, 0));
    return (built && seccomp_load(filter) == 0) ||
           fail(error, FAULT_FAILED, "the kernel or container does not allow a seccomp filter");
}

bool sandbox_enter(GError **error)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return fail_errno(error, "cannot give up privileges");
    /* A filter cannot see paths, so without Landlock only refusing them all protects the keys. */
    bool landlock = sandbox_has_landlock();
    if (!landlock)
        charset_preload();
    return (!landlock || restrict_files(error)) && restrict_calls(landlock, error);
}
