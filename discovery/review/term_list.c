/*
 * Quotes and commas mean something in a query, and people type them into CSV files as they are. So
 * cells are cut here, and not by a CSV library: a cell counts as quoted only if it is so correctly,
 * and a line that cannot be read spoils no other.
 */
#include "discovery/review/term_list.h"

#include "base/fault.h"
#include "base/text.h"
#include "discovery/review/numbering.h"

#include <string.h>

enum { TITLES_MOST = 20, NONE = -1 };

#define SEPARATORS "\t,;|"
#define BLANK "(?:\\s|\xc2\xa0)"

/* These are tried on a cell's letters and digits, in lower case. */
#define TERM_HEADING                                                                               \
    "^(((proposed|agreed|final|revised)?(search|key))?(term|string|word|quer(y|ie))s?|"            \
    "search(es)?|.{0,80}searchterms(list)?)$"
#define SURE_HEADING "search(term|string)"
#define LABEL_HEADING "^((term|search|item|line)?(no|nr|num|number|id|ref|#)|label|name)$"
#define OTHER_HEADING "^(notes?|comments?|topic|category|custodians?|description|status|hits|date)$"

#define LIST_ENDING BLANK "*[;,](?:" BLANK "*(?:and|or))?$"

typedef struct {
    const char *at;
    unsigned line;
} Place;

typedef struct {
    bool is_csv;
    char separator;  /* 0 for a term a line */
    int term, label; /* the columns, or NONE where no header names them */
    unsigned width;  /* of the header */
    unsigned header; /* its line, or 0 */
    Numbering *numbering;
    GRegex *ending, *heading;
    TermList *list;
} Reader;

static GRegex *pattern(const char *text)
{
    return g_regex_new(text, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
}

static char *trimmed(const char *start, const char *end)
{
    g_autofree char *whole = g_strndup(start, (size_t)(end - start));
    return g_strdup(text_trim(whole));
}

static bool ends_cell(char character, char separator)
{
    return character == separator || character == '\n' || character == '\0';
}

/* Just past the quote that closes a cell which is quoted as CSV has it; else NULL. */
static const char *quoted_end(const char *at, char separator, bool is_csv)
{
    bool doubled = false;
    const char *start = at;
    if (*at != '"')
        return NULL;
    for (at = strchr(at + 1, '"'); at && at[1] == '"'; at = strchr(at + 2, '"'))
        doubled = true;
    if (!at || !ends_cell(at[1 + strspn(at + 1, " ")], separator))
        return NULL;
    return is_csv || (doubled && !memchr(start, '\n', (size_t)(at - start))) ? at + 1 : NULL;
}

static char *take_cell(Place *place, char separator, bool is_csv)
{
    const char *start = place->at + strspn(place->at, " ");
    const char *closed = quoted_end(start, separator, is_csv), *end = closed ? closed : start;
    /* In a term as typed, a separator within quotes or brackets is part of it. */
    bool in_quotes = false;
    for (int depth = 0; !ends_cell(*end, '\0'); end++) {
        if (*end == separator && (separator == '\t' || (!in_quotes && depth <= 0)))
            break;
        in_quotes ^= *end == '"';
        depth += in_quotes ? 0 : (*end == '(') - (*end == ')');
    }
    place->at = end;
    if (!closed)
        return trimmed(start, end);
    g_autofree char *inside = trimmed(start + 1, closed - 1);
    GString *cell = g_string_new(NULL);
    for (const char *at = inside; *at; at += 1 + (*at == '"'))
        g_string_append_c(cell, *at == '\n' ? ' ' : *at);
    for (; start < closed; start++)
        place->line += *start == '\n';
    return g_string_free(cell, false);
}

/* Without the empty cells at its end. */
static GPtrArray *take_row(Place *place, char separator, bool is_csv)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    do
        g_ptr_array_add(cells, take_cell(place, separator, is_csv));
    while (*place->at && *place->at++ != '\n');
    place->line++;
    while (cells->len && !*(char *)cells->pdata[cells->len - 1])
        g_ptr_array_set_size(cells, (int)cells->len - 1);
    return cells;
}

static char *letters_of(const char *cell)
{
    char *letters = g_ascii_strdown(cell, -1), *to = letters;
    for (const char *at = letters; *at; at++)
        if (g_ascii_isalnum(*at) || *at == '#')
            *to++ = *at;
    *to = '\0';
    return letters;
}

static bool is_heading(const char *cell, const char *heading)
{
    g_autofree char *letters = letters_of(cell);
    return !strpbrk(cell, "\"*/") && g_regex_match_simple(heading, letters, G_REGEX_RAW, 0);
}

