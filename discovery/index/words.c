#include "discovery/index/words.h"

#include "base/fault.h"
#include "discovery/index/letters.h"
#include "discovery/index/markers.h"
#include "discovery/index/site_words.h"

#include <utf8proc.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CHARACTER_MOST = 4, MARKS_SORTED = 30, STRETCH = 64, HEBREW_SIZE = 2, THAI_SIZE = 3 };

typedef uint8_t Bytes __attribute__((vector_size(16)));

struct Words {
    WordFunc *each;
    void *context;
    WordsMode mode;
    Joiner *joiner; /* NULL without site words */
    Marking marking;

    uint64_t offset; /* of the next character */
    uint8_t partial[CHARACTER_MOST];
    size_t partial_size;
    char recent[WORD_BEFORE];

    uint32_t finished; /* words */
    LetterKind base;   /* of the open word's last letter; LETTER_SEPARATOR with none open */
    uint64_t start, end;
    char before[WORD_BEFORE];
    struct {
        gunichar waiting;    /* one has come after a Hebrew letter, and nothing yet after it */
        uint64_t start, end; /* of the last */
        size_t at;           /* where in the text the last double one was dropped, or 0 */
    } quote;
    size_t size;
    uint8_t text[WORD_MOST + 2 * CHARACTER_MOST];
};

static inline bool deliver(void *context, const Word *word, GError **error)
{
    Words *words = context;
    return words->each(words->context, word, error) &&
           (words->mode != WORDS_WITH_MARKERS || marking_take(&words->marking, word, error));
}

Words *words_new(WordsMode mode, const SiteWords *site, WordFunc *each, void *context)
{
    /* A dictionary makes one for each entry, and clearing all of its text would take longest. */
    Words *words = memset(g_new(Words, 1), 0, offsetof(Words, text) + WORD_READABLE);
    words->each = each;
    words->context = context;
    words->mode = mode;
    words->joiner = site ? joiner_new(site, deliver, words) : NULL;
    words->marking = (Marking){each, .context = context};
    return words;
}

static bool give(Words *words, Slice text, GError **error)
{
    if (words->finished == UINT32_MAX)
        return fail(error, FAULT_REFUSED, "a text has more than %u words", UINT32_MAX);
    Word word = {text, words->finished + 1, words->start, .end = words->end};
    memcpy(word.before, words->before, WORD_BEFORE);
    return words->joiner ? joiner_take_word(words->joiner, &word, error)
                         : deliver(words, &word, error);
}

/* Whether a double quote in a Hebrew word opens a quotation after prefixes, and is no acronym's. */
static bool quote_divides(const Words *words)
{
    for (size_t at = 0; at < words->quote.at; at += HEBREW_SIZE)
        if (!memmem("בהוכלמש", 7 * HEBREW_SIZE, words->text + at, HEBREW_SIZE))
            return false;
    return words->size > words->quote.at + HEBREW_SIZE;
}

static bool give_prefixes(Words *words, GError **error)
{
    uint64_t end = words->end;
    words->end = words->quote.start;
    if (!give(words, slice_of(words->text, words->quote.at), error))
        return false;
    words->finished++;
    words->start = words->quote.end;
    words->end = end;
    words->size -= words->quote.at;
    memmove(words->text, words->text + words->quote.at, words->size);
    return true;
}

