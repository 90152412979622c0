/* Reads dtSearch syntax by recursive descent: proximity binds tightest, then NOT, OR and AND. */
#include "base/fault.h"
#include "discovery/query/dtsearch_lexer.h"

enum { QUERY_MOST = 256 * 1024, NESTING_MOST = 200, EXCERPT = 24, READING_MOST = 400 };

typedef struct {
    Query *query;
    const char *text;
    Token token;        /* the next one */
    const char *taken;  /* the end of the one before */
    const char *place;  /* where it went wrong, if not at the token */
    const Field *field; /* the one whose value is being read */
    unsigned nesting;
    char *brackets; /* by offset in the text: where the reader would have written one */
} Parser;

typedef const Node *Rule(Parser *parser, GError **error);

#define refuse(error, ...) (fault_set(error, FAULT_REFUSED, __VA_ARGS__), (const Node *)NULL)

static const Node *parse_and(Parser *parser, GError **error);

static bool advance(Parser *parser, GError **error)
{
    parser->taken = parser->token.end;
    return dtsearch_next_token(&parser->query->dialect, &parser->token, error);
}

static bool at_words(const Parser *parser)
{
    return parser->token.kind == TOKEN_BARE || parser->token.kind == TOKEN_QUOTED;
}

/* Passes on what a builder made, noting the place if it failed. */
static const Node *built_at(Parser *parser, const char *place, const Node *node)
{
    if (!node && !parser->place)
        parser->place = place;
    return node;
}

static const Node *parse_nested(Parser *parser, Rule *rule, GError **error)
{
    if (++parser->nesting > NESTING_MOST)
        return refuse(error, "brackets and NOT go more than %d deep; split the query",
                      NESTING_MOST);
    const Node *node = advance(parser, error) ? rule(parser, error) : NULL;
    parser->nesting--;
    return node;
}

static bool take_words(Parser *parser, GString *words, GError **error)
{
    const Token *token = &parser->token;
    const Field *field = parser->field;
    if ((!field || (field->kind == VALUE_WORDS && !field->opaque)) &&
        !dtsearch_check_marks(parser->query, token, &parser->place, error))
        return false;
    bool quoted = token->kind == TOKEN_QUOTED;
    if (words->len)
        g_string_append_c(words, ' ');
    g_string_append_len(words, token->start + quoted, token->end - token->start - 2 * quoted);
    return advance(parser, error);
}

static const Node *build_words(Parser *parser, const char *place, char *words, GError **error)
{
    const Field *field = parser->field;
    if (field && field->kind != VALUE_WORDS)
        return built_at(parser, place, tree_value(parser->query, field, g_strstrip(words), error));
    if (field && g_regex_match_simple("^([<>]=? ?\\d+|\\d+\\.\\.\\d*|\\.\\.\\d+)$", words, 0, 0))
        return built_at(parser, place,
                        refuse(error, "'%s' holds words, which have no ranges; list them with OR",
                               field->name));
    if (field && field->opaque)
        g_strdelimit(words, "=", ' ');
    if (field && field->home != HOME_POSTINGS)
        field = NULL;
    return built_at(parser, place, tree_phrase(parser->query, field, words, error));
}

static const Node *parse_words(Parser *parser, GError **error)
{
    const char *place = parser->token.start;
    g_autoptr(GString) words = g_string_new(NULL);
    unsigned tokens = 0, quoted = 0;
    for (; at_words(parser); tokens++) {
        quoted += parser->token.kind == TOKEN_QUOTED;
        if (!take_words(parser, words, error))
            return NULL;
    }
    if (quoted && tokens > 1 && (!parser->field || parser->field->kind == VALUE_WORDS))
        query_warn(parser->query, "a quoted phrase and its neighbour were read as one phrase; put "
                                  "AND or OR between them if they are apart");
    return build_words(parser, place, words->str, error);
}

/* type:pdf contract would find nothing as a phrase in the field, and silently, so it is refused. */
static const Node *parse_one_word(Parser *parser, GError **error)
{
    const char *place = parser->token.start;
    g_autoptr(GString) words = g_string_new(NULL);
    if (!take_words(parser, words, error))
        return NULL;
    if (at_words(parser))
        return refuse(error,
                      "it is unclear whether this belongs to '%s'; put the field's words in "
                      "quotes, or AND before this",
                      parser->field->name);
    return build_words(parser, place, words->str, error);
}

/* The token cannot follow a whole operand. */
static const Node *refuse_leftover(const Parser *parser, GError **error)
{
    if (parser->token.kind == TOKEN_CLOSE)
        return refuse(error, "this bracket closes nothing; remove it, or add a ( before");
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
        return built_at(parser, place, refuse(error, "this bracket is never closed; add a )"));
    if (parser->token.kind != TOKEN_CLOSE)
        return refuse_leftover(parser, error);
    return advance(parser, error) ? node : NULL;
}

