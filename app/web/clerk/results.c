/* All that a page of results shows, from one search. */
#include "app/cli/inquiry_options.h"
#include "app/cli/output/listing.h"
#include "app/cli/visitor.h"
#include "app/web/clerk/clerk.h"
#include "discovery/review/folding.h"
#include "discovery/search/breakdown.h"
#include "discovery/search/explanation.h"
#include "discovery/search/order.h"

enum { ROWS_USUAL = 20, ROWS_MOST = 200, QUEUE_MOST = 1000, VERSIONS_SHOWN = 20 };

typedef struct {
    InquiryOptions asked;
    Listing listing;
    char *sort, *limit, *offset, *times;
    gboolean unfolded;
    uint64_t first, most;
} Request;

static void request_clear(Request *request)
{
    listing_clear(&request->listing);
    inquiry_options_clear(&request->asked);
    g_free(request->sort);
    g_free(request->limit);
    g_free(request->offset);
    g_free(request->times);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse(Invocation *invocation, Request *request, GError **error)
{
    const GOptionEntry options[] = {
        OPTIONS_INQUIRY(&request->asked),
        OPTION_TEXT("sort", &request->sort, NULL, NULL),
        OPTION_TEXT("limit", &request->limit, NULL, NULL),
        OPTION_TEXT("offset", &request->offset, NULL, NULL),
        OPTION_TEXT("times", &request->times, NULL, NULL),
        OPTION_FLAG("unfolded", &request->unfolded, NULL),
        {0},
    };
    request->most = ROWS_USUAL;
    return invocation_parse(invocation, options, 0, 1, error) &&
           (invocation->count || request->asked.saved ||
            fail(error, FAULT_REFUSED, "give a query or a saved search")) &&
           option_number("limit", request->limit, 0, &request->most, error) &&
           option_number("offset", request->offset, 0, &request->first, error) &&
           (request->most <= ROWS_MOST ||
            fail(error, FAULT_REFUSED, "a page has %d results at most", ROWS_MOST));
}

static bool add_version(void *versions, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_array_append_new(versions,
                          json_pack("{ss so so so}", "id", id_text(hit->id).text, "version",
                                    json_of_count(hit->record->version), "label",
                                    json_of_bytes(record_property(hit->record, PROPERTY_LABEL)),
                                    "modified", json_of_time(hit->record->modified)));
    return true;
}

/* `versions` may be NULL. */
static bool add_row(Listing *listing, uint32_t slot, const GArray *versions, GError **error)
{
    g_autoptr(Json) earlier = json_array();
    for (unsigned i = 1; versions && i < MIN(versions->len, VERSIONS_SHOWN + 1); i++)
        if (!searcher_visit(listing->scope->searcher, g_array_index(versions, uint32_t, i),
                            add_version, earlier, error))
            return false;
    g_autoptr(Json) own = json_pack("{sO so}", "earlier", earlier, "versions",
                                    json_of_count(versions ? versions->len : 1));
    listing->own_columns = own;
    bool added = listing_add(listing, slot, 0, error);
    listing->own_columns = NULL;
    return added;
}

typedef struct {
    Json *ids;
    GHashTable *places; /* in `ids`, by slot */
} Queue;

static bool name_queued(void *context, Tile *tile, GError **error)
{
    const Queue *queue = context;
    const Strip *epochs = tile_strip(tile, TILE_EPOCH, error);
    const Strip *records = epochs ? tile_strip(tile, TILE_RECORD, error) : NULL;
    const Strip *numbers = records ? tile_strip(tile, TILE_NUMBER, error) : NULL;
    if (!numbers)
        return catalog_advise_rebuild(error);
    itemset_for_each (row, tile->rows) {
        Id id = {(uint64_t)epochs->values[row], (uint64_t)records->values[row],
                 (uint64_t)numbers->values[row]};
        void *place = g_hash_table_lookup(queue->places, GUINT_TO_POINTER(tile->first_slot + row));
        json_array_set_new(queue->ids, GPOINTER_TO_SIZE(place), json_string(id_text(id).text));
    }
    return true;
}

/* A document stands where its best version ranks, and shows its newest. */
static bool put_rows(Json *page, Request *request, const Result *result, GError **error)
{
    Searcher *searcher = result->scope->searcher;
    g_autoptr(ItemSet) shown = itemset_new(result->items->bound);
    g_autoptr(Folding) folding =
        folding_find(searcher, request->unfolded ? shown : result->items, error);
    uint64_t end = request->first + QUEUE_MOST;
    g_autoptr(GArray) ranked =
        folding ? result_order(result, request->sort, end + folding_count(folding), error) : NULL;
    if (!ranked)
        return false;
    g_autoptr(ItemSet) queued = itemset_new(shown->bound);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Queue queue = {json_array(), places};
    json_put(page, "queue", queue.ids);
    json_put(page, "total", json_of_count(itemset_count(result->items) - folding_count(folding)));
    for (uint64_t i = 0, place = 0; i < ranked->len && place < end; i++) {
        uint32_t slot = g_array_index(ranked, Ranked, i).slot;
        const GArray *versions = folding_versions(folding, slot);
        slot = versions ? g_array_index(versions, uint32_t, 0) : slot;
        if (itemset_has(shown, slot))
            continue;
        itemset_add(shown, slot);
        if (place++ < request->first)
            continue;
        itemset_add(queued, slot);
        g_hash_table_insert(places, GUINT_TO_POINTER(slot),
                            GSIZE_TO_POINTER(json_array_size(queue.ids)));
        json_array_append_new(queue.ids, json_null());
        if (place <= request->first + request->most &&
            !add_row(&request->listing, slot, versions, error))
            return false;
    }
    return index_each_tile(searcher_index(searcher), queued, name_queued, &queue, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {0};
    InquiryOptions *asked = &request.asked;
    if (!parse(invocation, &request, error) ||
        !inquiry_open(asked, invocation, invocation->operands, error))
        return false;
    g_autoptr(Result) result = result_find(asked->searcher, &asked->inquiry, error);
    g_autoptr(Json) facets = result ? breakdown_facets(result, error) : NULL;
    if (!facets || !explain_if_no_hits(result, error))
        return false;
    visitor_note_hits(itemset_count(result->hits));

    g_autofree char *reading = query_reading(result->query);
    g_autoptr(Json) page = tally_json(result);
    json_put(page, "query", json_of_bytes(asked->inquiry.query));
    json_put(page, "reading", json_of_bytes(reading));
    json_put(page, "facets", g_steal_pointer(&facets));
    json_put(page, "rows", request.listing.rows = json_array());
    bool tags = !searcher_confinement(asked->searcher)->without_casework;
    request.listing.fields = g_strdup(tags ? "subject,from,tag" : "subject,from");
    Json *times = breakdown_times(result, request.times, error);
    if (!times)
        return false;
    json_put(page, "times", times);
    if (!listing_begin(&request.listing, invocation, result->scope, result->query, result->hits,
                       error) ||
        !put_rows(page, &request, result, error))
        return false;
    print_json(page);
    return check_searched_all(asked->searcher, error) && listing_end(&request.listing, error);
}

const Command command_results = {"results", "", "", run};
