/* Reads dtSearch syntax by recursive descent: proximity binds tightest, then NOT, OR and AND. */
#include "discovery/query/dtsearch_lexer.h"
#include "discovery/query/parser.h"

typedef struct {
    Parsing *parsing;
    Token token;        /* the next one */
    const char *taken;  /* the end of the one before */
    const Field *field; /* the one whose value is being read */
} Parser;

typedef const Node *Rule(Parser *parser, GError **error);

static const Node *parse_and(Parser *parser, GError **error);

/* A tag may well be called "not privileged", or "research and development". */
static void warn_of_operator_in_name(const Parser *parser)
{
    const Token *token = &parser->token;
    if (!parser->field || parser->field->kind != VALUE_NAME ||
        (token->kind != TOKEN_NOT && token->kind != TOKEN_AND && token->kind != TOKEN_OR))
        return;
    bool leads = token->kind == TOKEN_NOT && parser->taken[-1] == '(';
    if (!leads && g_ascii_isupper(token->end[-1]))
        return;
    const char *name = parser->field->name;
    g_autofree char *warning = g_strdup_printf(
        "'%.*s' in %s:(...) was read as an operator; if it is part of a name, write %s:\"...\"",
        (int)(token->end - token->start), token->start, name, name);
    query_warn(parser->parsing->query, warning);
}

static bool advance(Parser *parser, GError **error)
{
    warn_of_operator_in_name(parser);
    parser->taken = parser->token.end;
    return dtsearch_next_token(&parser->parsing->query->dialect, &parser->token, error);
}

static bool at_words(const Parser *parser)
{
    return parser->token.kind == TOKEN_BARE || parser->token.kind == TOKEN_QUOTED;
}

static const Node *parse_nested(Parser *parser, Rule *rule, GError **error)
{
    const Node *node = parsing_descend(parser->parsing, error) && advance(parser, error)
                           ? rule(parser, error)
                           : NULL;
    parser->parsing->nesting--;
    return node;
}

static bool take_words(Parser *parser, GError **error)
{
    const Token *token = &parser->token;
    const Field *field = parser->field;
    if (!field || (field->kind == VALUE_WORDS && !field->opaque))
        dtsearch_warn_of_marks(parser->parsing->query, token);
    bool quoted = token->kind == TOKEN_QUOTED;
    if (!advance(parser, error))
        return false;
    return !quoted || token->start > parser->taken || !*token->start ||
           !strchr("~&%*", *token->start) ||
           fail(
               error, FAULT_REFUSED,
               "a mark goes on a word inside the quotes, as in \"price~ fix*\"; for words that may "
               "be apart use W/5");
}

static const Node *parse_words(Parser *parser, GError **error)
{
    const char *start = parser->token.start;
    unsigned tokens = 0, quoted = 0;
    for (; at_words(parser); tokens++) {
        quoted += parser->token.kind == TOKEN_QUOTED;
        if (!take_words(parser, error))
            return NULL;
    }
    if (quoted && tokens > 1 && (!parser->field || parser->field->kind == VALUE_WORDS))
        query_warn(parser->parsing->query,
                   "a quoted phrase and its neighbour were read as one phrase; put "
                   "AND or OR between them if they are apart");
    return parsing_value(parser->parsing, parser->field, start, parser->taken, error);
}

/* type:pdf contract would find nothing as a phrase in the field, and silently, so it is refused. */
static const Node *parse_one_word(Parser *parser, bool whole, GError **error)
{
    const char *start = parser->token.start;
    if (!take_words(parser, error))
        return NULL;
    if (at_words(parser))
        return refuse(error,
                      "it is unclear whether this belongs to '%s'; put the field's words in "
                      "quotes, or AND before this",
                      parser->field->name);
    return (whole ? parsing_whole_value : parsing_value)(parser->parsing, parser->field, start,
                                                         parser->taken, error);
}

/* The token cannot follow a whole operand. */
static const Node *refuse_leftover(const Parser *parser, GError **error)
{
    if (parser->token.kind == TOKEN_CLOSE)
        return refuse(error, UNOPENED_BRACKET);
    if (parser->token.kind == TOKEN_NOT)
        return refuse(error, "NOT cannot follow a word alone; write AND NOT or NOT W/n, or put the "
                             "phrase in quotes");
    return refuse(error, "an operator is missing before this; add AND, OR or W/n, or put a phrase "
                         "in quotes");
}

static const Node *parse_brackets(Parser *parser, GError **error)
{
    const char *place = parser->token.start;
    const Node *node = parse_nested(parser, parse_and, error);
    if (!node)
        return NULL;
    if (parser->token.kind == TOKEN_END)
        return parsing_built_at(parser->parsing, place, refuse(error, UNCLOSED_BRACKET));
    if (parser->token.kind != TOKEN_CLOSE)
        return refuse_leftover(parser, error);
    return advance(parser, error) ? node : NULL;
}

