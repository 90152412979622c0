#include "discovery/index/site_words.h"

#include "base/fault.h"
#include "discovery/index/letters.h"
#include "discovery/index/postings.h"

struct SiteWords {
    GPtrArray *entries; /* folded, in byte order */
    size_t longest;
    /* By first byte, a bit for each size that an entry's first word or separator has. */
    uint64_t heads[256];
};

static uint64_t size_bit(size_t size)
{
    return UINT64_C(1) << MIN(size, 63);
}

typedef struct {
    const char *entry;
    GString *folded;
    size_t done;      /* bytes of the entry */
    size_t head_size; /* of its first word or separator */
    bool has_word, has_separator;
} Folding;

static void fold_unit(Folding *folding, Slice unit)
{
    folding->head_size = folding->folded->len ? folding->head_size : unit.size;
    buffer_append(folding->folded, unit);
}

static void fold_separators(Folding *folding, size_t end)
{
    for (const char *at = folding->entry + folding->done; at < folding->entry + end;
         at = g_utf8_next_char(at)) {
        Letter letters[LETTERS_MOST];
        char bytes[8];
        if (letters_fold(g_utf8_get_char(at), letters) && letters[0].kind == LETTER_SEPARATOR) {
            fold_unit(folding, slice_of(bytes, (size_t)g_unichar_to_utf8(letters[0].code, bytes)));
            folding->has_separator = true;
        }
    }
}

static bool fold_word(void *context, const Word *word, G_GNUC_UNUSED GError **error)
{
    Folding *folding = context;
    fold_separators(folding, word->start);
    fold_unit(folding, word->text);
    folding->done = word->end;
    folding->has_word = true;
    return true;
}

static char *fold_entry(const char *entry, size_t *head_size, GError **error)
{
    g_autoptr(GString) folded = g_string_new(NULL);
    Folding folding = {entry, .folded = folded};
    if (g_utf8_validate(entry, -1, NULL)) {
        words_split(slice_of_text(entry), WORDS_PLAIN, NULL, fold_word, &folding, NULL);
        fold_separators(&folding, strlen(entry));
    }
    *head_size = folding.head_size;
    if (!folding.has_word)
        fault_set(error, FAULT_REFUSED, "'%.60s' has no letter or digit; remove it", entry);
    else if (strchr(folded->str, ' '))
        fault_set(error, FAULT_REFUSED,
                  "'%.60s' has a space, so it is not one word; give each word a line of its own",
                  entry);
    else if (folded->len > SITE_WORD_MOST)
        fault_set(error, FAULT_REFUSED, "'%.60s' is over %d bytes long; remove it", entry,
                  SITE_WORD_MOST);
    else
        return g_strdup(folding.has_separator ? folded->str : "");
    return NULL;
}

char *site_word_fold(const char *entry, GError **error)
{
    return fold_entry(entry, &(size_t){0}, error);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

SiteWords *site_words_new(const char *text, GError **error)
{
    g_autoptr(SiteWords) site = g_new0(SiteWords, 1);
    site->entries = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        size_t head_size = 0;
        g_autofree char *entry = **line ? fold_entry(*line, &head_size, error) : g_strdup("");
        if (!entry)
            return NULL;
        if (!*entry)
            continue;
        site->heads[(uint8_t)*entry] |= size_bit(head_size);
        site->longest = MAX(site->longest, strlen(entry));
        g_ptr_array_add(site->entries, g_steal_pointer(&entry));
    }
    g_ptr_array_sort(site->entries, compare_entries);
    /* A query may have a star before a word. */
    site->heads['*'] = UINT64_MAX;
    return g_steal_pointer(&site);
}

void site_words_free(SiteWords *site)
{
    g_ptr_array_unref(site->entries);
    g_free(site);
}

