#include "discovery/index/words.h"

#include "base/fault.h"
#include "discovery/index/letters.h"

#include <utf8proc.h>

enum { CHARACTER_MOST = 4, MARKS_SORTED = 30 };

struct Words {
    WordFunc *each;
    void *context;
    uint8_t ascii[256]; /* a byte's folded form, or 0 if it is not an ASCII word character */

    uint64_t offset; /* of the next character */
    uint8_t partial[CHARACTER_MOST];
    size_t partial_size;

    uint32_t finished; /* words */
    LetterKind base;   /* of the open word's last letter; LETTER_SEPARATOR with none open */
    uint64_t start, end;
    size_t size;
    uint8_t text[WORD_MOST + 2 * CHARACTER_MOST];
};

Words *words_new(WordsMode mode, WordFunc *each, void *context)
{
    Words *words = g_new0(Words, 1);
    words->each = each;
    words->context = context;
    for (char c = 1; c < 0x7f; c++)
        if (g_ascii_isalnum(c) || c == '_' || (mode == WORDS_WITH_WILDCARDS && strchr("*?=", c)))
            words->ascii[(uint8_t)c] = (uint8_t)g_ascii_tolower(c);
    return words;
}

static inline bool give(Words *words, size_t size, GError **error)
{
    if (words->finished == UINT32_MAX)
        return fail(error, FAULT_REFUSED, "a text has more than %u words", UINT32_MAX);
    Word word = {slice_of(words->text, size), words->finished + 1, words->start, words->end};
    return words->each(words->context, &word, error);
}

static inline bool end_word(Words *words, GError **error)
{
    if (words->base == LETTER_SEPARATOR)
        return true;
    bool given = give(words, words->size, error);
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
    if (!give(words, words->size + 1, error))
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

static bool take_character(Words *words, const uint8_t *bytes, size_t size, GError **error)
{
    int32_t code = 0;
    Letter letters[LETTERS_MOST];
    size_t count = 1;
    if (size == 1 && words->ascii[*bytes])
        letters[0] = (Letter){words->ascii[*bytes], LETTER_PLAIN};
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

/* Takes as much plain ASCII as it can. Nearly all text goes this way. */
static bool take_ascii(Words *words, Slice *text, GError **error)
{
    const uint8_t *at = text->data, *end = at + text->size;
    while (at < end) {
        const uint8_t *first = at, *stop = at + MIN((size_t)(end - at), WORD_MOST - words->size);
        uint8_t *out = words->text + words->size;
        for (uint8_t folded; at < stop && (folded = words->ascii[*at]); at++)
            *out++ = folded;
        if (at > first) {
            if (words->base == LETTER_SEPARATOR)
                words->start = words->offset + (size_t)(first - text->data);
            words->end = words->offset + (size_t)(at - text->data);
            words->size += (size_t)(at - first);
            words->base = LETTER_PLAIN;
        }
        if (at == stop || *at >= 0x80)
            break;
        if (!end_word(words, error))
            return false;
        while (at < end && *at < 0x80 && !words->ascii[*at])
            at++;
    }
    words->offset += (size_t)(at - text->data);
    *text = slice_of(at, (size_t)(end - at));
    return true;
}

bool words_write(Words *words, Slice text, GError **error)
{
    while (text.size) {
        if (*text.data < 0x80 && !words->partial_size && words->base != LETTER_ALONE &&
            !take_ascii(words, &text, error))
            return false;
        if (text.size && !take_byte(words, &text, error))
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

bool words_split(Slice text, WordsMode mode, WordFunc *each, void *context, GError **error)
{
    g_autoptr(Words) words = words_new(mode, each, context);
    return words_write(words, text, error) && words_finish(words, error);
}