static const Node *parse_field(Parser *parser, GError **error)
{
    const Field *field = parser->token.field;
    if (parser->field)
        return refuse(error,
                      "a field cannot go inside '%s'; close the bracket first, or put this "
                      "in quotes",
                      parser->field->name);
    if (!advance(parser, error))
        return NULL;
    if (parser->token.kind != TOKEN_OPEN && !at_words(parser))
        return refuse(error, "'%s' has no value; give one after the colon, or put it in quotes",
                      field->name);
    parser->field = field;
    const Node *node = parser->token.kind == TOKEN_OPEN ? parse_brackets(parser, error)
                       : field->kind <= VALUE_NAME      ? parse_one_word(parser, error)
                                                        : parse_words(parser, error);
    parser->field = NULL;
    if (node && field->kind == VALUE_WORDS && field->home == HOME_OUTSIDE)
        return tree_outside_words(parser->query, field, node, error);
    return node;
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
        return refuse(error, "a word or phrase is missing; add one, or put the operator before it "
                             "in quotes to search for it as a word");
    default:
        return refuse(error, "this operator has nothing before it; add a word, or put it in quotes "
                             "to search for it as a word");
    }
}

static bool at_not_proximity(const Parser *parser)
{
    Token after = parser->token;
    return after.kind == TOKEN_NOT && dtsearch_next_token(&parser->query->dialect, &after, NULL) &&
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
        left = built_at(parser, place, tree_near(parser->query, proximity, left, right, error));
    }
    return left;
}

static const Node *wrap(Parser *parser, NodeKind kind, const Node *node, GError **error)
{
    return node ? tree_group(parser->query, kind, &node, 1, error) : NULL;
}

static const Node *parse_not(Parser *parser, GError **error)
{
    if (parser->token.kind != TOKEN_NOT)
        return parse_proximity(parser, error);
    return wrap(parser, NODE_NOT, parse_nested(parser, parse_not, error), error);
}

static const Node *group(Parser *parser, NodeKind kind, const GPtrArray *nodes, GError **error)
{
    return tree_group(parser->query, kind, (const Node *const *)nodes->pdata, nodes->len, error);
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
    if (nodes->len > 1 && (after_and || at_and(parser))) {
        parser->brackets[start - parser->text] = '(';
        parser->brackets[parser->taken - parser->text] = ')';
    }
    return group(parser, NODE_OR, nodes, error);
}

/* AND NOT is one operator, so its NOT covers all of an OR that follows. */
static const Node *parse_after_and(Parser *parser, GError **error)
{
    bool optional = parser->token.kind == TOKEN_ANDANY;
    if (!advance(parser, error))
        return NULL;
    if (optional)
        return wrap(parser, NODE_OPTIONAL, parse_or(parser, true, error), error);
    if (parser->token.kind != TOKEN_NOT)
        return parse_or(parser, true, error);
    return advance(parser, error) ? wrap(parser, NODE_NOT, parse_or(parser, true, error), error)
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
    return group(parser, NODE_AND, nodes, error);
}

static char *shortened(const char *text, long most)
{
    if (g_utf8_strlen(text, -1) <= most)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, most);
    return g_strconcat(start, "…", NULL);
}

static void warn_of_mixing(const Parser *parser)
{
    g_autoptr(GString) reading = g_string_new(NULL);
    size_t size = strlen(parser->text), first = SIZE_MAX;
    for (size_t i = 0; i <= size; i++) {
        if (parser->brackets[i]) {
            first = MIN(first, i);
            g_string_append_c(reading, parser->brackets[i]);
        }
        g_string_append_c(reading, parser->text[i]);
    }
    if (first == SIZE_MAX)
        return;
    bool late = first > READING_MOST / 2;
    g_autofree char *shown = shortened(reading->str + (late ? first : 0), READING_MOST);
    g_ptr_array_add(parser->query->warnings,
                    g_strconcat("AND and OR are mixed without brackets; OR binds first, so this "
                                "was read as: ",
                                late ? "…" : "", shown, NULL));
}

static void name_place(const Parser *parser, GError **error)
{
    const char *place = parser->place ? parser->place : parser->token.start;
    g_autofree char *excerpt = shortened(place, EXCERPT);
    if (*place)
        fault_recast(error, FAULT_REFUSED, "at character %ld of the query ('%s'): ",
                     g_utf8_pointer_to_offset(parser->text, place) + 1, excerpt);
    else
        fault_recast(error, FAULT_REFUSED, "at the end of the query: ");
}

static bool check_text(const char *text, GError **error)
{
    const char *valid_end = NULL;
    if (strlen(text) > QUERY_MOST)
        return fail(error, FAULT_REFUSED, "the query is over %d bytes long; split it", QUERY_MOST);
    if (!g_utf8_validate(text, -1, &valid_end))
        return fail(error, FAULT_REFUSED,
                    "at character %ld of the query: this is not UTF-8; convert the text first",
                    g_utf8_pointer_to_offset(text, valid_end) + 1);
    return text[strspn(text, " \t\r\n")] ||
           fail(error, FAULT_REFUSED, "the query is empty; give a word, or * for any word");
}

Query *query_parse(const char *text, const Dialect *dialect, GError **error)
{
    if (!check_text(text, error))
        return NULL;
    g_autoptr(Query) query = query_new(dialect);
    g_autofree char *tidy = dtsearch_tidy(text);
    g_autofree char *brackets = g_malloc0(strlen(tidy) + 1);
    Parser parser = {.query = query, .text = tidy, .token.end = tidy, .brackets = brackets};
    query->root = advance(&parser, error) ? parse_and(&parser, error) : NULL;
    if (query->root && parser.token.kind != TOKEN_END)
        query->root = refuse_leftover(&parser, error);
    if (!query->root) {
        name_place(&parser, error);
        return NULL;
    }
    warn_of_mixing(&parser);
    return g_steal_pointer(&query);
}
