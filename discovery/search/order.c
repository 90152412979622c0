#include "discovery/search/order.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/name.h"
#include "base/order.h"
#include "base/timestamp.h"
#include "discovery/query/relevance.h"
#include "discovery/search/columns.h"
#include "discovery/search/values.h"

enum { KEYS_MOST = 8 };

typedef struct {
    const Field *field; /* NULL for relevance */
    bool descending;
    /* By slot. One of them is used. */
    int64_t *numbers;
    const char **texts;
} Key;

typedef struct {
    Scope *scope;
    const Roster *roster; /* NULL unless families stay together */
    Key keys[KEYS_MOST];
    size_t count;
    float *scores, *best; /* by slot: of an item, and of the best in a head's family */
    GStringChunk *texts;
    Value value;
} Sorting;

static void sorting_clear(Sorting *sorting)
{
    for (size_t i = 0; i < sorting->count; i++) {
        g_free(sorting->keys[i].numbers);
        g_free(sorting->keys[i].texts);
    }
    g_free(sorting->scores);
    g_free(sorting->best);
    g_string_chunk_free(sorting->texts);
    value_clear(&sorting->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sorting, sorting_clear)

static bool parse_key(const Scope *scope, const char *text, Key *key, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ": ", 2);
    const char *name = parts[0] ? parts[0] + (*parts[0] == '-') : "";
    const char *way = parts[0] && parts[1] ? g_strstrip(parts[1]) : NULL;
    bool relevance = g_ascii_strcasecmp(name, "relevance") == 0;
    if (way && g_ascii_strcasecmp(way, "asc") != 0 && g_ascii_strcasecmp(way, "desc") != 0)
        return fail(error, FAULT_REFUSED, "cannot sort by '%s'; write %s, %s:asc or %s:desc", text,
                    name, name, name);
    key->descending = way ? g_ascii_tolower(*way) == 'd' : relevance || *text == '-';
    key->field = relevance ? NULL : value_field(scope, name, error);
    return relevance || key->field;
}

static bool parse_keys(Sorting *sorting, const char *keys, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(keys ? keys : "relevance", ",", -1);
    if (g_strv_length(parts) > KEYS_MOST)
        return fail(error, FAULT_REFUSED, "cannot sort by more than %d fields", KEYS_MOST);
    for (char **part = parts; *part; part++)
        if (!parse_key(sorting->scope, g_strstrip(*part), &sorting->keys[sorting->count++], error))
            return false;
    return true;
}

/* So that M1-9 comes before M1-10, and "memo 9" before "memo 10". */
static char *collation_key(const char *text)
{
    g_autofree char *folded = name_folded(text);
    g_autofree char *apart = g_utf8_normalize(folded, -1, G_NORMALIZE_NFD);
    GString *key = g_string_new(NULL);
    for (const char *at = apart; *at;) {
        size_t digits = strspn(at, "0123456789");
        if (digits)
            g_string_append_printf(key, "%02zu", MIN(digits, 99));
        const char *next = digits ? at + digits : g_utf8_next_char(at);
        if (!g_unichar_ismark(g_utf8_get_char(at)))
            g_string_append_len(key, at, next - at);
        at = next;
    }
    return g_string_free(key, false);
}

static bool is_in_columns(const Key *key)
{
    return key->numbers && field_column(key->field) != TILE_COLUMNS;
}

static bool read_keys(void *context, const Hit *hit, GError **error)
{
    Sorting *sorting = context;
    for (Key *key = sorting->keys; key < sorting->keys + sorting->count; key++) {
        if (!key->field || is_in_columns(key))
            continue;
        if (!value_read(sorting->scope, key->field, hit, &sorting->value, error))
            return false;
        if (key->numbers)
            key->numbers[hit->item->slot] = sorting->value.number;
        if (key->texts && sorting->value.texts->len) {
            g_autofree char *text = collation_key(sorting->value.texts->pdata[0]);
            key->texts[hit->item->slot] = g_string_chunk_insert(sorting->texts, text);
        }
    }
    return interrupt_check(error);
}

static bool score(Sorting *sorting, const Result *result, GError **error)
{
    sorting->scores = relevance_of(searcher_sweep(result->scope->searcher), result->query,
                                   result->hits, result->scope->items, error);
    if (!sorting->scores)
        return catalog_advise_rebuild(error);
    if (!sorting->roster)
        return true;
    sorting->best = g_new0(float, result->hits->bound);
    itemset_for_each (slot, result->hits) {
        float *best = &sorting->best[sorting->roster->items[slot].head];
        *best = MAX(*best, sorting->scores[slot]);
    }
    return true;
}

