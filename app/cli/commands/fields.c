#include "app/cli/commands.h"
#include "app/cli/visitor.h"
#include "base/size.h"
#include "discovery/query/own_fields.h"
#include "discovery/search/properties.h"

static const char *type_name(const Field *field)
{
    static const char *const names[] = {
        [VALUE_WORDS] = "words", [VALUE_NAME] = "name",     [VALUE_TIME] = "date",
        [VALUE_SIZE] = "size",   [VALUE_NUMBER] = "number", [VALUE_HASH] = "hash"};
    return names[field->kind];
}

/* Takes `row`. */
static void print_row(const Invocation *invocation, const char *name, const Field *field,
                      const char *origin, Json *row, const char *words)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "field", json_of_bytes(name));
    json_put(object, "type", json_string(type_name(field)));
    json_put(object, "origin", json_string(origin));
    json_object_update_new(object, row);
    if (invocation->json)
        print_json(object);
    else
        print_line("  %-28s %-*s%s", name, *words ? 8 : 0, type_name(field), words);
}

static void print_own(const Invocation *invocation, const char *name, const Field *field)
{
    Json *row = json_object();
    bool is_alias = !g_str_equal(name, field->name);
    g_autoptr(GString) words = g_string_new(is_alias ? "another name for " : "from");
    if (is_alias) {
        json_put(row, "stands_for", json_of_bytes(field->name));
        g_string_append(words, field->name);
    } else {
        json_put(row, "properties", json_array());
        for (char **key = ((const PropertyField *)field)->keys; *key; key++) {
            json_array_append_new(json_object_get(row, "properties"), json_of_bytes(*key));
            g_string_append_printf(words, " " PROPERTY_PREFIX "%s", *key);
        }
    }
    print_row(invocation, name, field, is_alias ? "alias" : "configured", row, words->str);
}

static void print_property(const Invocation *invocation, const PropertyCount *count)
{
    Json *row = json_object();
    json_put(row, "name", json_of_bytes(count->name));
    json_put(row, "records", json_of_count(count->records));
    g_autofree char *name = g_strconcat(PROPERTY_PREFIX, count->key, NULL);
    g_autofree char *words = g_strdup_printf("'%s', in %s", count->name,
                                             counted(count->records, "record", "records").text);
    print_row(invocation, name, &(Field){.kind = VALUE_WORDS}, "source", row, words);
}

static void print_heading(const Invocation *invocation, bool has_rows, const char *heading)
{
    print_raw(has_rows && !invocation->json ? heading : "");
}

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive =
        invocation_parse(invocation, NULL, 0, 0, error) ? invocation_open(invocation, error) : NULL;
    g_autoptr(Searcher) searcher = archive ? visitor_searcher(archive, error) : NULL;
    g_autoptr(GArray) counts = searcher ? properties_count(searcher, error) : NULL;
    if (!counts)
        return false;
    print_heading(invocation, true, "Built in:\n");
    for (size_t i = 0; field_at(i); i++)
        print_row(invocation, field_at(i)->name, field_at(i), "built-in", json_object(), "");
    const Lexicon *lexicon = searcher_lexicon(searcher);
    const char *const *names = lexicon_own_names(lexicon);
    print_heading(invocation, *names, "\nOf this archive, from config/fields.conf:\n");
    for (; *names; names++)
        print_own(invocation, *names, lexicon_field(lexicon, *names, NULL));
    print_heading(invocation, counts->len, "\nProperties that the sources gave:\n");
    for (unsigned i = 0; i < counts->len; i++)
        print_property(invocation, &g_array_index(counts, PropertyCount, i));
    return catalog_check_current(searcher_catalog(searcher), error);
}

const Command command_fields = {
    "fields", "",
    "List the fields that can be searched, and the properties that sources gave\n\n"
    "Search one as FIELD:VALUE, as in property.department:sales, or sort and count by it.\n"
    "To search a property as a date or a number, declare it in config/fields.conf; see\n"
    "'muniment config --help'.",
    run};
