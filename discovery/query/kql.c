/* Reads KQL by recursive descent: NOT binds tightest, then ONEAR, NEAR, XRANK, AND and OR. */
#include "discovery/query/kql_lexer.h"
#include "discovery/query/kql_properties.h"
#include "discovery/query/parser.h"

typedef struct {
    Parsing *parsing;
    KqlToken token;     /* the next one */
    const char *taken;  /* the end of the one before */
    const Field *field; /* the one whose bracket is being read */
    bool in_list;
} Parser;

static const Node *parse_level(Parser *parser, KqlKind level, GError **error);

static bool advance(Parser *parser, GError **error)
{
    parser->taken = parser->token.end;
    return kql_next_token(&parser->parsing->query->dialect, &parser->token, parser->in_list, error);
}

static char *token_text(const KqlToken *token)
{
    return g_strstrip(
        g_strdelimit(g_strndup(token->start, (size_t)(token->end - token->start)), "\"", ' '));
}

static void warn_of_words(Query *query, const KqlToken *token)
{
    static const char *const operators[] = {"and",   "or",     "not",    "near",
                                            "onear", "andany", "and/or", NULL};
    g_autofree char *word = g_ascii_strdown(token->start, token->end - token->start);
    g_autofree char *warning = g_strdup_printf(
        "'%s' was sought as a word; KQL's operators are AND, OR, NOT and NEAR, in capitals", word);
    if (g_strv_contains(operators, word))
        query_warn(query, warning);
    char last = token->end[-1];
    if (*word != '"' &&
        (*word == '#' || last == '~' || strchr(word, '?') || (strchr(word, '%') && last != '%')))
        query_warn(query,
                   "in KQL, ? % ~ and # are punctuation; use * or --stem, or dtSearch syntax");
}

/* Takes the token as a phrase, or as a value of `field`. */
static const Node *build_words(Parser *parser, const Field *field, GError **error)
{
    KqlToken token = parser->token;
    if (!field || field->kind != VALUE_WORDS || !field->opaque)
        warn_of_words(parser->parsing->query, &token);
    if (*token.start != '"' || token.end[-1] != '*')
        return parsing_value(parser->parsing, field, token.start, token.end, error);
    /* "price fix"* is "price fix*". */
    g_autofree char *text =
        g_strdup_printf("%.*s*", (int)(token.end - token.start - 2), token.start);
    Parsing apart = {parser->parsing->query, .text = text};
    return parsing_value(&apart, field, text, strchr(text, 0), error);
}

static const Node *refuse_leftover(const Parser *parser, const char *opening, GError **error)
{
    if (parser->token.kind == KQL_END)
        return parsing_built_at(parser->parsing, opening, refuse(error, UNCLOSED_BRACKET));
    return refuse(error, "only words and phrases go in this list; put this in quotes, or outside");
}

static const Node *parse_brackets(Parser *parser, GError **error)
{
    const char *place = parser->token.start;
    const Node *node = parsing_descend(parser->parsing, error) && advance(parser, error)
                           ? parse_level(parser, KQL_CONDITION, error)
                           : NULL;
    parser->parsing->nesting--;
    if (node && parser->token.kind != KQL_CLOSE)
        return refuse_leftover(parser, place, error);
    return node && advance(parser, error) ? node : NULL;
}

static const Node *parse_list(Parser *parser, GError **error)
{
    KqlToken opening = parser->token;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    parser->in_list = true;
    while (advance(parser, error)) {
        if (parser->token.kind == KQL_CLOSE && nodes->len) {
            parser->in_list = false;
            const Node *all =
                advance(parser, error)
                    ? parsing_group(parser->parsing, opening.kind == KQL_ALL ? NODE_AND : NODE_OR,
                                    nodes, error)
                    : NULL;
            return opening.kind == KQL_NONE ? parsing_wrap(parser->parsing, NODE_NOT, all, error)
                                            : all;
        }
        if (parser->token.kind == KQL_CLOSE)
            return refuse(error, MISSING_OPERAND);
        if (parser->token.kind != KQL_WORDS)
            return refuse_leftover(parser, opening.start, error);
        const Node *node = build_words(parser, parser->field, error);
        if (!node)
            return NULL;
        g_ptr_array_add(nodes, (void *)node);
    }
    return NULL;
}