static bool prepare(Sorting *sorting, const Result *result, GError **error)
{
    Searcher *searcher = result->scope->searcher;
    g_autoptr(ItemSet) keyed = sorting->roster ? roster_heads(sorting->roster, result->items)
                                               : itemset_copy(result->items);
    bool by_rows = false;
    for (Key *key = sorting->keys; key < sorting->keys + sorting->count; key++) {
        if (key->field && field_is_numeric(key->field))
            key->numbers = g_new(int64_t, keyed->bound + 1);
        else if (key->field)
            key->texts = g_new0(const char *, keyed->bound + 1);
        else if (!sorting->scores && !score(sorting, result, error))
            return false;
        if (!is_in_columns(key))
            by_rows |= key->field != NULL;
        else if (!columns_read(searcher, field_column(key->field), keyed, key->numbers, error))
            return false;
    }
    return !by_rows || searcher_each(searcher, keyed, read_keys, sorting, error);
}

static int compare_by(const Sorting *sorting, const Key *key, uint32_t a, uint32_t b)
{
    int way = key->descending ? -1 : 1;
    if (!key->field) {
        const float *scores = sorting->best ? sorting->best : sorting->scores;
        return way * COMPARE(scores[a], scores[b]);
    }
    bool lacks_a = key->texts ? !key->texts[a] : key->numbers[a] == TIMESTAMP_UNKNOWN;
    bool lacks_b = key->texts ? !key->texts[b] : key->numbers[b] == TIMESTAMP_UNKNOWN;
    if (lacks_a || lacks_b)
        return lacks_a - lacks_b;
    int order = key->texts ? strcmp(key->texts[a], key->texts[b])
                           : COMPARE(key->numbers[a], key->numbers[b]);
    return way * order;
}

static int compare(const void *first, const void *second, void *context)
{
    const Sorting *sorting = context;
    uint32_t a = ((const Ranked *)first)->slot, b = ((const Ranked *)second)->slot;
    if (sorting->roster) {
        const RosterItem *items = sorting->roster->items;
        if (items[a].head == items[b].head) {
            int by_headship = COMPARE(b == items[b].head, a == items[a].head);
            return by_headship ? by_headship : roster_compare(sorting->roster, a, b);
        }
        a = items[a].head;
        b = items[b].head;
    }
    int order = 0;
    for (size_t i = 0; !order && i < sorting->count; i++)
        order = compare_by(sorting, &sorting->keys[i], a, b);
    return order ? order : COMPARE(a, b);
}

static void keep_first(GArray *ranked, Sorting *sorting, uint64_t most)
{
    g_array_sort_with_data(ranked, compare, sorting);
    g_array_set_size(ranked, (unsigned)MIN(ranked->len, most));
}

GArray *result_order(const Result *result, const char *keys, uint64_t most, GError **error)
{
    g_auto(Sorting) sorting = {result->scope, .texts = g_string_chunk_new(4096)};
    if (result->scope->inquiry->families)
        sorting.roster = searcher_roster(result->scope->searcher, NULL);
    if (!parse_keys(&sorting, keys, error) || (most && !prepare(&sorting, result, error)))
        return NULL;
    /* Whenever twice the wanted number have gathered, the last that is kept bars the rest. */
    GArray *ranked = g_array_new(false, false, sizeof(Ranked));
    Ranked bar = {SLOT_NONE, 0};
    bool best_first =
        !sorting.roster && sorting.count && !sorting.keys[0].field && sorting.keys[0].descending;
    itemset_for_each (slot, result->items) {
        Ranked next = {slot, sorting.scores ? sorting.scores[slot] : 0};
        if (best_first && next.score < bar.score)
            continue;
        if (most == 0 || (bar.slot != SLOT_NONE && compare(&next, &bar, &sorting) > 0))
            continue;
        g_array_append_val(ranked, next);
        if (ranked->len / 2 >= most) {
            keep_first(ranked, &sorting, most);
            bar = g_array_index(ranked, Ranked, most - 1);
        }
    }
    keep_first(ranked, &sorting, most);
    return ranked;
}
