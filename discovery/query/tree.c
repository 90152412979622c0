#include "discovery/query/tree.h"

#include "base/timestamp.h"
#include "discovery/index/markers.h"
enum { DEPTH_MOST = 1000, NODES_MOST = 400 * 1000, WARNINGS_MOST = 20 };

static void free_node(void *data)
{
    Node *node = data;
    if (node->kind == NODE_CONDITION)
        g_free(node->condition.whole);
    g_free(node->kind == NODE_PHRASE ? (void *)node->terms : (void *)node->children);
    g_free(node);
}

static void free_term(void *term)
{
    term_free(term);
}

const Field *dialect_field(const Dialect *dialect, const char *name, GError **error)
{
    const Field *field = lexicon_field(dialect->lexicon, name, error);
    if (!field || !dialect->family_dates || field->home != HOME_ITEM)
        return field;
    if (g_str_equal(field->name, "date"))
        return field_find("familydate", error);
    return g_str_equal(field->name, "received") ? field_find("familyreceived", error) : field;
}

Query *query_new(const Dialect *dialect)
{
    Query *query = g_new(Query, 1);
    *query = (Query){.dialect = dialect ? *dialect : (Dialect){0},
                     .nodes = g_ptr_array_new_with_free_func(free_node),
                     .terms = g_ptr_array_new_with_free_func(free_term),
                     .terms_by_text = g_tree_new(term_compare),
                     .dropped = g_string_new(NULL),
                     .warnings = g_ptr_array_new_with_free_func(g_free)};
    return query;
}

void query_warn(Query *query, const char *warning)
{
    if (query->warnings->len < WARNINGS_MOST &&
        !g_ptr_array_find_with_equal_func(query->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(query->warnings, g_strdup(warning));
}

const GPtrArray *query_warnings(const Query *query)
{
    return query->warnings;
}

bool query_is_dated(const Query *query)
{
    return query->dated;
}

void query_free(Query *query)
{
    g_ptr_array_unref(query->nodes);
    g_tree_unref(query->terms_by_text);
    g_ptr_array_unref(query->terms);
    g_ptr_array_unref(query->warnings);
    g_string_free(query->dropped, true);
    g_free(query);
}

static void note_fields(const Node *node, GHashTable *seen, GPtrArray *fields)
{
    if (!g_hash_table_add(seen, (void *)node))
        return;
    const char *const named[] = {node->field ? node->field->name : NULL, NULL};
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind != NODE_PHRASE) {
            note_fields(node->children[i], seen, fields);
            continue;
        }
        GPtrArray *own = fields->pdata[node->terms[i]->number];
        for (const char *const *name = node->field ? named : DEFAULT_FIELDS; *name; name++)
            if (!g_ptr_array_find_with_equal_func(own, *name, g_str_equal, NULL))
                g_ptr_array_add(own, (void *)*name);
    }
}

GPtrArray *query_fields_by_term(const Query *query)
{
    GPtrArray *fields = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < query->terms->len; i++)
        g_ptr_array_add(fields, g_ptr_array_new_null_terminated(0, NULL, true));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    note_fields(query->root, seen, fields);
    return fields;
}

static const Node *add_node(Query *query, Node model, const Node *const *children, GError **error)
{
    if (children)
        model.children = g_memdup2(children, model.count * sizeof *children);
    for (size_t i = 0; children && i < model.count; i++)
        model.depth = MAX(model.depth, children[i]->depth + 1);
    Node *node = g_memdup2(&model, sizeof model);
    g_ptr_array_add(query->nodes, node);
    if (node->depth > DEPTH_MOST)
        return refuse(error, "operators are more than %d deep; split the query", DEPTH_MOST);
    if (query->nodes->len > NODES_MOST)
        return refuse(error, "the query comes to more than %d parts; split it", NODES_MOST);
    return node;
}

const Node *tree_rewritten(const Node *written, const Node *node)
{
    if (node)
        ((Node *)node)->written = written;
    return node;
}

const Term *tree_term(Query *query, TermKind kind, const char *text, GError **error)
{
    Term *term = g_tree_lookup(query->terms_by_text, &(Term){kind, .text = slice_of_text(text)});
    if (term) {
        term->implied &= query->implying;
        return term;
    }
    term = term_new(kind, text, lexicon_languages(query->dialect.lexicon), error);
    if (!term)
        return NULL;
    term->implied = query->implying;
    term->number = query->terms->len;
    g_ptr_array_add(query->terms, term);
    g_tree_insert(query->terms_by_text, term, term);
    return term;
}

const Node *tree_phrase(Query *query, const Field *field, const Term *const *terms, size_t count,
                        GError **error)
{
    Node phrase = {.kind = NODE_PHRASE, .has_spans = true, .field = field, .count = count};
    phrase.terms = g_memdup2(terms, count * sizeof(const Term *));
    return add_node(query, phrase, NULL, error);
}

static const Node *add_condition(Query *query, const Field *field, Condition condition,
                                 GError **error)
{
    condition.query = query;
    condition.field = field;
    Node node = {.kind = NODE_CONDITION, .field = field, .condition = condition};
    return add_node(query, node, NULL, error);
}

