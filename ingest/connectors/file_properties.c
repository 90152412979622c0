#include "ingest/connectors/file_properties.h"

#include "archive/event.h"

#include <grp.h>
#include <linux/limits.h>
#include <pwd.h>
#include <sys/xattr.h>

#define USER_PREFIX "user."

struct FileProperties {
    GHashTable *owners, *groups; /* from a number to a name */
    GString *list;
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX + 1];
};

FileProperties *file_properties_new(void)
{
    FileProperties *reader = g_new(FileProperties, 1);
    reader->owners = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reader->groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reader->list = g_string_new(NULL);
    return reader;
}

static const char *look_up(FileProperties *reader, bool of_group, uint32_t number)
{
    struct passwd owner, *found_owner = NULL;
    struct group group, *found_group = NULL;
    if (of_group)
        getgrgid_r(number, &group, reader->value, sizeof reader->value, &found_group);
    else
        getpwuid_r(number, &owner, reader->value, sizeof reader->value, &found_owner);
    return found_group ? group.gr_name : (found_owner ? owner.pw_name : NULL);
}

/* Its number, if this machine has no name for it. */
static const char *account_name(FileProperties *reader, bool of_group, uint32_t number)
{
    GHashTable *known = of_group ? reader->groups : reader->owners;
    char *name = g_hash_table_lookup(known, GUINT_TO_POINTER(number));
    if (!name) {
        const char *found = look_up(reader, of_group, number);
        name = found ? g_strdup(found) : g_strdup_printf("%u", number);
        g_hash_table_insert(known, GUINT_TO_POINTER(number), name);
    }
    return name;
}

static void add_attribute(FileProperties *reader, int fd, const char *name)
{
    ssize_t size = fgetxattr(fd, name, reader->value, XATTR_SIZE_MAX);
    size -= size > 0 && reader->value[size - 1] == '\0';
    if (size <= 0 || !g_utf8_validate_len(reader->value, (size_t)size, NULL) ||
        reader->list->len + (size_t)size > SOURCE_PROPERTIES_MOST)
        return;
    reader->value[size] = '\0';
    property_detail_append(reader->list, name + strlen(USER_PREFIX), reader->value);
}

const GString *file_properties_read(FileProperties *reader, int fd, uint32_t owner, uint32_t group)
{
    g_string_truncate(reader->list, 0);
    property_detail_append(reader->list, "file owner", account_name(reader, false, owner));
    property_detail_append(reader->list, "file group", account_name(reader, true, group));
    /* Asked for the size first, the kernel need not allocate for the many files that have none. */
    ssize_t size = flistxattr(fd, NULL, 0) > 0 ? flistxattr(fd, reader->names, XATTR_LIST_MAX) : 0;
    for (ssize_t at = 0; at < size; at += (ssize_t)strlen(reader->names + at) + 1)
        if (g_str_has_prefix(reader->names + at, USER_PREFIX))
            add_attribute(reader, fd, reader->names + at);
    return reader->list;
}

void file_properties_free(FileProperties *reader)
{
    g_hash_table_unref(reader->owners);
    g_hash_table_unref(reader->groups);
    g_string_free(reader->list, true);
    g_free(reader);
}
