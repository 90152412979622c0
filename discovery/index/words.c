#include "discovery/index/words.h"

#include "base/fault.h"
#include "discovery/index/letters.h"

#include <utf8proc.h>

enum { CHARACTER_MOST = 4, MARKS_SORTED = 30, STRETCH = 64 };

typedef uint8_t Bytes __attribute__((vector_size(16)));

struct Words {
    WordFunc *each;
    void *context;
    WordsMode mode;
    const SiteWords *site;

    uint64_t offset; /* of the next character */
    uint8_t partial[CHARACTER_MOST];
    size_t partial_size;

    uint32_t finished; /* words */
    LetterKind base;   /* of the open word's last letter; LETTER_SEPARATOR with none open */
    uint64_t start, end;
    size_t size;
    uint8_t text[WORD_MOST + 2 * CHARACTER_MOST];
};

Words *words_new(WordsMode mode, const SiteWords *site, WordFunc *each, void *context)
{
    Words *words = g_new0(Words, 1);
    words->each = each;
    words->context = context;
    words->mode = mode;
    words->site = site;
    return words;
}

static inline bool give(Words *words, Slice text, GError **error)
{
    if (words->finished == UINT32_MAX)
        return fail(error, FAULT_REFUSED, "a text has more than %u words", UINT32_MAX);
    Word word = {text, words->finished + 1, words->start, words->end};
    return words->each(words->context, &word, error);
}

static inline bool end_word(Words *words, GError **error)
{
    if (words->base == LETTER_SEPARATOR)
        return true;
    bool given = give(words, slice_of(words->text, words->size), error);
    words->finished++;
    words->size = 0;
    words->base = LETTER_SEPARATOR;
    return given;
}

