#include "discovery/extract/containers/members.h"

#include "base/text_tree.h"
#include "discovery/extract/containers/feed.h"

Members members_begin(const Input *input, Output *output)
{
    output_container(output);
    return (Members){.input = input, .output = output, .folders = text_tree_new(NULL)};
}

/* In UTF-8, with single slashes between its parts and none at either end. */
static char *path_of(Members *members, const Entry *entry)
{
    g_autofree char *decoded = legacy_names_decode(&members->names, entry->path);
    g_auto(GStrv) parts = g_strsplit_set(decoded, members->backslashes ? "/\\" : "/", -1);
    GString *path = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (**part && !g_str_equal(*part, "."))
            g_string_append(path->len ? g_string_append_c(path, '/') : path, *part);
    return g_string_free(path, false);
}

/* The path of something that keeps its folder from being empty. */
static char *occupy(Members *members, const Entry *entry)
{
    char *path = path_of(members, entry);
    const char *slash = strrchr(path, '/');
    if (slash)
        g_tree_insert(members->folders, g_strndup(path, (size_t)(slash - path) + 1), members);
    return path;
}

void members_file(Members *members, const Entry *entry, Source content)
{
    g_autofree char *path = occupy(members, entry);
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    g_autofree char *place = g_strdup_printf("%" G_GUINT64_FORMAT, entry->number);
    bool dated = entry->time > 0 && entry->time < INT64_MAX / G_USEC_PER_SEC;
    g_autoptr(GDateTime) date = dated ? g_date_time_new_from_unix_utc(entry->time) : NULL;
    Child child = {.name = slash ? slash + 1 : path,
                   .place = place,
                   .folder = slash ? path : NULL,
                   .date = date};
    output_child(members->output, &child, content);
}

void members_folder(Members *members, const Entry *entry)
{
    g_autofree char *path = path_of(members, entry);
    g_autofree char *key = g_strconcat(path, "/", NULL);
    if (*path && !g_tree_lookup(members->folders, key))
        g_tree_insert(members->folders, g_steal_pointer(&key), NULL);
}

void members_link(Members *members, const Entry *entry, Slice target)
{
    g_autofree char *path = occupy(members, entry);
    g_autofree char *decoded = legacy_names_decode(&members->names, target);
    g_autofree char *line = g_strconcat(path, target.size ? " -> " : "", decoded, NULL);
    output_line(members->output, line);
}

void members_unread(Members *members, const Entry *entry, const char *reason, const char *why)
{
    g_autofree char *path = occupy(members, entry);
    output_line(members->output, path);
    output_reason(members->output, reason, "cannot unpack %s: %s", path, why);
}

void members_locked(Members *members, const Entry *entry)
{
    members_unread(members, entry, REASON_ENCRYPTED,
                   *members->input->passwords ? "none of the passwords opens it"
                                              : "it needs a password");
}

void members_comment(Members *members, Slice comment)
{
    g_autofree char *text = legacy_names_decode(&members->names, comment);
    output_line(members->output, g_strstrip(text));
}

void members_split(Members *members)
{
    output_reason(members->output, REASON_UNSUPPORTED,
                  "it is one part of a split archive; only what lies within this part is read");
}

void members_remainder(Members *members, uint64_t end)
{
    enum { END_OF_FILE = 0x1a /* as DOS and modems pad */ };
    g_auto(View) view = {.input = members->input};
    Window window = {.view = &view, .at = end, .end = members->input->size};
    for (Slice bytes; (bytes = view_at(&view, window.at, INPUT_HEAD)).size;) {
        size_t padding = 0;
        while (padding < bytes.size &&
               (!bytes.data[padding] || bytes.data[padding] == END_OF_FILE ||
                g_ascii_isspace(bytes.data[padding])))
            padding++;
        window.at += padding;
        if (padding < bytes.size) {
            Feed feed = feed_of_window(&window);
            output_child(members->output, &(Child){.name = "remainder", .place = "remainder"},
                         source_of_feed(&feed));
            return;
        }
    }
}

void members_end(Members *members)
{
    for (GTreeNode *node = g_tree_node_first(members->folders); node;) {
        const char *path = g_tree_node_key(node);
        bool occupied = g_tree_node_value(node);
        node = g_tree_node_next(node);
        if (!occupied && !(node && g_str_has_prefix(g_tree_node_key(node), path)))
            output_line(members->output, path);
    }
}

void members_clear(Members *members)
{
    legacy_names_clear(&members->names);
    g_clear_pointer(&members->folders, g_tree_unref);
}
