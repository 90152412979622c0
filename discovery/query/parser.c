#include "discovery/query/parser.h"

#include "discovery/query/connectors.h"
#include "discovery/query/own_fields.h"
#include "discovery/query/phrase.h"
#include "discovery/query/tidy.h"

enum { QUERY_MOST = 256 * 1024, NESTING_MOST = 200, EXCERPT = 24, READING_MOST = 400 };

const Node *parsing_built_at(Parsing *parsing, const char *place, const Node *node)
{
    if (!node && !parsing->place)
        parsing->place = place;
    return node;
}

bool parsing_descend(Parsing *parsing, GError **error)
{
    return ++parsing->nesting <= NESTING_MOST ||
           fail(error, FAULT_REFUSED, "brackets and NOT go more than %d deep; split the query",
                NESTING_MOST);
}

void parsing_imply_brackets(Parsing *parsing, const char *start, const char *end)
{
    parsing->opened[start - parsing->text]++;
    parsing->closed[end - parsing->text]++;
}

static char *unquoted(const char *start, const char *end)
{
    return g_strdelimit(g_strndup(start, (size_t)(end - start)), "\"", ' ');
}

const Node *parsing_value(Parsing *parsing, const Field *field, const char *start, const char *end,
                          GError **error)
{
    g_autofree char *text = unquoted(start, end);
    const Node *node = NULL;
    size_t place = 0;
    if (field && field->kind != VALUE_WORDS)
        node = tree_value(parsing->query, field, g_strstrip(text), error);
    else if (field &&
             g_regex_match_simple("^ *([<>]=? ?\\d+|\\d+\\.\\.\\d*|\\.\\.\\d+) *$", text, 0, 0))
        node =
            refuse(error, "'%s' holds words, which have no ranges; list them with OR", field->name);
    else
        node = phrase_build(parsing->query, field, text, &place, error);
    return parsing_built_at(parsing, start + place, node);
}

const Node *parsing_close_field(Parsing *parsing, const Field *field, const Node *node,
                                GError **error)
{
    return node && field->kind == VALUE_WORDS && field->home == HOME_OUTSIDE
               ? tree_outside_words(parsing->query, field, node, error)
               : node;
}

const Node *parsing_whole_value(Parsing *parsing, const Field *field, const char *start,
                                const char *end, GError **error)
{
    g_autofree char *text = unquoted(start, end);
    return field->kind == VALUE_WORDS
               ? parsing_built_at(parsing, start,
                                  phrase_whole_value(parsing->query, field, text, error))
               : parsing_value(parsing, field, start, end, error);
}

const Node *parsing_wrap(Parsing *parsing, NodeKind kind, const Node *node, GError **error)
{
    return node ? tree_group(parsing->query, kind, &node, 1, error) : NULL;
}

const Node *parsing_group(Parsing *parsing, NodeKind kind, const GPtrArray *nodes, GError **error)
{
    return tree_group(parsing->query, kind, (const Node *const *)nodes->pdata, nodes->len, error);
}

const char *parsing_name_end(const char *start)
{
    const char *end = start;
    /* A source may name its properties in any script. */
    if (g_ascii_strncasecmp(start, PROPERTY_PREFIX, strlen(PROPERTY_PREFIX)) == 0)
        return start + strcspn(start, " ()\":<>=");
    while (g_ascii_isalpha(*end) ||
           (end > start && (g_ascii_isdigit(*end) || *end == '_' || *end == '-')))
        end++;
    return end;
}

static char *shortened(const char *text, long most)
{
    if (g_utf8_strlen(text, -1) <= most)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, most);
    return g_strconcat(start, "…", NULL);
}

static void warn_of_mixing(const Parsing *parsing)
{
    g_autoptr(GString) reading = g_string_new(NULL);
    size_t size = strlen(parsing->text), first = SIZE_MAX;
    for (size_t i = 0; i <= size; i++) {
        if (parsing->opened[i])
            first = MIN(first, i);
        g_string_append_printf(reading, "%.*s%.*s%c", parsing->closed[i], ")))", parsing->opened[i],
                               "(((", parsing->text[i]);
    }
    if (first == SIZE_MAX)
        return;
    bool late = first > READING_MOST / 2;
    g_autofree char *shown = shortened(reading->str + (late ? first : 0), READING_MOST);
    g_ptr_array_add(
        parsing->query->warnings,
        g_strdup_printf("AND and OR are mixed without brackets; %s binds first, so this "
                        "was read as: %s%s",
                        parsing->query->dialect.syntax == SYNTAX_KQL ? "AND" : "OR",
                        late ? "…" : "", shown));
}

static void name_place(const char *rest, long place, GError **error)
{
    g_autofree char *excerpt = shortened(rest, EXCERPT);
    if (*rest)
        fault_recast(error, FAULT_REFUSED, "at character %ld of the query ('%s'): ", place + 1,
                     excerpt);
    else
        fault_recast(error, FAULT_REFUSED, "at the end of the query: ");
}

static bool check_text(const char *text, long *place, GError **error)
{
    const char *valid_end = NULL;
    if (strlen(text) > QUERY_MOST)
        return fail(error, FAULT_REFUSED, "the query is over %d bytes long; split it", QUERY_MOST);
    if (!g_utf8_validate(text, -1, &valid_end)) {
        *place = g_utf8_pointer_to_offset(text, valid_end);
        return fail(error, FAULT_REFUSED,
                    "at character %ld of the query: this is not UTF-8; convert the text first",
                    *place + 1);
    }
    return text[strspn(text, " \t\r\n")] ||
           fail(error, FAULT_REFUSED, "the query is empty; give a word, or * for any word");
}

static Query *parse(const char *text, const Dialect *dialect, long *place, GError **error)
{
    *place = -1;
    if (!check_text(text, place, error))
        return NULL;
    g_autoptr(Query) query = query_new(dialect);
    g_autofree char *tidy = tidy_text(text);
    g_autofree uint8_t *opened = g_malloc0(strlen(tidy) + 1);
    g_autofree uint8_t *closed = g_malloc0(strlen(tidy) + 1);
    Parsing parsing = {query, tidy, .opened = opened, .closed = closed};
    query->root =
        (query->dialect.syntax == SYNTAX_KQL ? kql_parse : dtsearch_parse)(&parsing, error);
    if (!query->root) {
        *place = tidy_place(text, g_utf8_pointer_to_offset(tidy, parsing.place));
        name_place(parsing.place, *place, error);
        return NULL;
    }
    if (memchr(opened, 1, strlen(tidy)))
        warn_of_mixing(&parsing);
    connectors_warn(query, tidy);
    return g_steal_pointer(&query);
}

Query *query_parse(const char *text, const Dialect *dialect, GError **error)
{
    return parse(text, dialect, &(long){0}, error);
}

long query_fault_place(const char *text, const Dialect *dialect)
{
    long place = -1;
    g_autoptr(GError) error = NULL;
    G_GNUC_UNUSED g_autoptr(Query) query = parse(text, dialect, &place, &error);
    return place;
}