/* How surely the row is a header: 0 if it is none. One such as "query" could be a term itself. */
static int read_header(Reader *reader, const GPtrArray *cells, bool first)
{
    int known = 0, filled = 0;
    reader->term = reader->label = NONE;
    for (int i = (int)cells->len; i--;) {
        const char *cell = cells->pdata[i];
        if (is_heading(cell, TERM_HEADING))
            reader->term = i;
        else if (is_heading(cell, LABEL_HEADING))
            reader->label = i;
        known += reader->label == i || is_heading(cell, OTHER_HEADING);
        filled += *cell != '\0';
    }
    reader->width = cells->len;
    if (reader->term == NONE)
        return 0;
    if (known || (filled > 1 && (reader->is_csv || reader->separator == '\t')))
        return 2 + known;
    return filled == 1 && (first || is_heading(cells->pdata[reader->term], SURE_HEADING));
}

static bool is_empty_line(const char *line)
{
    line += strspn(line, SEPARATORS " \"\xc2\xa0");
    return *line == '\n' || *line == '\0';
}

static Place next_line(Place place)
{
    const char *end = strchrnul(place.at, '\n');
    return (Place){end + (*end != '\0'), place.line + 1};
}

static void find_header(Reader *reader, const char *text)
{
    int best = 0;
    unsigned titles = 0;
    for (Place place = {text, 1}; *place.at && titles < TITLES_MOST; place = next_line(place)) {
        if (is_empty_line(place.at))
            continue;
        for (const char *separator = SEPARATORS; *separator; separator++) {
            Reader trial = *reader;
            trial.separator = *separator;
            trial.header = place.line;
            g_autoptr(GPtrArray) cells = take_row(&(Place){place.at, 0}, *separator, true);
            int sureness = read_header(&trial, cells, titles == 0);
            /* A lone heading below another is the header, and that one a title. */
            if (sureness > best ||
                (sureness == 1 && best == 1 && place.line > reader->header && titles == 1)) {
                best = sureness;
                *reader = trial;
            }
        }
        titles++;
    }
    reader->is_csv |= best > 1 && reader->separator != '\t';
    if (best < 2 && reader->width < 2) {
        reader->separator = 0;
        reader->term = NONE;
    }
}

/* Of a CSV file with no header of several columns: the one that most lines have, or a comma. */
static char commonest_separator(const char *text)
{
    char best = ',';
    unsigned most = 0;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        unsigned lines = 0;
        for (Place place = {text, 1}; *place.at; place = next_line(place)) {
            Place after = place;
            g_free(take_cell(&after, *separator, true));
            lines += *after.at == *separator;
        }
        if (lines > most) {
            most = lines;
            best = *separator;
        }
    }
    return best;
}

