#include "discovery/extract/office/relations.h"

#include "discovery/extract/xml.h"

typedef struct {
    const char *name; /* of the part being read */
    GArray *relations;
} Reader;

char *relations_name(const char *part_name)
{
    const char *slash = strrchr(part_name, '/'), *base = slash ? slash + 1 : part_name;
    return g_strdup_printf("%.*s_rels/%s.rels", (int)(base - part_name), part_name, base);
}

/* Targets start from the folder that holds `_rels`. */
static char *resolve(const char *relations_part, char *target)
{
    g_autofree char *plain = g_uri_unescape_string(g_strdelimit(target, "\\", '/'), NULL);
    g_autofree char *folder = g_strconcat("/", relations_part, "/../..", NULL);
    g_autofree char *path = g_canonicalize_filename(plain ? plain : target, folder);
    return g_strdup(path + strspn(path, "/"));
}

static void on_start(void *context, const XmlTag *tag)
{
    Reader *reader = context;
    if (!g_str_equal(tag->name, "Relationship"))
        return;
    g_autofree char *type = slice_dup_text(xml_attribute(tag, "Type"));
    g_autofree char *target = slice_dup_text(xml_attribute(tag, "Target"));
    const char *slash = strrchr(type, '/');
    Relation relation = {
        .id = slice_dup_text(xml_attribute(tag, "Id")),
        .type = g_strdup(slash ? slash + 1 : type),
        .is_outside = slice_starts(xml_attribute(tag, "TargetMode"), "External") ||
                      g_str_has_suffix(type, "/hyperlink"),
    };
    /* Office leaves NULL where a target was removed. */
    if (!*target || g_str_equal(target, "NULL") || g_str_has_suffix(target, "/NULL")) {
        relation.is_outside = true;
        *target = '\0';
    }
    relation.target = relation.is_outside ? g_strdup(target) : resolve(reader->name, target);
    g_array_append_val(reader->relations, relation);
}

static void relation_clear(void *data)
{
    Relation *relation = data;
    g_free(relation->id);
    g_free(relation->type);
    g_free(relation->target);
}

GArray *relations_read(const Part *relations, Output *output)
{
    Reader reader = {relations ? relations->name : NULL,
                     g_array_new(false, false, sizeof(Relation))};
    g_array_set_clear_func(reader.relations, relation_clear);
    g_autoptr(GError) error = NULL;
    if (relations && !part_is_empty(relations) &&
        !xml_read(part_source(relations), &(XmlHandlers){.start = on_start}, &reader, output,
                  &error))
        part_report(relations, error);
    return reader.relations;
}
