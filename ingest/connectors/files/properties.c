#include "ingest/connectors/files/properties.h"

#include "archive/event.h"
#include "ingest/access.h"

#include <grp.h>
#include <linux/limits.h>
#include <linux/posix_acl_xattr.h>
#include <pwd.h>
#include <sys/xattr.h>

#define USER_PREFIX "user."

struct FileProperties {
    GHashTable *owners, *groups; /* from a number to a name */
    GString *list;
    char *access;
    bool has_acl, bare;
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX + 1];
};

FileProperties *file_properties_new(void)
{
    FileProperties *reader = g_new(FileProperties, 1);
    reader->owners = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reader->groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reader->list = g_string_new(NULL);
    reader->access = NULL;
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

const char *file_properties_account(FileProperties *reader, bool of_group, uint32_t number)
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
    property_detail_append(reader->list, "file owner",
                           file_properties_account(reader, false, owner));
    property_detail_append(reader->list, "file group",
                           file_properties_account(reader, true, group));
    /* Asked for the size first, the kernel need not allocate for the many files that have none. */
    ssize_t size = flistxattr(fd, NULL, 0);
    reader->bare = size == 0;
    size = size > 0 ? flistxattr(fd, reader->names, XATTR_LIST_MAX) : 0;
    reader->has_acl = false;
    for (ssize_t at = 0; at < size; at += (ssize_t)strlen(reader->names + at) + 1) {
        reader->has_acl |= g_str_equal(reader->names + at, ACL_ATTRIBUTE);
        if (g_str_has_prefix(reader->names + at, USER_PREFIX))
            add_attribute(reader, fd, reader->names + at);
    }
    return reader->list;
}

static Json *rights_of(unsigned bits)
{
    static const char *const names[] = {"read", "write", "execute"};
    Json *rights = json_array();
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (bits & ACL_READ >> i)
            json_array_append_new(rights, json_string(names[i]));
    return rights;
}

GArray *acl_decode(Slice value, uint32_t owner, uint32_t group)
{
    size_t header = sizeof(struct posix_acl_xattr_header);
    if (value.size <= header)
        return NULL;
    g_autofree struct posix_acl_xattr_entry *entries =
        g_memdup2(value.data + header, value.size - header);
    size_t count = (value.size - header) / sizeof *entries;
    unsigned mask = ACL_READ | ACL_WRITE | ACL_EXECUTE;
    for (size_t i = 0; i < count; i++)
        if (GUINT16_FROM_LE(entries[i].e_tag) == ACL_MASK)
            mask = GUINT16_FROM_LE(entries[i].e_perm);
    GArray *acl = g_array_new(false, false, sizeof(AclEntry));
    for (size_t i = 0; i < count; i++) {
        AclEntry entry = {GUINT16_FROM_LE(entries[i].e_tag), GUINT16_FROM_LE(entries[i].e_perm),
                          GUINT32_FROM_LE(entries[i].e_id)};
        if (entry.tag & (ACL_USER_OBJ | ACL_GROUP_OBJ))
            entry.id = acl_is_group(&entry) ? group : owner;
        if (!(entry.tag & (ACL_USER_OBJ | ACL_OTHER)))
            entry.bits &= mask;
        if (entry.tag != ACL_MASK)
            g_array_append_val(acl, entry);
    }
    return acl;
}

const char *file_properties_access(FileProperties *reader, int fd, uint32_t owner, uint32_t group)
{
    ssize_t size =
        reader->has_acl ? fgetxattr(fd, ACL_ATTRIBUTE, reader->names, XATTR_LIST_MAX) : 0;
    g_autoptr(GArray) acl =
        size > 0 ? acl_decode(slice_of(reader->names, (size_t)size), owner, group) : NULL;
    if (!acl)
        return NULL;
    g_autoptr(Json) grants = json_array();
    for (unsigned i = 0; i < acl->len; i++) {
        const AclEntry *entry = &g_array_index(acl, AclEntry, i);
        bool of_group = acl_is_group(entry);
        if (entry->tag == ACL_OTHER)
            access_grant(grants, "others", NULL, NULL, rights_of(entry->bits));
        else
            access_grant(grants, of_group ? "group" : "user",
                         file_properties_account(reader, of_group, entry->id), NULL,
                         rights_of(entry->bits));
    }
    g_free(reader->access);
    return reader->access = access_text(grants);
}

bool file_properties_are_bare(const FileProperties *reader)
{
    return reader->bare;
}

void file_properties_free(FileProperties *reader)
{
    g_hash_table_unref(reader->owners);
    g_hash_table_unref(reader->groups);
    g_string_free(reader->list, true);
    g_free(reader->access);
    g_free(reader);
}
