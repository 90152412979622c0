#include "discovery/extract/pages/page_text.h"

enum {
    NEIGHBOUR_BYTES = 60, /* on each side of a joined word, so that phrases through it are found */
    STRETCH = 600,        /* characters that are judged together */
};

const char RIGHT_TO_LEFT[] = {'\xe2', '\x80', '\xab', 0};

/* The hyphen, if the line that ends at `end` breaks a word; else NULL. */
static const char *breaking_hyphen(const char *text, const char *end)
{
    const char *hyphen = g_utf8_find_prev_char(text, end);
    const char *letter = hyphen ? g_utf8_find_prev_char(text, hyphen) : NULL;
    if (!letter)
        return NULL;
    gunichar mark = g_utf8_get_char(hyphen);
    return (mark == '-' || mark == 0xad || mark == 0x2010) &&
                   g_unichar_isalpha(g_utf8_get_char(letter)) &&
                   g_unichar_isalpha(g_utf8_get_char(end + 1))
               ? hyphen
               : NULL;
}

/* Nothing tells "indem-nity" from "third-party", so both readings are kept. */
static void put_joined_words(const char *text, Output *output)
{
    const char *line = text;
    for (const char *end = strchr(line, '\n'); end; line = end + 1, end = strchr(line, '\n')) {
        const char *hyphen = breaking_hyphen(line, end);
        if (!hyphen)
            continue;
        const char *first = hyphen, *last = end + 1;
        while (first > line && (hyphen - first < NEIGHBOUR_BYTES || first[-1] != ' '))
            first--;
        while (*last && *last != '\n' && (last - end < NEIGHBOUR_BYTES || *last != ' '))
            last++;
        output_text(output, slice_of(first, (size_t)(hyphen - first)));
        output_text(output, slice_of(end + 1, (size_t)(last - end - 1)));
        output_text(output, slice_of_text("\n"));
    }
}

/* Poppler can give the words of Arabic or Hebrew from left to right, each one marked. */
static void put_reversed_lines(Slice text, Output *output)
{
    if (!slice_holds(text, RIGHT_TO_LEFT))
        return;
    while (text.size) {
        Slice line = slice_take_line(&text);
        if (!slice_holds(slice_after(line, RIGHT_TO_LEFT), RIGHT_TO_LEFT))
            continue;
        while (line.size) {
            const uint8_t *space = memrchr(line.data, ' ', line.size);
            size_t start = space ? (size_t)(space - line.data) : 0;
            output_text(output, slice_from(line, space ? start + 1 : 0));
            output_text(output, slice_of_text(start ? " " : "\n"));
            line.size = start;
        }
    }
}

void page_text_put(const char *text, Output *output)
{
    output_line(output, text);
    put_joined_words(text, output);
    put_reversed_lines(slice_of_text(text), output);
}

/* The words, with one space before and after each. */
static char *bare_words(const char *text)
{
    GString *words = g_string_new(" ");
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        if (g_unichar_isalnum(character))
            g_string_append_unichar(words, g_unichar_tolower(character));
        else if (words->str[words->len - 1] != ' ')
            g_string_append_c(words, ' ');
    }
    if (words->str[words->len - 1] != ' ')
        g_string_append_c(words, ' ');
    return g_string_free(words, false);
}

char *page_text_without(const char *text, const char *separator, const char *known)
{
    g_autofree char *known_words = bare_words(known);
    g_auto(GStrv) parts = g_strsplit(text, separator, -1);
    GString *rest = g_string_new(NULL);
    for (char **each = parts; *each; each++) {
        g_autofree char *words = bare_words(*each);
        if (!strstr(known_words, words))
            g_string_append_printf(rest, "%s%s", rest->len ? "\n" : "", *each);
    }
    return g_string_free(rest, false);
}

typedef struct {
    size_t all, letters;
    size_t latin, common; /* ASCII letters, and those that every Latin script is rich in */
    size_t accented;      /* of Latin-1, which is how other alphabets come out when misread */
    size_t small;         /* of the common ones, those in lower case */
    size_t symbols, unprintable;
} Tally;

/* Not as in a sum, a date or a row of dots. */
static bool is_odd_symbol(char symbol, gunichar before)
{
    if (symbol == '$' || symbol == '(')
        return before != ' ' && before != '(';
    if (strchr("%)/:", symbol))
        return !g_unichar_isalnum(before) && before != ' ' && before != '%';
    return (gunichar)symbol != before && !strchr(".,-_", symbol);
}

static void tally_add(Tally *tally, gunichar character, gunichar before)
{
    tally->all++;
    if (character < 0x80 && g_ascii_isalpha(character)) {
        tally->letters++;
        tally->latin++;
        bool common = strchr("aeioulnrst", g_ascii_tolower((char)character));
        tally->common += common;
        tally->small += common && g_ascii_islower(character);
    } else if (g_unichar_isalnum(character)) {
        tally->letters++;
        tally->accented += character >= 0xc0 && character <= 0xff;
    } else if (character > ' ' && character < 0x7f) {
        tally->symbols += is_odd_symbol((char)character, before);
    } else {
        GUnicodeType type = g_unichar_type(character);
        tally->unprintable += character == 0xfffd || type == G_UNICODE_CONTROL ||
                              type == G_UNICODE_PRIVATE_USE || type == G_UNICODE_UNASSIGNED;
    }
}

static bool is_nonsense(const Tally *tally)
{
    /* The common letters are over half of any language's, and about a third of a shuffled one's. */
    bool shuffled = tally->latin >= 24 && tally->latin * 2 > tally->all &&
                    tally->common * 100 < tally->latin * 45;
    /* Formulas and program text are full of symbols too, but have words among them. */
    bool worded = tally->small * 10 > tally->all && tally->small * 100 > tally->latin * 40;
    return shuffled || (tally->unprintable > 10 && tally->unprintable * 3 > tally->letters) ||
           (tally->unprintable && !tally->letters) ||
           (!worded && tally->symbols > 10 && tally->symbols * 5 > tally->all) ||
           (tally->accented > 10 && tally->accented * 3 > tally->letters * 2);
}

TextQuality page_text_judge(const char *text)
{
    TextQuality quality = {0};
    Tally tally = {0};
    gunichar before = ' ';
    const char *end = text + strlen(text);
    for (const char *c = text; c < end; c = g_utf8_next_char(c)) {
        if (g_ascii_isspace(*c)) {
            before = ' ';
            continue;
        }
        gunichar character = g_utf8_get_char(c);
        tally_add(&tally, character, before);
        before = character;
        if (tally.all >= STRETCH && end - c > STRETCH) {
            quality.letters += tally.letters;
            quality.nonsense |= is_nonsense(&tally);
            tally = (Tally){0};
        }
    }
    quality.letters += tally.letters;
    quality.nonsense |= is_nonsense(&tally);
    return quality;
}
