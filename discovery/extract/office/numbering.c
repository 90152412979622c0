#include "discovery/extract/office/numbering.h"

#include "base/text_tree.h"

/* Bases may form a ring. Word itself allows a pattern of 255 characters. */
enum { BASES_MOST = 32, PATTERN_MOST = 1000, ROMAN_MOST = 9999, LETTERS = 26, LETTERED_MOST = 780 };

struct Numbering {
    GTree *lists;
};

static void list_free(void *data)
{
    List *list = data;
    for (unsigned i = 0; i < LIST_LEVELS && list->levels; i++)
        g_free(list->levels[i].pattern);
    g_free(list->levels);
    g_free(list);
}

Numbering *numbering_new(void)
{
    Numbering *numbering = g_new(Numbering, 1);
    numbering->lists = text_tree_new(list_free);
    return numbering;
}

void numbering_free(Numbering *numbering)
{
    g_tree_unref(numbering->lists);
    g_free(numbering);
}

List *numbering_list(Numbering *numbering, ListKind kind, Slice name)
{
    g_autoptr(GString) key = g_string_append_c(g_string_new(NULL), (char)('0' + kind));
    buffer_append(key, name);
    List *list = g_tree_lookup(numbering->lists, key->str);
    if (!list) {
        list = g_new0(List, 1);
        g_tree_insert(numbering->lists, g_strdup(key->str), list);
    }
    return list;
}

ListLevel *list_level(List *list, uint64_t level)
{
    if (!list->levels)
        list->levels = g_new0(ListLevel, LIST_LEVELS);
    return &list->levels[MIN(level, LIST_LEVELS - 1)];
}

