#include "discovery/query/reading.h"

#include "base/encoding.h"
#include "base/timestamp.h"
#include "discovery/index/words.h"

#include <inttypes.h>

static bool needs_quotes(const char *word)
{
    static const char *const operators[] = {"and", "andany", "or", "not", NULL};
    return g_strv_contains(operators, word) || strpbrk(word, " ():/<>") ||
           g_str_has_prefix(word, "##");
}

static void write_terms(GString *out, const Term *const *terms, size_t count)
{
    Slice first = terms[0]->text;
    if (word_is_marker(first)) {
        g_string_append_printf(out, "pattern:%.*s", (int)first.size - 2, first.data + 1);
        return;
    }
    const char *quote = count > 1 || needs_quotes((const char *)terms[0]->text.data) ? "\"" : "";
    for (size_t i = 0; i < count; i++) {
        g_string_append(out, i ? " " : quote);
        buffer_append(out, terms[i]->text);
    }
    g_string_append(out, quote);
}

/* A whole second is read as lasting to its end, so a range's last instant needs no fraction. */
static void write_bound(GString *out, const Field *field, int64_t value, bool is_last)
{
    if (field->kind != VALUE_TIME) {
        g_string_append_printf(out, "%" PRId64, value);
        return;
    }
    int64_t fraction = (value % G_USEC_PER_SEC + G_USEC_PER_SEC) % G_USEC_PER_SEC;
    g_string_append(out, timestamp_text(value).text);
    if (fraction != (is_last ? G_USEC_PER_SEC - 1 : 0))
        g_string_append_printf(g_string_truncate(out, out->len - 1), ".%06" PRId64 "Z", fraction);
}

static void write_range(GString *out, const Field *field, int64_t low, int64_t high)
{
    bool counts = field->kind != VALUE_TIME;
    if (high == INT64_MAX && low == TIMESTAMP_UNKNOWN + 1) {
        g_string_append(out, ":*");
    } else if (high == INT64_MAX) {
        bool beyond = !counts && low == YEARS_END;
        write_bound(g_string_append(out, beyond ? ">" : ">="), field, low - beyond, beyond);
    } else if (low == TIMESTAMP_UNKNOWN + 1) {
        bool beyond = high == (counts ? 0 : YEARS_START) - 1;
        write_bound(g_string_append(out, beyond ? "<" : "<="), field, high + beyond, !beyond);
    } else {
        write_bound(g_string_append_c(out, ':'), field, low, false);
        if (!counts || low != high)
            write_bound(g_string_append(out, ".."), field, high, true);
    }
}

static void write_operand(GString *out, const Node *node);

static void write_condition(GString *out, const Condition *condition)
{
    const Field *field = condition->field;
    if (condition->words)
        write_operand(g_string_append_c(out, ':'), condition->words);
    else if (condition->whole)
        g_string_append_printf(out, ":%s\"%s\"", field->kind == VALUE_WORDS ? "=" : "",
                               condition->whole);
    else
        write_range(out, field, condition->low, condition->high);
}

char *node_operator(const Node *node)
{
    static const char *const names[] = {
        [NODE_OR] = "OR", [NODE_AND] = "AND", [NODE_NOT] = "NOT", [NODE_OPTIONAL] = "ANDANY"};
    if (node->kind != NODE_NEAR && node->kind != NODE_NOT_NEAR)
        return g_strdup(names[node->kind]);
    return g_strdup_printf("%s%s/%" PRIu32, node->kind == NODE_NOT_NEAR ? "NOT " : "",
                           node->ordered ? "PRE" : "W", node->distance);
}

static void write_node(GString *out, const Node *node);

static void write_children(GString *out, const Node *node)
{
    g_autofree char *name = node_operator(node);
    for (size_t i = 0; i < node->count; i++) {
        const Node *child = node->children[i];
        bool follows_and = i > 0 && node->kind == NODE_AND;
        if (i > 0)
            g_string_append_c(out, ' ');
        if ((i > 0 || node->count == 1) && child->kind != NODE_OPTIONAL)
            g_string_append_printf(out, "%s ", name);
        if (follows_and && (child->kind == NODE_NOT || child->kind == NODE_OPTIONAL))
            write_node(out, child);
        else
            write_operand(out, child);
    }
}

static const Node *as_written(const Node *node)
{
    return node->written ? node->written : node;
}

static void write_node(GString *out, const Node *node)
{
    node = as_written(node);
    if (node->children) {
        write_children(out, node);
        return;
    }
    if (node->kind == NODE_PHRASE) {
        if (node->field)
            g_string_append_printf(out, "%s:", node->field->name);
        write_terms(out, node->terms, node->count);
        return;
    }
    g_string_append(out, node->field->name);
    if (node->kind == NODE_RANGE) {
        write_range(out, node->field, node->low, node->high);
    } else if (node->kind == NODE_HASH) {
        g_autofree char *hex = hex_text(slice_of(node->hash.bytes, hash_size(node->field->hash)));
        g_string_append_printf(out, ":%s", hex);
    } else {
        write_condition(out, &node->condition);
    }
}

static void write_operand(GString *out, const Node *node)
{
    bool brackets = as_written(node)->children != NULL;
    write_node(g_string_append(out, brackets ? "(" : ""), node);
    g_string_append(out, brackets ? ")" : "");
}

char *node_reading(const Node *node)
{
    GString *out = g_string_new(NULL);
    write_node(out, node);
    return g_string_free(out, false);
}

char *term_reading(const Term *term)
{
    GString *out = g_string_new(NULL);
    write_terms(out, &term, 1);
    return g_string_free(out, false);
}

char *query_reading(const Query *query)
{
    return node_reading(query->root);
}