static bool is_label(const char *cell)
{
    return g_regex_match_simple("^[(#]?[a-z]{0,4}-?\\d+(\\.\\d+)*[a-z]?[.)]?$", cell,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static const char *cell_at(const GPtrArray *cells, int column)
{
    return column != NONE && (unsigned)column < cells->len ? cells->pdata[column] : "";
}

static ListedTerm term_of_row(const Reader *reader, const GPtrArray *cells)
{
    int term = reader->term, label = reader->label;
    unsigned width = reader->width;
    if (term == NONE) {
        term = 0;
        while (!*cell_at(cells, term))
            term++;
        /* 1,000 is more likely one term than term number 1. */
        label = *cell_at(cells, term + 1) && is_label(cell_at(cells, term)) &&
                        (reader->separator != ',' || !g_ascii_isdigit(*cell_at(cells, term + 1)))
                    ? term++
                    : NONE;
        width = (unsigned)term + 1;
    }
    ListedTerm listed = {.text = g_strdup(cell_at(cells, term))};
    if (*cell_at(cells, label))
        listed.label = g_strdup(cell_at(cells, label));
    if (cells->len > width)
        listed.fault = g_strdup_printf(
            "the row has more cells than %s, so '%.60s' may be part of the term; %s",
            reader->term == NONE ? "a number and a term" : "the header", cell_at(cells, (int)width),
            reader->term == NONE
                ? "put the whole term in quotes, or add a header with a Term column"
                : "put the whole term in quotes");
    else if (!*listed.text)
        listed.fault = g_strdup("the row has nothing in the column of terms");
    return listed;
}

static void pass_over(TermList *list, unsigned line, const char *what, const char *text)
{
    g_autofree char *whole = trimmed(text, strchrnul(text, '\n'));
    g_autofree char *valid = g_utf8_make_valid(whole, -1);
    g_ptr_array_add(list->passed_over, g_strdup_printf("line %u was taken for %s, not a term: %s",
                                                       line, what, g_strdelimit(valid, "\t", ' ')));
}

static bool repeats_header(const Reader *reader, const GPtrArray *cells)
{
    g_autofree char *letters = letters_of(cell_at(cells, reader->term));
    return reader->term != NONE && g_regex_match(reader->heading, letters, 0, NULL) &&
           read_header(&(Reader){.separator = ','}, cells, false) > 1;
}

static void note_other_terms(const Reader *reader, const GPtrArray *header)
{
    for (int i = 0; reader->term != NONE && i < (int)header->len; i++)
        if (i != reader->term && is_heading(cell_at(header, i), TERM_HEADING))
            g_ptr_array_add(reader->list->passed_over,
                            g_strdup_printf("the terms are from the column '%s', not from '%s'",
                                            cell_at(header, reader->term), cell_at(header, i)));
}

static void take_line(Reader *reader, Place *place)
{
    Place start = *place;
    g_autoptr(GPtrArray) cells = take_row(place, reader->separator, reader->is_csv);
    if (cells->len == 0 || is_empty_line(start.at) || g_str_has_prefix(start.at, "sep=") ||
        (start.line != reader->header && repeats_header(reader, cells)))
        return;
    if (start.line == reader->header)
        note_other_terms(reader, cells);
    if (start.line <= reader->header || g_str_has_prefix(start.at, "# ")) {
        if (start.line != reader->header || cells->len == 1)
            pass_over(reader->list, start.line,
                      start.line <= reader->header ? "a heading" : "a comment", start.at);
        return;
    }
    ListedTerm listed = term_of_row(reader, cells);
    g_autofree char *typed = listed.text;
    const char *rest = typed;
    if (!listed.label)
        listed.label = numbering_take(reader->numbering, typed, &rest);
    g_autofree char *term = trimmed(rest, rest + strlen(rest));
    listed.text = g_regex_replace_literal(reader->ending, term, -1, 0, "", 0, NULL);
    listed.line = start.line;
    g_array_append_val(reader->list->terms, listed);
}

/* In a numbered list, what stands above the first number is a title. */
static void drop_titles(TermList *list)
{
    unsigned first = 0, numbered = 0;
    const ListedTerm *terms = (const ListedTerm *)list->terms->data;
    while (first < list->terms->len && !terms[first].label)
        first++;
    for (unsigned i = first; i < list->terms->len; i++)
        numbered += terms[i].label != NULL;
    if (numbered < 2 || numbered <= first || !strchr("1aA", *terms[first].label))
        return;
    for (unsigned i = 0; i < first; i++)
        pass_over(list, terms[i].line, "a heading", terms[i].text);
    g_array_remove_range(list->terms, 0, first);
}

static void clear_term(void *data)
{
    ListedTerm *term = data;
    g_free(term->label);
    g_free(term->text);
    g_free(term->fault);
}

/* Word's soft line break, and the like. */
static char *with_plain_line_ends(const char *text)
{
    static const char *const breaks[] = {"\v", "\f", "\xc2\x85", "\u2028", "\u2029"};
    GString *plain = g_string_new(NULL);
    while (*text) {
        size_t size = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(breaks); i++)
            if (*text == *breaks[i] && strncmp(text, breaks[i], strlen(breaks[i])) == 0)
                size = strlen(breaks[i]);
        g_string_append_c(plain, size ? '\n' : *text);
        text += MAX(size, 1);
    }
    return g_string_free(plain, false);
}

TermList *term_list_read(const char *typed, bool is_csv, GError **error)
{
    g_autofree char *text = with_plain_line_ends(typed);
    g_autoptr(TermList) list = g_new(TermList, 1);
    *list = (TermList){g_array_new(false, false, sizeof(ListedTerm)),
                       g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(list->terms, clear_term);
    g_autoptr(GRegex) ending = pattern(LIST_ENDING), heading = pattern(TERM_HEADING);
    g_autoptr(Numbering) numbering = numbering_new(text);
    Reader reader = {is_csv, .term = NONE, .label = NONE, .numbering = numbering,
                     ending, heading,      list};
    find_header(&reader, text);
    if (is_csv && !reader.separator)
        reader.separator = commonest_separator(text);
    for (Place place = {text, 1}; *place.at && list->terms->len <= TERM_LIST_TERMS_MOST;)
        take_line(&reader, &place);
    if (reader.term == NONE)
        drop_titles(list);
    if (numbering_took_bare(numbering))
        g_ptr_array_add(list->passed_over,
                        g_strdup("numbers that start lines were taken for the list's own; put a "
                                 "term that starts with one in quotes"));
    for (unsigned i = 0; i < list->terms->len; i++)
        if (!g_array_index(list->terms, ListedTerm, i).label)
            g_array_index(list->terms, ListedTerm, i).label = g_strdup_printf("%u", i + 1);
    if (list->terms->len == 0)
        fault_set(error, FAULT_REFUSED, "it has no term; write one on each line");
    else if (list->terms->len > TERM_LIST_TERMS_MOST)
        fault_set(error, FAULT_REFUSED, "it has more than %d terms; split it",
                  TERM_LIST_TERMS_MOST);
    else
        return g_steal_pointer(&list);
    return NULL;
}

void term_list_free(TermList *list)
{
    g_array_unref(list->terms);
    g_ptr_array_unref(list->passed_over);
    g_free(list);
}