static const Node *add_pattern(Query *query, const char *name, GError **error)
{
    Shape shape = 0;
    while (shape < SHAPES && g_ascii_strcasecmp(name, shape_name(shape)) != 0)
        shape++;
    if (shape == SHAPES)
        return refuse(error, "there is no pattern '%.40s'; use card, iban, ssn or email", name);
    const Term *ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = tree_term(query, TERM_WORD, (const char *)shape_marker(shape, i).data, error);
    return ends[0] && ends[1] ? tree_phrase(query, NULL, ends, 2, error) : NULL;
}

/* A zone can carry the first or the last day over the edge. */
static void keep_within_years(int64_t *low, int64_t *high)
{
    bool open_start = *low == TIMESTAMP_UNKNOWN + 1, open_end = *high == INT64_MAX;
    if (!open_start)
        *low = CLAMP(*low, YEARS_START, YEARS_END - !open_end);
    if (!open_end)
        *high = CLAMP(*high, YEARS_START - open_start, YEARS_END - 1);
}

const Node *tree_value(Query *query, const Field *field, const char *text, GError **error)
{
    if (field->fact == FACT_PATTERN)
        return add_pattern(query, text, error);
    if (field->kind == VALUE_NAME)
        return tree_whole_value(query, field, text, error);
    query->dated |= field->kind == VALUE_TIME;
    Node node = {.kind = NODE_RANGE, .by_row = true, .field = field};
    if (field->kind == VALUE_HASH) {
        node.kind = NODE_HASH;
        if (!hash_parse(&node.hash, field->hash, text)) {
            fault_set(error, FAULT_REFUSED, "this is no %s hash; give all %zu hex digits",
                      field->name, 2 * hash_size(field->hash));
            return NULL;
        }
    } else if (!field_read_range(field, text, query->dialect.zone, &node.low, &node.high, error)) {
        return NULL;
    }
    if (field->kind == VALUE_TIME)
        keep_within_years(&node.low, &node.high);
    if (field->home == HOME_OUTSIDE)
        return add_condition(query, field, (Condition){.low = node.low, .high = node.high}, error);
    return add_node(query, node, NULL, error);
}

const Node *tree_outside_words(Query *query, const Field *field, const Node *words, GError **error)
{
    return add_condition(query, field, (Condition){.words = words}, error);
}

const Node *tree_whole_value(Query *query, const Field *field, const char *text, GError **error)
{
    return add_condition(query, field, (Condition){.whole = condition_whole_text(text)}, error);
}

const Node *tree_group(Query *query, NodeKind kind, const Node *const *children, size_t count,
                       GError **error)
{
    if (count == 1 && (kind == NODE_AND || kind == NODE_OR))
        return children[0];
    Node node = {.kind = kind,
                 .has_spans = kind == NODE_OR,
                 .by_row = true,
                 .field = children[0]->field,
                 .count = count};
    for (size_t i = 0; i < count; i++) {
        node.has_spans &= children[i]->has_spans && children[i]->field == node.field;
        node.by_row &= children[i]->by_row;
    }
    return add_node(query, node, children, error);
}

static const Node *refuse_operand(const Node *operand, GError **error)
{
    if (operand->kind == NODE_NOT)
        return refuse(error, "what is absent has no place to be near, so NOT cannot go inside a "
                             "proximity; use NOT W/n, or move the NOT outside");
    if (operand->kind == NODE_OPTIONAL)
        return refuse(error, "ANDANY cannot go inside a proximity; move it outside");
    return refuse(error, "the field '%s' cannot be near anything; join it with AND",
                  operand->field->name);
}

static const Node *distribute(Query *query, Proximity proximity, const Node *left,
                              const Node *right, GError **error)
{
    const Node *group = left->has_spans ? right : left;
    g_autofree const Node **parts = g_new(const Node *, group->count);
    for (size_t i = 0; i < group->count; i++) {
        parts[i] = group == left ? tree_near(query, proximity, left->children[i], right, error)
                                 : tree_near(query, proximity, left, right->children[i], error);
        if (!parts[i])
            return NULL;
    }
    return tree_group(query, group->kind, parts, group->count, error);
}

const Node *tree_near(Query *query, Proximity proximity, const Node *left, const Node *right,
                      GError **error)
{
    const Node *sides[] = {left, right};
    for (size_t i = 0; i < 2; i++)
        if (!sides[i]->has_spans && sides[i]->kind != NODE_AND && sides[i]->kind != NODE_OR)
            return refuse_operand(sides[i], error);
    if (!left->has_spans && !right->has_spans)
        return refuse(error, "with AND or several fields on both sides it is unclear what must be "
                             "near what; write out each pair, as in (a W/5 c) AND (b W/5 d)");
    if (!right->has_spans && proximity.kind == NODE_NOT_NEAR)
        return refuse(error, "AND or several fields after NOT W/n can be read two ways; use OR, or "
                             "write (a NOT W/5 b) AND (a NOT W/5 c)");
    bool simple = left->has_spans && right->has_spans;
    if (simple && left->field != right->field)
        return refuse(error, "words in different fields are never near; put both sides in one, as "
                             "in subject:(a W/5 b)");
    Node node = {.kind = proximity.kind, .has_spans = true, .field = left->field, .count = 2};
    node.distance = proximity.distance;
    node.ordered = proximity.ordered;
    const Node *near = add_node(query, node, sides, error);
    return !near || simple ? near
                           : tree_rewritten(near, distribute(query, proximity, left, right, error));
}