static const Node *parse_field(Parser *parser, GError **error)
{
    const Field *field = parser->token.field;
    if (parser->field)
        return refuse(error, NESTED_FIELD, parser->field->name);
    bool whole = parser->token.whole;
    if (!advance(parser, error))
        return NULL;
    if (parser->token.kind != TOKEN_OPEN && !at_words(parser))
        return refuse(error, "'%s' has no value; give one after the colon, or put it in quotes",
                      field->name);
    parser->field = field;
    const Node *node = parser->token.kind == TOKEN_OPEN ? parse_brackets(parser, error)
                       : field->kind <= VALUE_NAME      ? parse_one_word(parser, whole, error)
                                                        : parse_words(parser, error);
    parser->field = NULL;
    return whole ? node : parsing_close_field(parser->parsing, field, node, error);
}

static const Node *parse_not(Parser *parser, GError **error);

static const Node *parse_operand(Parser *parser, GError **error)
{
    switch (parser->token.kind) {
    case TOKEN_OPEN:
        return parse_brackets(parser, error);
    case TOKEN_FIELD:
        return parse_field(parser, error);
    case TOKEN_BARE:
    case TOKEN_QUOTED:
        return parse_words(parser, error);
    case TOKEN_NOT: /* after a proximity, which will say why not */
        return parse_not(parser, error);
    case TOKEN_END:
    case TOKEN_CLOSE:
        return refuse(error, MISSING_OPERAND);
    default:
        return refuse(error, LEADING_OPERATOR);
    }
}

static bool at_not_proximity(const Parser *parser)
{
    Token after = parser->token;
    return after.kind == TOKEN_NOT &&
           dtsearch_next_token(&parser->parsing->query->dialect, &after, NULL) &&
           after.kind == TOKEN_PROXIMITY;
}

static const Node *parse_proximity(Parser *parser, GError **error)
{
    const Node *left = parse_operand(parser, error);
    while (left && (parser->token.kind == TOKEN_PROXIMITY || at_not_proximity(parser))) {
        const char *place = parser->token.start;
        bool negated = parser->token.kind == TOKEN_NOT;
        if (negated && !advance(parser, error))
            return NULL;
        Proximity proximity = parser->token.proximity;
        proximity.kind = negated ? NODE_NOT_NEAR : NODE_NEAR;
        const Node *right = advance(parser, error) ? parse_operand(parser, error) : NULL;
        if (!right)
            return NULL;
        left = parsing_built_at(parser->parsing, place,
                                tree_near(parser->parsing->query, proximity, left, right, error));
    }
    return left;
}

static const Node *parse_not(Parser *parser, GError **error)
{
    if (parser->token.kind != TOKEN_NOT)
        return parse_proximity(parser, error);
    return parsing_wrap(parser->parsing, NODE_NOT, parse_nested(parser, parse_not, error), error);
}

static bool at_and(const Parser *parser)
{
    return parser->token.kind == TOKEN_AND || parser->token.kind == TOKEN_ANDANY;
}

static const Node *parse_or(Parser *parser, bool after_and, GError **error)
{
    const char *start = parser->token.start;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    do {
        const Node *node = !nodes->len || advance(parser, error) ? parse_not(parser, error) : NULL;
        if (!node)
            return NULL;
        g_ptr_array_add(nodes, (void *)node);
    } while (parser->token.kind == TOKEN_OR);
    if (nodes->len > 1 && (after_and || at_and(parser)))
        parsing_imply_brackets(parser->parsing, start, parser->taken);
    return parsing_group(parser->parsing, NODE_OR, nodes, error);
}

/* AND NOT is one operator, so its NOT covers all of an OR that follows. */
static const Node *parse_after_and(Parser *parser, GError **error)
{
    bool optional = parser->token.kind == TOKEN_ANDANY;
    if (!advance(parser, error))
        return NULL;
    if (optional)
        return parsing_wrap(parser->parsing, NODE_OPTIONAL, parse_or(parser, true, error), error);
    if (parser->token.kind != TOKEN_NOT)
        return parse_or(parser, true, error);
    return advance(parser, error)
               ? parsing_wrap(parser->parsing, NODE_NOT, parse_or(parser, true, error), error)
               : NULL;
}

static const Node *parse_and(Parser *parser, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    do {
        const Node *node =
            nodes->len ? parse_after_and(parser, error) : parse_or(parser, false, error);
        if (!node)
            return NULL;
        g_ptr_array_add(nodes, (void *)node);
    } while (at_and(parser));
    return parsing_group(parser->parsing, NODE_AND, nodes, error);
}

const Node *dtsearch_parse(Parsing *parsing, GError **error)
{
    Parser parser = {parsing, .token.end = parsing->text};
    const Node *root = advance(&parser, error) ? parse_and(&parser, error) : NULL;
    if (root && parser.token.kind != TOKEN_END)
        root = refuse_leftover(&parser, error);
    return parsing_built_at(parsing, parser.token.start, root);
}
