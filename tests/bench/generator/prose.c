#include "tests/bench/generator/prose.h"

#include "base/fault.h"
#include "base/file.h"

#include <math.h>

enum {
    TEXT_MOST = 1 << 30,
    CLAUSE_LEAST = 16,
    CLAUSE_MOST = 240,
    WORDS_FOR_EACH_INVENTED = 200,
    FIRST_INVENTED_RANK = 400000,
};

struct Prose {
    GString *text;
    GArray *starts; /* uint32_t: of each clause, and then the text's end */
    GArray *sizes;  /* uint32_t: of each file */
    uint64_t words;
};

static bool in_word(char byte)
{
    return g_ascii_isalnum(byte) || (byte & 0x80);
}

static bool ends_clause(char byte)
{
    return byte == '.' || byte == ',' || byte == ';' || byte == ':' || byte == '\n';
}

static void learn_file(Prose *prose, GString *file)
{
    uint32_t base = (uint32_t)prose->text->len, size = (uint32_t)file->len, start = 0;
    char *text = file->str;
    bool was_in_word = false;
    for (uint32_t at = 0; at < size; at++) {
        bool is_in_word = in_word(text[at]);
        prose->words += is_in_word && !was_in_word;
        was_in_word = is_in_word;
        if ((unsigned char)text[at] > ' ')
            continue;
        if (text[at] != '\n')
            text[at] = ' ';
        uint32_t length = at - start;
        if (length >= CLAUSE_MOST || (length >= CLAUSE_LEAST && ends_clause(text[at - 1]))) {
            start = at + 1;
            uint32_t next = base + start;
            g_array_append_val(prose->starts, next);
        }
    }
    g_string_append_len(prose->text, text, size);
    g_string_append_c(prose->text, '\n');
    uint32_t end = (uint32_t)prose->text->len;
    g_array_append_val(prose->starts, end);
    g_array_append_val(prose->sizes, size);
}

static bool learn(Prose *prose, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GString) file = file_load(path, TEXT_MOST, error);
        if (file && file->len && g_utf8_validate_len(file->str, file->len, NULL))
            learn_file(prose, file);
        return file != NULL;
    }
    g_autoptr(GPtrArray) names = folder_list(path, error);
    for (guint i = 0; names && i < names->len && prose->text->len < TEXT_MOST; i++) {
        g_autofree char *below = g_build_filename(path, names->pdata[i], NULL);
        if (!learn(prose, below, error))
            return false;
    }
    return names != NULL;
}

Prose *prose_learn(const char *folder, GError **error)
{
    g_autoptr(Prose) prose = g_new0(Prose, 1);
    prose->text = g_string_new(NULL);
    prose->starts = g_array_new(false, true, sizeof(uint32_t));
    prose->sizes = g_array_new(false, false, sizeof(uint32_t));
    g_array_set_size(prose->starts, 1);
    if (!learn(prose, folder, error))
        return NULL;
    if (prose->words == 0) {
        fault_set(error, FAULT_REFUSED, "%s has no words in UTF-8", folder);
        return NULL;
    }
    return g_steal_pointer(&prose);
}

void prose_free(Prose *prose)
{
    g_string_free(prose->text, true);
    g_array_unref(prose->starts);
    g_array_unref(prose->sizes);
    g_free(prose);
}

size_t prose_size(const Prose *prose, Dice *dice, unsigned words)
{
    uint64_t size = g_array_index(prose->sizes, uint32_t, dice_below(dice, prose->sizes->len));
    return words ? size * words * prose->sizes->len / prose->words : size;
}

void prose_invent(uint64_t number, GString *out)
{
    static const char consonants[] = "bdfghklmnprstvwz", vowels[] = "aeiou";
    for (number++; number; number = (number - 1) / 80) {
        g_string_append_c(out, consonants[(number - 1) % 16]);
        g_string_append_c(out, vowels[(number - 1) % 80 / 16]);
    }
}

/* Frequency falls as rank to the power 1.8, so the vocabulary grows as size to the power 0.56. */
static void write_rare_word(Dice *dice, GString *out)
{
    double rank = FIRST_INVENTED_RANK * pow(dice_fraction(dice), -1 / 0.8);
    prose_invent((uint64_t)MIN(rank, 1e15), out);
    g_string_append_c(out, ' ');
}

void prose_write(const Prose *prose, Dice *dice, size_t size, GString *out)
{
    const uint32_t *starts = &g_array_index(prose->starts, uint32_t, 0);
    uint32_t clauses = prose->starts->len - 1, clause = dice_below(dice, clauses);
    uint32_t rarity = (uint32_t)(WORDS_FOR_EACH_INVENTED * prose->text->len / prose->words);
    size_t end = out->len + size, half_clause = prose->text->len / clauses / 2;
    do {
        uint32_t length = starts[clause + 1] - starts[clause];
        g_string_append_len(out, prose->text->str + starts[clause], length);
        if (dice_below(dice, rarity) < length)
            write_rare_word(dice, out);
        /* Mostly a short step, so that a document keeps to a subject and repeats its words. */
        uint32_t step = dice_percent(dice, 3) ? clauses : 3;
        clause = (clause + 1 + dice_below(dice, step)) % clauses;
    } while (out->len + half_clause < end);
    out->str[out->len - 1] = '\n';
}

void prose_title(const Prose *prose, Dice *dice, GString *out)
{
    uint32_t clause = dice_below(dice, prose->starts->len - 1), words = 2 + dice_below(dice, 5);
    const char *text = prose->text->str + g_array_index(prose->starts, uint32_t, clause);
    size_t start = out->len;
    for (; *text && words && out->len < start + 60; text++) {
        if (g_ascii_isalnum(*text)) {
            g_string_append_c(out, *text);
        } else if (out->len > start && out->str[out->len - 1] != ' ' && --words) {
            g_string_append_c(out, ' ');
        }
    }
    out->str[start] = g_ascii_toupper(out->str[start]);
}