static bool end_word(Words *words, GError **error)
{
    if (words->base == LETTER_SEPARATOR)
        return true;
    if (words->quote.at && quote_divides(words) && !give_prefixes(words, error))
        return false;
    words->quote.at = words->quote.waiting = 0;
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
    words->quote.at = 0;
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

static bool compose(Words *words, gunichar code)
{
    size_t last = character_start(words, words->size - 1);
    gunichar whole = 0;
    if (!letters_compose(code_at(words, last), code, &whole))
        return false;
    words->size = last + (size_t)utf8proc_encode_char((int32_t)whole, words->text + last);
    return true;
}

static bool separate(Words *words, gunichar code, uint64_t start, uint64_t end, GError **error)
{
    return end_word(words, error) &&
           (!words->joiner || joiner_take_separator(words->joiner, code, start, end, error));
}

/* Between Hebrew letters a quote stands for a geresh or gershayim, and is dropped. */
static bool settle_quote(Words *words, Letter next, GError **error)
{
    gunichar quote = words->quote.waiting;
    words->quote.waiting = 0;
    if (next.kind != LETTER_HEBREW && next.kind != LETTER_WILD)
        return separate(words, quote, words->quote.start, words->quote.end, error);
    words->quote.at = quote == '"' ? words->size : 0;
    return true;
}

static bool take_separator(Words *words, gunichar code, size_t width, GError **error)
{
    if (words->base != LETTER_HEBREW || (code != '"' && code != '\''))
        return separate(words, code, words->offset, words->offset + width, error);
    words->quote.waiting = code;
    if (!words->quote.at) {
        words->quote.start = words->offset;
        words->quote.end = words->offset + width;
    }
    return true;
}

static bool keeps_to_itself(LetterKind kind)
{
    return kind == LETTER_ARABIC || kind == LETTER_HEBREW;
}

static bool shares_word(LetterKind base, LetterKind next)
{
    if (base == LETTER_ALONE || next == LETTER_ALONE)
        return false;
    return base == next || base == LETTER_WILD || next == LETTER_WILD ||
           !(keeps_to_itself(base) || keeps_to_itself(next));
}

/* An accent on a space or a symbol must not hide the word that follows. */
static bool is_stray_mark(gunichar code)
{
    GUnicodeScript script = g_unichar_get_script(code);
    return script == G_UNICODE_SCRIPT_INHERITED || script == G_UNICODE_SCRIPT_ARABIC ||
           script == G_UNICODE_SCRIPT_HEBREW;
}

static void put_in_order(Words *words, Letter *letter)
{
    gunichar open = code_at(words, 0);
    if (words->size == THAI_SIZE && letters_are_swapped(open, letter->code)) {
        utf8proc_encode_char((int32_t)letter->code, words->text);
        letter->code = open;
    }
}

static bool take_letter(Words *words, Letter letter, size_t width, GError **error)
{
    if (words->quote.waiting && !settle_quote(words, letter, error))
        return false;
    if (letter.kind == LETTER_SEPARATOR)
        return take_separator(words, letter.code, width, error);
    if (words->base == LETTER_ALONE)
        put_in_order(words, &letter);
    bool absorbed = words->base == LETTER_ALONE && compose(words, letter.code);
    if (letter.kind == LETTER_MARK) {
        if (words->base == LETTER_SEPARATOR && is_stray_mark(letter.code))
            return true;
        absorbed |= words->base == LETTER_PLAIN || keeps_to_itself(words->base) ||
                    (words->base == LETTER_WILD && is_stray_mark(letter.code));
    } else if (!absorbed && !shares_word(words->base, letter.kind) && !end_word(words, error)) {
        return false;
    }
    if (words->base == LETTER_SEPARATOR) {
        words->start = words->offset;
        memcpy(words->before, words->recent, WORD_BEFORE);
        words->base = LETTER_MARKED;
    }
    if (!absorbed && !append(words, letter, error))
        return false;
    if (letter.kind != LETTER_MARK)
        words->base = letter.kind;
    words->end = words->offset + width;
    return true;
}

static Letter ascii_letter(const Words *words, char c)
{
    bool wild = words->mode == WORDS_WITH_WILDCARDS;
    Letter letter = {(gunichar)g_ascii_tolower(c), LETTER_SEPARATOR};
    if (g_ascii_isalnum(c) || c == '_' || (wild && c == '='))
        letter.kind = LETTER_PLAIN;
    else if (wild && (c == '*' || c == '?'))
        letter.kind = LETTER_WILD;
    return letter;
}

static void recall(Words *words, Letter letter)
{
    gunichar stand_in = letter.kind == LETTER_SEPARATOR ? '#' : 'x';
    memmove(words->recent, words->recent + 1, WORD_BEFORE - 1);
    words->recent[WORD_BEFORE - 1] = (char)(letter.code < 0x80 ? letter.code : stand_in);
}

static bool take_character(Words *words, const uint8_t *bytes, size_t size, GError **error)
{
    int32_t code = 0;
    Letter letters[LETTERS_MOST];
    size_t count = 1;
    if (*bytes < 0x80)
        letters[0] = ascii_letter(words, (char)*bytes);
    else if (size > 1 && utf8proc_iterate(bytes, (utf8proc_ssize_t)size, &code) > 0)
        count = letters_fold((gunichar)code, letters);
    else
        letters[0] = (Letter){0, LETTER_SEPARATOR};
    for (size_t i = 0; i < count; i++) {
        if (!take_letter(words, letters[i], size, error))
            return false;
        recall(words, letters[i]);
    }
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
#ifdef __SSE2__
    return (uint16_t)_mm_movemask_epi8((__m128i)bytes);
#else
    uint64_t halves[2], bits = 0;
    memcpy(halves, &bytes, sizeof halves);
    for (int i = 0; i < 2; i++)
        bits |= (GUINT64_FROM_LE(halves[i]) & 0x8080808080808080) * 0x2040810204081 >> 56 << 8 * i;
    return bits;
#endif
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

/* For the part of a word at either end of a stretch. */
static void take_part(Words *words, const Word *part)
{
    if (words->base == LETTER_SEPARATOR) {
        words->start = part->start;
        memcpy(words->before, part->before, WORD_BEFORE);
    }
    words->end = part->end;
    memcpy(words->text + words->size, part->text.data, part->text.size);
    words->size += part->text.size;
    words->base = LETTER_PLAIN;
}

/* `joiner` is the words' own, and a parameter so that the loop is compiled apart for NULL. */
G_ALWAYS_INLINE static inline bool take_stretch(Words *words, Joiner *joiner, Slice folded,
                                                uint64_t letters, GError **error)
{
    uint64_t firsts = letters & ~(letters << 1), lasts = letters & ~(letters >> 1);
    size_t end = 0;
    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        size_t start = (unsigned)__builtin_ctzll(firsts);
        if (joiner && !joiner_take_ascii(joiner, slice_of(folded.data + end, start - end),
                                         words->offset + end, error))
            return false;
        end = (unsigned)__builtin_ctzll(lasts) + 1;
        Word word = {slice_of(folded.data + start, end - start), words->finished + 1,
                     words->offset + start, .end = words->offset + end};
        memcpy(word.before, word.text.data - WORD_BEFORE, WORD_BEFORE);
        if (words->base != LETTER_SEPARATOR || end == folded.size) {
            take_part(words, &word);
            if (end < folded.size && !end_word(words, error))
                return false;
            continue;
        }
        words->finished++;
        if (!(joiner ? joiner_take_word(joiner, &word, error) : deliver(words, &word, error)))
            return false;
    }
    return !joiner ||
           joiner_take_ascii(joiner, slice_from(folded, end), words->offset + end, error);
}

/*
 * Takes the ASCII at the start of `text`, up to STRETCH bytes. Nearly all text goes this way. Words
 * are found from a bit mask, because a branch for each byte would be mispredicted twice a word.
 */
static bool take_ascii(Words *words, Slice *text, GError **error)
{
    uint8_t padded[STRETCH], room[WORD_READABLE + STRETCH + WORD_READABLE];
    uint8_t *folded = room + WORD_READABLE;
    memcpy(folded - WORD_BEFORE, words->recent, WORD_BEFORE);
    memset(folded + STRETCH, 0, WORD_READABLE);
    if (text->size < STRETCH)
        memcpy(memset(padded, 0xff, STRETCH), text->data, text->size);
    uint64_t letters = 0;
    size_t size = fold_stretch(text->size < STRETCH ? padded : text->data, folded, &letters);
    letters &= UINT64_MAX >> (STRETCH - size);
    if (!(letters & 1) && !end_word(words, error))
        return false;
    Slice stretch = slice_of(folded, size);
    if (!(words->joiner ? take_stretch(words, words->joiner, stretch, letters, error)
                        : take_stretch(words, NULL, stretch, letters, error)))
        return false;
    memcpy(words->recent, folded + size - WORD_BEFORE, WORD_BEFORE);
    words->offset += size;
    *text = slice_from(*text, size);
    return true;
}

bool words_write(Words *words, Slice text, GError **error)
{
    while (text.size) {
        bool plain = *text.data < 0x80 && !words->partial_size && words->base <= LETTER_MARKED &&
                     words->size + STRETCH <= WORD_MOST && words->mode != WORDS_WITH_WILDCARDS &&
                     words->finished < UINT32_MAX - STRETCH;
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
    bool given = (!words->quote.waiting || settle_quote(words, (Letter){0}, error)) &&
                 end_word(words, error) &&
                 (!words->joiner || joiner_finish(words->joiner, error)) &&
                 marking_finish(&words->marking, error);
    memset(words->recent, 0, WORD_BEFORE);
    words->offset = words->partial_size = words->finished = 0;
    return given;
}

void words_free(Words *words)
{
    g_clear_pointer(&words->joiner, joiner_free);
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