static bool check_not_relative(const char *value, GError **error)
{
    return !g_regex_match_simple("^(today|yesterday|(this|last) (week|month|year))$", value,
                                 G_REGEX_CASELESS, 0) ||
           fail(error, FAULT_REFUSED,
                "'%s' would mean another time when the search is run again; give the dates, as in "
                "2019-03-01..2019-03-31",
                value);
}

/* `sign` is one of : = < <= > >=. It leaves the token as it is. */
static const Node *build_comparison(Parser *parser, const Field *field, const char *sign,
                                    GError **error)
{
    Parsing *parsing = parser->parsing;
    g_autofree char *value = token_text(&parser->token);
    if (field->kind <= VALUE_NAME || field->kind == VALUE_HASH) {
        if (*sign == '=')
            return parsing_whole_value(parsing, field, parser->token.start, parser->token.end,
                                       error);
        if (*sign == ':')
            return parsing_close_field(parsing, field, build_words(parser, field, error), error);
        return refuse(error, "'%s' holds words, which cannot be compared; use : or =", field->name);
    }
    if (field->kind == VALUE_TIME && !check_not_relative(value, error))
        return NULL;
    g_autofree char *range = g_strconcat(strchr("<>", *sign) ? sign : "", value, NULL);
    const char *any = field->kind == VALUE_TIME ? ">=0001-01-01Z" : ">=0";
    return tree_value(parsing->query, field, g_str_equal(range, "*") ? any : range, error);
}

static const Node *parse_kind(Parser *parser, const char *sign, GError **error)
{
    g_autofree char *value = token_text(&parser->token);
    const char *const *types = kql_kind_types(strchr(":=", *sign) ? value : "", error);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (; types && *types; types++) {
        Parsing apart = {parser->parsing->query, .text = *types};
        apart.query->implying = true;
        const Node *node =
            parsing_whole_value(&apart, field_find("type", NULL), *types, strchr(*types, 0), error);
        apart.query->implying = false;
        if (!node)
            return NULL;
        g_ptr_array_add(nodes, (void *)node);
    }
    return types && advance(parser, error) ? parsing_group(parser->parsing, NODE_OR, nodes, error)
                                           : NULL;
}

static const Node *parse_value(Parser *parser, const Field *field, const char *sign, GError **error)
{
    if (parser->token.kind == KQL_WORDS) {
        const Node *node = build_comparison(parser, field, sign, error);
        return node && advance(parser, error) ? node : NULL;
    }
    if (parser->token.kind != KQL_OPEN || *sign != ':')
        return refuse(error, "'%s' has no value; give a word, or a phrase in quotes", field->name);
    parser->field = field;
    const Node *node = parse_brackets(parser, error);
    parser->field = NULL;
    return parsing_close_field(parser->parsing, field, node, error);
}

/* The value is read once for each of the property's fields. */
static const Node *parse_values(Parser *parser, const KqlProperty *property, const char *sign,
                                GError **error)
{
    if (!property->fields[0])
        return parse_kind(parser, sign, error);
    const KqlToken value = parser->token;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (const Field *const *field = property->fields; *field; field++) {
        parser->token = value;
        const Node *node = parse_value(parser, *field, sign, error);
        if (!node)
            return NULL;
        g_ptr_array_add(nodes, (void *)node);
    }
    return parsing_group(parser->parsing, NODE_OR, nodes, error);
}

static bool find_property(const Parser *parser, KqlProperty *property, GError **error)
{
    return kql_property_find(property, &parser->parsing->query->dialect, parser->token.start,
                             parser->token.sign, error);
}