static void append_roman(GString *text, uint32_t count)
{
    static const struct {
        uint32_t value;
        const char *letters;
    } steps[] = {{1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"},
                 {90, "XC"},  {50, "L"},   {40, "XL"}, {10, "X"},   {9, "IX"},
                 {5, "V"},    {4, "IV"},   {1, "I"}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        for (; count >= steps[i].value; count -= steps[i].value)
            g_string_append(text, steps[i].letters);
}

/* From 1 to 99. */
static void append_words(GString *text, uint32_t count, bool ordinal)
{
    static const char *const small[][2] = {
        {"one", "first"},  {"two", "second"}, {"three", "third"},     {"four", "fourth"},
        {"five", "fifth"}, {"six", "sixth"},  {"seven", "seventh"},   {"eight", "eighth"},
        {"nine", "ninth"}, {"ten", "tenth"},  {"eleven", "eleventh"}, {"twelve", "twelfth"}};
    static const char *const teens[] = {"thir", "four", "fif", "six", "seven", "eigh", "nine"};
    static const char *const tens[] = {"twen", "thir",  "for",  "fif",
                                       "six",  "seven", "eigh", "nine"};
    size_t start = text->len;
    if (count >= 20) {
        g_string_append(text, tens[count / 10 - 2]);
        count %= 10;
        g_string_append(text, count ? "ty-" : ordinal ? "tieth" : "ty");
    }
    if (count > G_N_ELEMENTS(small))
        g_string_append_printf(text, "%steen%s", teens[count - 13], ordinal ? "th" : "");
    else if (count)
        g_string_append(text, small[count - 1][ordinal]);
    text->str[start] = g_ascii_toupper(text->str[start]);
}

static const char *ordinal_ending(uint32_t count)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    return endings[count / 10 % 10 != 1 && count % 10 < 4 ? count % 10 : 0];
}

static void append_count(GString *text, uint32_t count, Numeral numeral)
{
    bool roman = numeral == NUMERAL_UPPER_ROMAN || numeral == NUMERAL_LOWER_ROMAN;
    bool letter = numeral == NUMERAL_UPPER_LETTER || numeral == NUMERAL_LOWER_LETTER;
    bool worded = numeral == NUMERAL_CARDINAL_WORD || numeral == NUMERAL_ORDINAL_WORD;
    size_t start = text->len;
    if (roman && count <= ROMAN_MOST)
        append_roman(text, count);
    else if (letter && count <= LETTERED_MOST) /* Z is followed by AA and BB */
        for (uint32_t done = 0; done < count; done += LETTERS)
            g_string_append_c(text, (char)('A' + (count - 1) % LETTERS));
    else if (worded && count && count < 100)
        append_words(text, count, numeral == NUMERAL_ORDINAL_WORD);
    else if (numeral != NUMERAL_BULLET && numeral != NUMERAL_NONE)
        g_string_append_printf(text, "%0*u%s", numeral == NUMERAL_PADDED ? 2 : 1, count,
                               numeral == NUMERAL_ORDINAL ? ordinal_ending(count) : "");
    if (numeral == NUMERAL_LOWER_ROMAN || numeral == NUMERAL_LOWER_LETTER)
        for (char *c = text->str + start; *c; c++)
            *c = g_ascii_tolower(*c);
}

/* A list's levels, with all that comes from its bases. */
typedef struct {
    ListLevel levels[LIST_LEVELS];
    List *counter;
} Resolved;

static Resolved resolve(List *list)
{
    Resolved resolved = {0};
    for (unsigned steps = 0; list && steps < BASES_MOST; steps++, list = list->base) {
        resolved.counter = list;
        for (unsigned i = 0; i < LIST_LEVELS && list->levels; i++) {
            ListLevel *level = &resolved.levels[i], nearer = *level;
            if (!nearer.pattern)
                *level = list->levels[i];
            level->start = nearer.has_start ? nearer.start : list->levels[i].start;
            level->has_start = nearer.has_start || list->levels[i].has_start;
        }
    }
    return resolved;
}

static bool take_restart(List *list, unsigned level)
{
    for (unsigned steps = 0; list && steps < BASES_MOST; steps++, list = list->base)
        if (list->levels && list->levels[level].restarts) {
            list->levels[level].restarts = false;
            return true;
        }
    return false;
}

/* A level that was skipped on the way down counts as begun. */
static void advance(const Resolved *resolved, unsigned level, bool restart)
{
    List *counter = resolved->counter;
    if (restart)
        counter->begun &= ~(1U << level);
    counter->counts[level]++;
    for (unsigned i = 0; i < LIST_LEVELS; i++) {
        if (i <= level && !(counter->begun >> i & 1))
            counter->counts[i] = resolved->levels[i].start;
        if (i <= level)
            counter->begun |= 1U << i;
        else if (i - level > resolved->levels[i].runs_over)
            counter->begun &= ~(1U << i);
    }
}

static char *show(const Resolved *resolved, unsigned level)
{
    const ListLevel *own = &resolved->levels[level];
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = own->pattern; *at; at++) {
        if (*at != '%' || at[1] < '1' || at[1] > '9') {
            g_string_append_c(text, *at);
            continue;
        }
        unsigned shown = (unsigned)(*++at - '1');
        Numeral numeral = resolved->levels[shown].numeral;
        if (shown <= level)
            append_count(text, resolved->counter->counts[shown],
                         own->is_legal && numeral < NUMERAL_PADDED ? NUMERAL_ARABIC : numeral);
    }
    /* Some bullets are a letter, such as "o". */
    unsigned letters = 0;
    for (const char *at = text->str; *at; at = g_utf8_next_char(at))
        letters += g_unichar_isalnum(g_utf8_get_char(at)) != 0;
    return letters > (own->numeral == NUMERAL_BULLET) ? g_strdup(g_strstrip(text->str)) : NULL;
}

char *list_count(List *list, unsigned depth, List *style)
{
    const List *from = style;
    for (unsigned steps = 0; from && !depth && steps < BASES_MOST; steps++, from = from->parent)
        depth = from->depth;
    unsigned level = depth ? depth - 1 : 0;
    list = list ? list : style;
    if (!list || (!list->base && !list->levels) || level >= LIST_LEVELS)
        return NULL;
    Resolved resolved = resolve(list);
    const char *pattern = resolved.levels[level].pattern;
    if (!pattern)
        return NULL;
    advance(&resolved, level, take_restart(list, level));
    return strnlen(pattern, PATTERN_MOST) < PATTERN_MOST ? show(&resolved, level) : NULL;
}
