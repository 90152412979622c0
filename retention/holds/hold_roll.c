#include "retention/holds/hold_roll.h"

#include "archive/catalog/documents.h"
#include "archive/delivery.h"
#include "base/interrupt.h"
#include "discovery/index/sift.h"
#include "discovery/search/scope.h"

enum { WORD_MOST = 32, WORDS_SOUGHT = 2 };

typedef struct {
    Searcher *searcher;
    const Roll *roll;
    NumberSet *placed; /* those that may lie in a folder */
} Calling;

/* A query that finds at least all that lies in the folder, by its last plain words; or NULL. */
static char *query_for(const char *folder)
{
    g_auto(GStrv) words = g_strsplit_set(folder, "/.- ", -1);
    g_autoptr(GString) query = g_string_new(NULL);
    for (unsigned i = g_strv_length(words), sought = 0; i-- && sought < WORDS_SOUGHT;) {
        size_t length = 0;
        while (g_ascii_isalnum(words[i][length]))
            length++;
        if (length && length <= WORD_MOST && !words[i][length])
            g_string_append_printf(query, "%spath:\"%s\"", sought++ ? " AND " : "", words[i]);
    }
    return query->len ? g_strdup(query->str) : NULL;
}

static bool find_placed(Calling *calling, const char *text, GError **error)
{
    Inquiry inquiry = {.syntax = "dtsearch"};
    g_autoptr(Scope) scope = scope_open(calling->searcher, &inquiry, error);
    g_autoptr(Query) query = scope ? scope_parse(scope, text, error) : NULL;
    const Index *index = searcher_index(calling->searcher);
    g_autoptr(ItemSet) hits = query ? scope_match(scope, query, index_current(index), error) : NULL;
    return hits && index_add_records(index, hits, calling->placed, error);
}

static bool call_tile(void *context, Tile *tile, GError **error)
{
    Calling *calling = context;
    const Roll *roll = calling->roll;
    const Strip *records = tile_strip(tile, TILE_RECORD, error);
    const Strip *sources = records ? tile_strip(tile, TILE_SOURCE, error) : NULL;
    const Strip *names = sources ? tile_strip(tile, TILE_CUSTODIAN, error) : NULL;
    if (!names)
        return false;
    Spread spread = tile_spread(tile, TILE_RECORD);
    bool alike = custodians_move_alike(searcher_custodians(calling->searcher), (uint64_t)spread.low,
                                       (uint64_t)spread.high);
    uint64_t last = 0;
    int64_t source = -1, name = -1;
    itemset_for_each (row, tile->rows) {
        uint64_t entry = (uint64_t)records->values[row];
        if (entry == last || !entry || numberset_has(calling->placed, entry))
            continue;
        last = entry;
        if (alike && sources->values[row] == source && names->values[row] == name) {
            roll->again(roll->context, entry);
            continue;
        }
        source = sources->values[row];
        name = names->values[row];
        Record record = {entry, .space = "", .source = source ? strip_text(sources, row) : "",
                         .custodian = strip_text(names, row)};
        if (!roll->each(roll->context, &record, error))
            return false;
    }
    return interrupt_check(error);
}

static bool call_placed(Calling *calling, GError **error)
{
    const Roll *roll = calling->roll;
    g_auto(Record) record = {0};
    for (uint64_t entry = 0; numberset_next(calling->placed, &entry); entry++)
        if (!catalog_record(searcher_catalog(calling->searcher), entry, &record, error) ||
            (record.entry && !roll->each(roll->context, &record, error)))
            return false;
    return true;
}

bool hold_roll_call(Searcher *searcher, const Roll *roll, bool *called, GError **error)
{
    g_autoptr(GPtrArray) spaces = catalog_spaces(searcher_catalog(searcher), error);
    if (!spaces)
        return false;
    bool possible = !searcher_shortfall(searcher) && !searcher_confinement(searcher)->items;
    for (unsigned i = 0; i < spaces->len; i++)
        possible &= !is_delivered(spaces->pdata[i]);

    g_autoptr(NumberSet) placed = numberset_new();
    Calling calling = {searcher, roll, placed};
    for (unsigned i = 0; possible && i < roll->folders->len; i++) {
        /* Site words may join a path's words in other ways. */
        g_autofree char *query =
            searcher_words_entry(searcher) ? NULL : query_for(roll->folders->pdata[i]);
        possible = query && find_placed(&calling, query, NULL);
    }
    const Index *index = searcher_index(searcher);
    *called = possible;
    return !possible || (index_each_tile(index, index_current(index), call_tile, &calling, error) &&
                         call_placed(&calling, error));
}