static char *sign_of(const KqlToken *token)
{
    return g_strstrip(g_strndup(token->sign, (size_t)(token->end - token->sign)));
}

static const Node *parse_property(Parser *parser, GError **error)
{
    if (parser->field)
        return refuse(error, NESTED_FIELD, parser->field->name);
    KqlProperty property;
    g_autofree char *sign = sign_of(&parser->token);
    if (!find_property(parser, &property, error) || !advance(parser, error))
        return NULL;
    bool unequal = g_str_equal(sign, "<>");
    const Node *node = parse_values(parser, &property, unequal ? "=" : sign, error);
    return unequal ? parsing_wrap(parser->parsing, NODE_NOT, node, error) : node;
}

static const Node *parse_operand(Parser *parser, GError **error)
{
    KqlKind kind = parser->token.kind;
    const Node *node = NULL;
    switch (kind) {
    case KQL_OPEN:
        return parse_brackets(parser, error);
    case KQL_PROPERTY:
        return parse_property(parser, error);
    case KQL_WORDS:
        node = build_words(parser, parser->field, error);
        return node && advance(parser, error) ? node : NULL;
    case KQL_ALL:
    case KQL_ANY:
    case KQL_NONE:
        return parse_list(parser, error);
    case KQL_PLUS:
    case KQL_MINUS:
    case KQL_NOT:
        if (parsing_descend(parser->parsing, error) && advance(parser, error))
            node = parse_operand(parser, error);
        parser->parsing->nesting--;
        return kind == KQL_PLUS ? node : parsing_wrap(parser->parsing, NODE_NOT, node, error);
    case KQL_END:
    case KQL_CLOSE:
        return refuse(error, MISSING_OPERAND);
    default:
        return refuse(error, LEADING_OPERATOR);
    }
}

static const Node *parse_proximity(Parser *parser, KqlKind level, GError **error)
{
    const Node *left = NULL;
    for (KqlToken near = {0};;) {
        const Node *right = level == KQL_ONEAR ? parse_operand(parser, error)
                                               : parse_proximity(parser, KQL_ONEAR, error);
        Proximity proximity = {NODE_NEAR, near.distance, level == KQL_ONEAR};
        left =
            left && right
                ? parsing_built_at(parser->parsing, near.start,
                                   tree_near(parser->parsing->query, proximity, left, right, error))
                : right;
        near = parser->token;
        if (!left || near.kind != level)
            return left;
        if (!advance(parser, error))
            return NULL;
    }
}

/* Operands side by side. Those that give one property a value are gathered in one choice. */
typedef struct {
    KqlProperty property;
    GPtrArray *nodes;
} Choice;

static void clear_choice(void *choice)
{
    g_ptr_array_unref(((Choice *)choice)->nodes);
}

static GPtrArray *choice_for(Parser *parser, GArray *choices, GArray *properties)
{
    Choice choice = {0};
    const KqlToken *token = &parser->token;
    bool may_join = token->kind == KQL_PROPERTY && !g_str_has_prefix(token->end - 2, "<>") &&
                    find_property(parser, &choice.property, NULL);
    for (unsigned i = 0; may_join && i < properties->len; i++) {
        const Choice *known = &g_array_index(properties, Choice, i);
        if (memcmp(&known->property, &choice.property, sizeof choice.property) != 0)
            continue;
        if (strchr("<>", token->sign[strspn(token->sign, " ")]))
            query_warn(parser->parsing->query,
                       "in KQL one property twice is OR; for a range put AND "
                       "between the two, or write A..B");
        return known->nodes;
    }
    choice.nodes = g_ptr_array_new();
    g_array_append_val(choices, choice);
    if (may_join)
        g_array_append_val(properties, choice);
    return choice.nodes;
}

