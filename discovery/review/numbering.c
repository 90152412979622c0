#include "discovery/review/numbering.h"

#include <string.h>

#define BLANK "(?:\\s|\xc2\xa0)"

/* The first two are never part of a term. */
typedef enum { MARK_SURE, MARK_BULLET, MARK_NUMBER, MARK_LETTER, MARK_ROMAN, MARKS } MarkKind;

enum { LEVELS = 4 };

static const char *const PATTERNS[MARKS] = {
    [MARK_SURE] = "^(?|(\\d+(?:\\.\\d+)*)[.)]?" BLANK "*\\t|(\\d+(?:\\.\\d+)*)[.)](?=" BLANK
                  "|[\"(\xe2])|\\((\\d+)\\)(?=" BLANK ")|\\(?([a-z]{1,4})[.)]" BLANK "*\\t)",
    /* The last is the bullet of Word's Symbol font. */
    [MARK_BULLET] = "^(?:(?:[-*]|–|—)(?=" BLANK ")|o\\t|•|·|▪|◦|●|‣|\uf0b7)",
    [MARK_NUMBER] =
        "^(\\d{1,5}(?:\\.\\d{1,5}){0,3})(?:[.)](?=\\D)|:?(?:" BLANK "+-)?(?=" BLANK "+\\S))",
    [MARK_LETTER] = "^\\(?([a-z])[.)](?=" BLANK ")",
    [MARK_ROMAN] = "^\\(?([ivxl]+)[.)](?=" BLANK ")",
};

struct Numbering {
    GRegex *patterns[MARKS];
    bool counted[MARKS]; /* the list has a first and a second of the kind */
    long last[MARKS][LEVELS];
    bool took_bare;
};

typedef struct {
    char *label;
    size_t size;
    long ordinal;
    size_t level;
} Mark;

static long roman_value(const char *letters)
{
    static const char digits[] = "ivxl";
    static const long values[] = {1, 5, 10, 50};
    long sum = 0, before = 0;
    for (; *letters; letters++) {
        long value = values[strchr(digits, g_ascii_tolower(*letters)) - digits];
        sum += value > before ? value - 2 * before : value;
        before = value;
    }
    return sum;
}

/* Its size is 0 if the line does not start so. */
static Mark read_mark(const Numbering *numbering, MarkKind kind, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(numbering->patterns[kind], line, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, NULL, &end))
        return (Mark){0};
    Mark mark = {kind == MARK_BULLET ? NULL : g_match_info_fetch(match, 1), .size = (size_t)end};
    const char *last_part = mark.label ? mark.label : "";
    for (; strchr(last_part, '.') && mark.level + 1 < LEVELS; mark.level++)
        last_part = strchr(last_part, '.') + 1;
    mark.ordinal = kind == MARK_LETTER  ? g_ascii_tolower(*last_part) - 'a' + 1
                   : kind == MARK_ROMAN ? roman_value(last_part)
                                        : (long)g_ascii_strtoull(last_part, NULL, 10);
    return mark;
}

Numbering *numbering_new(const char *text)
{
    Numbering *numbering = g_new0(Numbering, 1);
    for (MarkKind kind = 0; kind < MARKS; kind++)
        numbering->patterns[kind] =
            g_regex_new(PATTERNS[kind], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    bool begun[MARKS] = {0};
    for (const char *at = text; *(at += strspn(at, " \t\n")); at = strchrnul(at, '\n')) {
        g_autofree char *start = g_strndup(at, MIN(strcspn(at, "\n"), 40));
        for (MarkKind kind = MARK_NUMBER; kind < MARKS; kind++) {
            Mark mark = read_mark(numbering, kind, start);
            numbering->counted[kind] |= begun[kind] && mark.ordinal == 2;
            begun[kind] |= mark.ordinal == 1;
            g_free(mark.label);
        }
    }
    return numbering;
}

char *numbering_take(Numbering *numbering, const char *line, const char **rest)
{
    *rest = line;
    for (MarkKind kind = 0; kind < MARKS; kind++) {
        Mark mark = read_mark(numbering, kind, line);
        long *last = &numbering->last[kind == MARK_SURE ? MARK_NUMBER : kind][mark.level];
        bool in_turn = numbering->counted[kind] && (mark.ordinal == 1 || mark.ordinal == *last + 1);
        if (mark.size && (kind < MARK_NUMBER || in_turn)) {
            *last = mark.ordinal ? mark.ordinal : *last;
            *rest = line + mark.size;
            numbering->took_bare |= kind == MARK_NUMBER && g_ascii_isdigit(line[mark.size - 1]);
            return mark.label;
        }
        g_free(mark.label);
    }
    return NULL;
}

bool numbering_took_bare(const Numbering *numbering)
{
    return numbering->took_bare;
}

void numbering_free(Numbering *numbering)
{
    for (MarkKind kind = 0; kind < MARKS; kind++)
        g_regex_unref(numbering->patterns[kind]);
    g_free(numbering);
}
