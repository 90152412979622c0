#include "discovery/query/own_fields.h"

#include "base/fault.h"
#include "base/name.h"
#include "base/text_tree.h"
#include "discovery/index/words.h"

enum { FIELDS_MOST = 1000, NAME_MOST = 64 };

struct OwnFields {
    GString *text;
    GPtrArray *made; /* owns every PropertyField */
    GPtrArray *names;
    GTree *by_name; /* in small letters, to a Field */
};

static const struct {
    const char *name;
    ValueKind kind;
    DateOrder order;
} TYPES[] = {
    {"words", VALUE_WORDS, ORDER_UNKNOWN},     {"name", VALUE_NAME, ORDER_UNKNOWN},
    {"number", VALUE_NUMBER, ORDER_UNKNOWN},   {"size", VALUE_SIZE, ORDER_UNKNOWN},
    {"date", VALUE_TIME, ORDER_UNKNOWN},       {"date ymd", VALUE_TIME, ORDER_UNKNOWN},
    {"date dmy", VALUE_TIME, ORDER_DAY_FIRST}, {"date mdy", VALUE_TIME, ORDER_MONTH_FIRST},
};

char *property_key(const char *name)
{
    char *key = words_folded(name, NULL), *to = key;
    for (const char *from = key; *from; from++)
        if (*from != ' ' && *from != '_')
            *to++ = *from;
    *to = '\0';
    return key;
}

static void free_field(void *data)
{
    PropertyField *field = data;
    g_free((char *)field->field.name);
    g_strfreev(field->keys);
    g_free(field);
}

/* Takes `keys`. */
static const Field *make_field(OwnFields *fields, const char *name, size_t type, GStrv keys)
{
    PropertyField *made = g_new(PropertyField, 1);
    *made = (PropertyField){{.name = g_strdup(name),
                             .kind = TYPES[type].kind,
                             .home = HOME_OUTSIDE,
                             .fact = FACT_PROPERTY},
                            keys,
                            TYPES[type].order};
    g_ptr_array_add(fields->made, made);
    return &made->field;
}

static const Field *find_property(OwnFields *fields, const char *typed, GError **error)
{
    g_autofree char *key = property_key(typed);
    if (!*key) {
        fault_set(error, FAULT_REFUSED,
                  "the property has no name; 'muniment fields' lists those that there are");
        return NULL;
    }
    g_autofree char *name = g_strconcat(PROPERTY_PREFIX, key, NULL);
    const Field *field = g_tree_lookup(fields->by_name, name);
    if (!field) {
        field = make_field(fields, name, 0, g_strdupv((char *[]){key, NULL}));
        g_tree_insert(fields->by_name, g_strdup(name), (void *)field);
    }
    return field;
}

const Field *own_fields_find(OwnFields *fields, const char *name, GError **error)
{
    g_autofree char *small = g_ascii_strdown(name, -1);
    if (g_str_has_prefix(small, PROPERTY_PREFIX))
        return find_property(fields, small + strlen(PROPERTY_PREFIX), error);
    const Field *field = g_tree_lookup(fields->by_name, small);
    return field ? field : field_find_beside(name, own_fields_names(fields), error);
}

static bool check_name(const OwnFields *fields, const char *name, GError **error)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (name[size] || !g_ascii_isalpha(*name) || size > NAME_MOST)
        return fail(error, FAULT_REFUSED,
                    "'%.60s' cannot be a field's name; start with a letter, and go on with a to z, "
                    "digits and _",
                    name);
    if (g_tree_lookup(fields->by_name, name))
        return fail(error, FAULT_REFUSED, "'%s' is declared twice; keep one line", name);
    return fields->names->len < FIELDS_MOST ||
           fail(error, FAULT_REFUSED, "there are more than %d fields; remove some", FIELDS_MOST);
}