/* Adds to `nodes` what stands side by side up to the next AND, OR or closing bracket. */
static bool parse_neighbours(Parser *parser, GPtrArray *nodes, GError **error)
{
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Choice));
    g_autoptr(GArray) properties = g_array_new(false, false, sizeof(Choice));
    g_array_set_clear_func(choices, clear_choice);
    do {
        GPtrArray *choice = choice_for(parser, choices, properties);
        const Node *node = parse_level(parser, KQL_XRANK, error);
        if (!node)
            return false;
        g_ptr_array_add(choice, (void *)node);
    } while (parser->token.kind < KQL_ONEAR && parser->token.kind != KQL_END &&
             parser->token.kind != KQL_CLOSE);
    for (unsigned i = 0; i < choices->len; i++) {
        const Node *node =
            parsing_group(parser->parsing, NODE_OR, g_array_index(choices, Choice, i).nodes, error);
        if (!node)
            return false;
        g_ptr_array_add(nodes, (void *)node);
    }
    return true;
}

static const Node *parse_and(Parser *parser, bool after_or, GError **error)
{
    const char *start = parser->token.start;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    do {
        if ((nodes->len && !advance(parser, error)) || !parse_neighbours(parser, nodes, error))
            return NULL;
    } while (parser->token.kind == KQL_AND);
    if (nodes->len > 1 && (after_or || parser->token.kind == KQL_OR))
        parsing_imply_brackets(parser->parsing, start, parser->taken);
    return parsing_group(parser->parsing, NODE_AND, nodes, error);
}

/* For XRANK, OR and Purview's conditions. What follows XRANK only affects the order. */
static const Node *parse_level(Parser *parser, KqlKind level, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    do {
        if (nodes->len && !advance(parser, error))
            return NULL;
        const Node *node = level == KQL_XRANK ? parse_proximity(parser, KQL_NEAR, error)
                           : level == KQL_OR  ? parse_and(parser, nodes->len > 0, error)
                                              : parse_level(parser, KQL_OR, error);
        if (level == KQL_XRANK && nodes->len)
            node = parsing_wrap(parser->parsing, NODE_OPTIONAL, node, error);
        if (!node)
            return NULL;
        g_ptr_array_add(nodes, (void *)node);
    } while (parser->token.kind == level);
    return parsing_group(parser->parsing, level == KQL_OR ? NODE_OR : NODE_AND, nodes, error);
}

static bool is_in(const Node *node, const char *const *fields)
{
    return node->kind != NODE_NOT && node->kind != NODE_OPTIONAL &&
           g_strv_contains(fields, node->field ? node->field->name : "text");
}

/* Purview takes a message and its attachments for one item. */
static void warn_of_attachments(Query *query, const Node *all)
{
    static const char *const of_mail[] = {"from",      "to",         "cc",       "bcc",
                                          "domain",    "fromdomain", "todomain", "ccdomain",
                                          "bccdomain", "subject",    NULL};
    bool mail = false, words = false, file = false;
    for (size_t i = 0; i < all->count; i++) {
        mail |= is_in(all->children[i], of_mail);
        words |= is_in(all->children[i], (const char *[]){"text", NULL});
        file |= is_in(all->children[i], (const char *[]){"name", "ext", NULL});
    }
    if (mail && words)
        query_warn(query, "an attachment is an item of its own, without its message's people and "
                          "subject, so words that are only there were not found; to see those, "
                          "search for the words alone with --families");
    if (mail && file)
        query_warn(query, "a file's name and type are not those of its attachments; for messages "
                          "that carry such a file, use attachmentnames");
}

const Node *kql_parse(Parsing *parsing, GError **error)
{
    Parser parser = {parsing, .token.end = parsing->text};
    const Node *root = advance(&parser, error) ? parse_level(&parser, KQL_CONDITION, error) : NULL;
    if (root && parser.token.kind != KQL_END)
        root = refuse(error, UNOPENED_BRACKET);
    for (unsigned i = 0; root && i < parsing->query->nodes->len; i++) {
        const Node *node = parsing->query->nodes->pdata[i];
        if (node->kind == NODE_AND)
            warn_of_attachments(parsing->query, node);
    }
    return parsing_built_at(parsing, parser.token.start, root);
}