/* The first entry that starts with `start`, which is the shortest; or the empty slice. */
static Slice first_starting_with(const SiteWords *site, Slice start)
{
    unsigned low = 0;
    for (unsigned high = site->entries->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (key_compare(slice_of_text(site->entries->pdata[middle]), start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    Slice entry = slice_of_text(low < site->entries->len ? site->entries->pdata[low] : NULL);
    return slice_equal(slice_first(entry, start.size), start) ? entry : (Slice){0};
}

bool site_words_have_start(const SiteWords *site, Slice start)
{
    return first_starting_with(site, start).size > 0;
}

/* A word or a separator that waits, since a site word may start at it or before it. */
typedef struct {
    Word word; /* of its text, only the size is kept */
    bool is_word;
    bool may_start;
} Unit;

/* How far past the longest entry it looks, for the stars that a query may have around one. */
enum { SLACK = 8, HELD_MOST = SITE_WORD_MOST + SLACK };

struct Joiner {
    const SiteWords *site;
    WordFunc *each;
    void *context;
    uint32_t swallowed; /* positions */
    bool after_word;    /* the last unit was a word of ASCII, so a dot here is a domain's */
    size_t count, size;
    uint8_t text[2 * HELD_MOST + WORD_READABLE];
    Unit units[HELD_MOST + 1];
};

Joiner *joiner_new(const SiteWords *site, WordFunc *each, void *context)
{
    Joiner *joiner = memset(g_new(Joiner, 1), 0, offsetof(Joiner, text) + WORD_READABLE);
    joiner->site = site;
    joiner->each = each;
    joiner->context = context;
    return joiner;
}

static bool pass_on(Joiner *joiner, Word word, GError **error)
{
    word.position -= joiner->swallowed;
    return joiner->each(joiner->context, &word, error);
}

/* How many of the waiting units make the longest site word, or 1 if none starts there. */
static size_t longest_match(const Joiner *joiner)
{
    size_t best = 1, first = 0, end = 0;
    if (joiner->count == 1)
        return best;
    const Unit *units = joiner->units;
    while (units->is_word && first + 1 < units->word.text.size && joiner->text[first] == '*')
        first++;
    for (size_t i = 0; units->may_start && i < joiner->count; i++) {
        size_t last = end += units[i].word.text.size;
        while (units[i].is_word && last > first && joiner->text[last - 1] == '*')
            last--;
        Slice sought = slice_of(joiner->text + first, last - first);
        Slice entry = first_starting_with(joiner->site, sought);
        if (entry.size == 0)
            break;
        best = entry.size == sought.size ? i + 1 : best;
    }
    return best;
}

static bool settle_first(Joiner *joiner, GError **error)
{
    size_t count = longest_match(joiner), size = 0;
    Word whole = joiner->units->word;
    uint32_t words = 0;
    for (const Unit *unit = joiner->units; unit < joiner->units + count; unit++) {
        size += unit->word.text.size;
        whole.end = unit->word.end;
        if (unit->is_word && words++ == 0)
            whole.position = unit->word.position;
    }
    whole.text = slice_of(joiner->text, size);
    if (words && !pass_on(joiner, whole, error))
        return false;
    joiner->swallowed += words ? words - 1 : 0;
    joiner->count -= count;
    joiner->size -= size;
    memmove(joiner->units, joiner->units + count, joiner->count * sizeof(Unit));
    memmove(joiner->text, joiner->text + size, joiner->size);
    return true;
}

static bool settle_all(Joiner *joiner, GError **error)
{
    while (joiner->count)
        if (!settle_first(joiner, error))
            return false;
    return true;
}

static bool hold(Joiner *joiner, Unit unit, GError **error)
{
    Slice text = unit.word.text;
    size_t most = joiner->site->longest + SLACK;
    if (text.size > most)
        return settle_all(joiner, error) && pass_on(joiner, unit.word, error);
    memcpy(joiner->text + joiner->size, text.data, text.size);
    joiner->size += text.size;
    joiner->units[joiner->count++] = unit;
    while (joiner->count && (joiner->size > most || !joiner->units->may_start))
        if (!settle_first(joiner, error))
            return false;
    return true;
}

bool joiner_take_word(Joiner *joiner, const Word *word, GError **error)
{
    bool may_start = joiner->site->heads[*word->text.data] & size_bit(word->text.size);
    joiner->after_word = *word->text.data < 0x80;
    if (may_start || joiner->count)
        return hold(joiner, (Unit){*word, true, may_start}, error);
    return joiner->swallowed ? pass_on(joiner, *word, error)
                             : joiner->each(joiner->context, word, error);
}

bool joiner_take_separator(Joiner *joiner, gunichar code, uint64_t start, uint64_t end,
                           GError **error)
{
    bool after_word = joiner->after_word;
    joiner->after_word = false;
    if (code <= ' ')
        return settle_all(joiner, error);
    uint8_t bytes[8] = {(uint8_t)code};
    Slice text = slice_of(bytes, code < 0x80 ? 1 : (size_t)g_unichar_to_utf8(code, (char *)bytes));
    bool may_start = !after_word && joiner->site->heads[*bytes];
    return !(may_start || joiner->count) ||
           hold(joiner, (Unit){{text, .start = start, .end = end}, false, may_start}, error);
}

bool joiner_take_ascii(Joiner *joiner, Slice separators, uint64_t start, GError **error)
{
    for (size_t i = 0; i < separators.size; i++) {
        uint8_t c = separators.data[i];
        if (!joiner->count && !joiner->site->heads[c])
            joiner->after_word = false;
        else if (!joiner_take_separator(joiner, c, start + i, start + i + 1, error))
            return false;
    }
    return true;
}

bool joiner_finish(Joiner *joiner, GError **error)
{
    bool given = settle_all(joiner, error);
    joiner->count = joiner->size = joiner->swallowed = 0;
    joiner->after_word = false;
    return given;
}

void joiner_free(Joiner *joiner)
{
    g_free(joiner);
}