static bool parse_type(const char *typed, size_t *type, GError **error)
{
    g_autofree char *words = words_folded(typed, NULL);
    for (*type = 0; *type < G_N_ELEMENTS(TYPES); ++*type)
        if (g_str_equal(words, TYPES[*type].name))
            return true;
    return fail(
        error, FAULT_REFUSED,
        "there is no type '%.60s'; use words, name, number, size, date, date dmy or date mdy",
        words);
}

static const Field *declare(OwnFields *fields, const char *name, const char *typed_type,
                            const char *properties, GError **error)
{
    size_t type = 0;
    if (!parse_type(typed_type, &type, error))
        return NULL;
    g_string_append_printf(fields->text, "%s = %s:", name, TYPES[type].name);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_auto(GStrv) typed = g_strsplit_set(properties, ",;", -1);
    const char *comma = "";
    for (char **each = typed; *each; each++) {
        g_autofree char *key = property_key(*each);
        if (!*key)
            continue;
        g_string_append_printf(fields->text, "%s %s", comma, key);
        g_strv_builder_add(all, key);
        comma = ",";
    }
    if (!*comma) {
        fault_set(error, FAULT_REFUSED, "'%s' has no property; name one after the colon", name);
        return NULL;
    }
    g_string_append_c(fields->text, '\n');
    return make_field(fields, name, type, g_strv_builder_end(all));
}

static const Field *alias(OwnFields *fields, const char *name, const char *target, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(target), "\"", ' '));
    const Field *field = own_fields_find(fields, bare, NULL);
    if (field)
        g_string_append_printf(fields->text, "%s = %s\n", name, field->name);
    else
        fault_set(error, FAULT_REFUSED,
                  "there is no field '%.60s'; give one that 'muniment fields' lists, or write "
                  "%s = TYPE: PROPERTY",
                  target, name);
    return field;
}

static bool parse_line(OwnFields *fields, const char *typed, GError **error)
{
    g_autofree char *line = name_folded(typed);
    /* A property may be headed "Bates #". */
    char *remark = *line == '#' ? line : strstr(line, " # ");
    if (remark && (remark == line || !strchr(",;", remark[3])))
        *remark = '\0';
    if (!*line)
        return true;
    g_auto(GStrv) sides = g_strsplit(line, "=", 2);
    if (!sides[1])
        return fail(error, FAULT_REFUSED,
                    "cannot read '%.60s'; write NAME = TYPE: PROPERTY, or ALIAS = FIELD", typed);
    const char *name = g_strstrip(sides[0]);
    if (!check_name(fields, name, error))
        return false;
    g_auto(GStrv) parts = g_strsplit(g_strstrip(sides[1]), ":", 2);
    const Field *field = parts[0] && parts[1] ? declare(fields, name, parts[0], parts[1], error)
                                              : alias(fields, name, sides[1], error);
    if (!field)
        return false;
    g_ptr_array_add(fields->names, g_strdup(name));
    g_tree_insert(fields->by_name, g_strdup(name), (void *)field);
    return true;
}

OwnFields *own_fields_parse(const char *text, GError **error)
{
    g_autoptr(OwnFields) fields = g_new(OwnFields, 1);
    *fields = (OwnFields){g_string_new(NULL), g_ptr_array_new_with_free_func(free_field),
                          g_ptr_array_new_null_terminated(1, g_free, true), text_tree_new(NULL)};
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        if (!parse_line(fields, lines[i], error)) {
            g_prefix_error(error, "line %u: ", i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&fields);
}

const char *own_fields_text(const OwnFields *fields)
{
    return fields->text->str;
}

const char *const *own_fields_names(const OwnFields *fields)
{
    return (const char *const *)fields->names->pdata;
}

void own_fields_free(OwnFields *fields)
{
    g_tree_unref(fields->by_name);
    g_ptr_array_unref(fields->names);
    g_ptr_array_unref(fields->made);
    g_string_free(fields->text, true);
    g_free(fields);
}