static size_t character_start(const Words *words, size_t at)
{
    while ((words->text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

static bool give_fragment(Words *words, GError **error)
{
    words->text[words->size] = WORD_CUT;
    if (!give(words, slice_of(words->text, words->size + 1), error))
        return false;
    size_t kept = character_start(words, words->size - WORD_OVERLAP);
    words->text[0] = WORD_CUT;
    memmove(words->text + 1, words->text + kept, words->size - kept);
    words->size -= kept - 1;
    return true;
}

static gunichar code_at(const Words *words, size_t at)
{
    return g_utf8_get_char((const char *)words->text + at);
}

/* Marks that are typed in another order look the same, so they go in canonical order. */
static size_t place_of_mark(const Words *words, gunichar mark)
{
    int class = g_unichar_combining_class(mark);
    size_t at = words->size;
    for (int i = 0; class && at && i < MARKS_SORTED; i++) {
        size_t before = character_start(words, at - 1);
        if (g_unichar_combining_class(code_at(words, before)) <= class)
            break;
        at = before;
    }
    return at;
}

static bool append(Words *words, Letter letter, GError **error)
{
    uint8_t bytes[CHARACTER_MOST];
    size_t size = (size_t)utf8proc_encode_char((int32_t)letter.code, bytes);
    if (words->size + size > WORD_MOST && !give_fragment(words, error))
        return false;
    size_t at = letter.kind == LETTER_MARK ? place_of_mark(words, letter.code) : words->size;
    memmove(words->text + at + size, words->text + at, words->size - at);
    memcpy(words->text + at, bytes, size);
    words->size += size;
    return true;
}

/* Puts a Hangul syllable or a voiced kana together again, so that it is one character. */
static bool compose(Words *words, gunichar code)
{
    size_t last = character_start(words, words->size - 1);
    gunichar whole = 0;
    if (!g_unichar_compose(code_at(words, last), code, &whole))
        return false;
    words->size = last + (size_t)utf8proc_encode_char((int32_t)whole, words->text + last);
    return true;
}

static bool take_letter(Words *words, Letter letter, size_t width, GError **error)
{
    if (letter.kind == LETTER_SEPARATOR)
        return end_word(words, error);
    bool absorbed = words->base == LETTER_ALONE && compose(words, letter.code);
    if (letter.kind == LETTER_MARK) {
        /* An accent on a space or a symbol must not hide the word that follows. */
        if (words->base == LETTER_SEPARATOR &&
            g_unichar_get_script(letter.code) == G_UNICODE_SCRIPT_INHERITED)
            return true;
        absorbed |= words->base == LETTER_PLAIN;
    } else if (!absorbed && (letter.kind == LETTER_ALONE || words->base == LETTER_ALONE) &&
               !end_word(words, error)) {
        return false;
    }
    if (words->base == LETTER_SEPARATOR) {
        words->start = words->offset;
        words->base = LETTER_MARKED;
    }
    if (!absorbed && !append(words, letter, error))
        return false;
    if (letter.kind != LETTER_MARK)
        words->base = letter.kind;
    words->end = words->offset + width;
    return true;
}

static bool is_ascii_letter(const Words *words, char c)
{
    return g_ascii_isalnum(c) || c == '_' ||
           (words->mode == WORDS_WITH_WILDCARDS && (c == '*' || c == '?' || c == '='));
}

static bool take_character(Words *words, const uint8_t *bytes, size_t size, GError **error)
{
    int32_t code = 0;
    Letter letters[LETTERS_MOST];
    size_t count = 1;
    if (size == 1 && is_ascii_letter(words, (char)*bytes))
        letters[0] = (Letter){(gunichar)g_ascii_tolower((char)*bytes), LETTER_PLAIN};
    else if (size > 1 && utf8proc_iterate(bytes, (utf8proc_ssize_t)size, &code) > 0)
        count = letters_fold((gunichar)code, letters);
    else
        letters[0] = (Letter){0, LETTER_SEPARATOR};
    for (size_t i = 0; i < count; i++)
        if (!take_letter(words, letters[i], size, error))
            return false;
    words->offset += size;
    return true;
}

/* Takes one byte of `text`, or none if it shows that the character before it was cut short. */
static bool take_byte(Words *words, Slice *text, GError **error)
{
    if (!words->partial_size || (*text->data & 0xc0) == 0x80) {
        words->partial[words->partial_size++] = *text->data;
        *text = slice_from(*text, 1);
        uint8_t lead = words->partial[0];
        if (words->partial_size < 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0))
            return true;
    }
    size_t size = words->partial_size;
    words->partial_size = 0;
    return take_character(words, words->partial, size, error);
}

/* The top bit of each byte, the first byte's lowest. */
static uint64_t top_bits(Bytes bytes)
{
    uint64_t halves[2], bits = 0;
    memcpy(halves, &bytes, sizeof halves);
    for (int i = 0; i < 2; i++)
        bits |= (GUINT64_FROM_LE(halves[i]) & 0x8080808080808080) * 0x2040810204081 >> 56 << 8 * i;
    return bits;
}

/* Folds STRETCH bytes. Sets a bit for each ASCII word character, and gives how many are ASCII. */
static size_t fold_stretch(const uint8_t *in, uint8_t *out, uint64_t *letters)
{
    uint64_t others = *letters = 0;
    for (size_t at = 0; at < STRETCH; at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, in + at, sizeof bytes);
        Bytes alphabetic = (Bytes)((bytes | 0x20) - 'a' < 26);
        *letters |= top_bits(alphabetic | (Bytes)((bytes - '0' < 10) | (bytes == '_'))) << at;
        others |= top_bits(bytes) << at;
        bytes |= alphabetic & 0x20;
        memcpy(out + at, &bytes, sizeof bytes);
    }
    return others ? (size_t)__builtin_ctzll(others) : STRETCH;
}

/*
 * Takes the ASCII at the start of `text`, up to STRETCH bytes. Nearly all text goes this way. Words
 * are found from a bit mask, because a branch for each byte would be mispredicted twice a word.
 */
static bool take_ascii(Words *words, Slice *text, GError **error)
{
    uint8_t padded[STRETCH], folded[STRETCH + WORD_READABLE] = {0};
    if (text->size < STRETCH)
        memcpy(memset(padded, 0xff, STRETCH), text->data, text->size);
    uint64_t letters = 0;
    size_t size = fold_stretch(text->size < STRETCH ? padded : text->data, folded, &letters);
    letters &= UINT64_MAX >> (STRETCH - size);
    if (!(letters & 1) && !end_word(words, error))
        return false;
    uint64_t firsts = letters & ~(letters << 1), lasts = letters & ~(letters >> 1);
    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        size_t start = (size_t)__builtin_ctzll(firsts), end = (size_t)__builtin_ctzll(lasts) + 1;
        bool goes_on = words->base != LETTER_SEPARATOR;
        words->start = goes_on ? words->start : words->offset + start;
        words->end = words->offset + end;
        if (goes_on || end == size) {
            memcpy(words->text + words->size, folded + start, end - start);
            words->size += end - start;
            words->base = LETTER_PLAIN;
            if (end < size && !end_word(words, error))
                return false;
        } else if (give(words, slice_of(folded + start, end - start), error)) {
            words->finished++;
        } else {
            return false;
        }
    }
    words->offset += size;
    *text = slice_from(*text, size);
    return true;
}

bool words_write(Words *words, Slice text, GError **error)
{
    while (text.size) {
        bool plain = *text.data < 0x80 && !words->partial_size && words->base != LETTER_ALONE &&
                     words->size + STRETCH <= WORD_MOST && words->mode == WORDS_PLAIN;
        if (!(plain ? take_ascii(words, &text, error) : take_byte(words, &text, error)))
            return false;
    }
    return true;
}

static bool write_to_sink(void *words, Slice text, GError **error)
{
    return words_write(words, text, error);
}

Sink words_sink(Words *words)
{
    return (Sink){write_to_sink, words};
}

bool words_finish(Words *words, GError **error)
{
    bool given = end_word(words, error);
    words->offset = words->partial_size = words->finished = 0;
    return given;
}

void words_free(Words *words)
{
    g_free(words);
}

bool words_split(Slice text, WordsMode mode, const SiteWords *site, WordFunc *each, void *context,
                 GError **error)
{
    g_autoptr(Words) words = words_new(mode, site, each, context);
    return words_write(words, text, error) && words_finish(words, error);
}

static bool join_word(void *context, const Word *word, G_GNUC_UNUSED GError **error)
{
    GString *all = context;
    if (all->len)
        g_string_append_c(all, ' ');
    buffer_append(all, word->text);
    return true;
}

char *words_folded(const char *text, const SiteWords *site)
{
    GString *all = g_string_new(NULL);
    words_split(slice_of_text(text), WORDS_PLAIN, site, join_word, all, NULL);
    return g_string_free(all, false);
}
