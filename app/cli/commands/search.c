#include "app/cli/commands/search.h"

#include "app/cli/commands.h"
#include "app/cli/output/facet_output.h"
#include "app/cli/output/fault_place.h"
#include "app/cli/output/listing.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/search/explanation.h"
#include "discovery/search/order.h"

#include <inttypes.h>

enum { PAGE_SIZE = 20 };

typedef struct {
    InquiryOptions asked;
    Listing listing;
    gboolean count, summary, facets, outside;
    char *by, *sort, *limit, *offset, *page;
    uint64_t first, most; /* of the results that are shown */
} Request;

static void request_clear(Request *request)
{
    listing_clear(&request->listing);
    inquiry_options_clear(&request->asked);
    g_free(request->by);
    g_free(request->sort);
    g_free(request->limit);
    g_free(request->offset);
    g_free(request->page);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse_paging(Request *request, GError **error)
{
    uint64_t page = 1;
    request->most = request->page ? PAGE_SIZE : INT32_MAX;
    if (!option_number("limit", request->limit, 0, &request->most, error) ||
        !option_number("offset", request->offset, 0, &request->first, error) ||
        !option_number("page", request->page, 1, &page, error))
        return false;
    request->first += (page - 1) * request->most;
    return true;
}

static bool parse(Invocation *invocation, Request *request, GError **error)
{
    const GOptionEntry options[] = {
        OPTIONS_INQUIRY(&request->asked),
        OPTION_FLAG("count", &request->count, "Print only the number of results"),
        OPTION_FLAG("summary", &request->summary, "Print only the numbers that a search ends with"),
        OPTION_FLAG("facets", &request->facets,
                    "Count by custodian, source, type, language and year"),
        OPTION_TEXT("by", &request->by, "FIELDS", "Count by these fields, or year, month or day"),
        OPTION_TEXT("sort", &request->sort, "FIELDS", "As in date:desc,name; else by relevance"),
        OPTION_TEXT("limit", &request->limit, "N", "Show N results, and count all"),
        OPTION_TEXT("offset", &request->offset, "N", "Pass over the first N results"),
        OPTION_TEXT("page", &request->page, "N", "Show the Nth page, of 20 results or --limit"),
        OPTION_FLAG("outside", &request->outside,
                    "Then send the query to outside locations, and show their results"),
        OPTIONS_LISTING(&request->listing),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, UINT_MAX, error))
        return false;
    if (!invocation->count && !request->asked.saved)
        return invocation_refuse(invocation, error, "an argument is missing");
    if (request->count && (request->summary || request->facets || request->by))
        return invocation_refuse(invocation, error, "--count prints one number and nothing else");
    if (request->listing.csv && !request->facets && !request->by &&
        (request->count || request->summary))
        return invocation_refuse(invocation, error, "--csv is for results and facets");
    if (request->outside && (request->count || request->summary || request->facets || request->by ||
                             request->listing.csv || invocation->preview))
        return invocation_refuse(
            invocation, error,
            "outside results are not archived, so --outside goes with no count, "
            "facet or table, nor with --as-user");
    return parse_paging(request, error);
}

static bool list(Request *request, const Invocation *invocation, const Result *result,
                 GError **error)
{
    g_autoptr(GArray) ranked =
        result_order(result, request->sort, request->first + request->most, error);
    Listing *listing = &request->listing;
    if (!ranked ||
        !listing_begin(listing, invocation, result->scope, result->query, result->hits, error))
        return false;
    for (uint64_t i = request->first; i < ranked->len; i++) {
        const Ranked *next = &g_array_index(ranked, Ranked, i);
        if (!listing_add(listing, next->slot, next->score, error))
            return false;
    }
    uint64_t all = itemset_count(result->items);
    if (all && request->first >= ranked->len)
        notice("showing none of %s", count_text(all).text);
    else if (ranked->len - request->first < all)
        notice("showing %s to %s of %s", count_text(request->first + 1).text,
               count_text(ranked->len).text, count_text(all).text);
    return true;
}

static void print_numbers(Json *tally)
{
    const char *name = NULL;
    Json *number = NULL;
    json_object_foreach(tally, name, number) if (json_is_integer(number))
        print_line("%12s  %s", count_text((uint64_t)json_integer_value(number)).text, name);
}

static bool summarise(const Request *request, const Invocation *invocation, const Result *result,
                      GError **error)
{
    g_autofree char *names =
        g_strconcat(request->facets ? USUAL_FACETS : "", request->facets && request->by ? "," : "",
                    request->by, NULL);
    g_autoptr(GArray) facets =
        *names ? facets_count(result->scope, result->items, names, error) : NULL;
    if (*names && !facets)
        return false;
    g_autoptr(Json) tally = tally_json(result);
    if (facets)
        json_put(tally, "facets", facets_json(facets));
    if (invocation->json)
        print_json(tally);
    else if (facets)
        (request->listing.csv ? print_facets_as_csv : print_facets)(facets);
    else
        print_numbers(tally);
    return true;
}

static bool show(Request *request, const Invocation *invocation, const Result *result,
                 GError **error)
{
    if (request->summary || request->facets || request->by)
        return summarise(request, invocation, result, error);
    if (!request->count)
        return list(request, invocation, result, error);
    print_line("%" PRIu64, itemset_count(result->items));
    return true;
}

bool search_run(Invocation *invocation, OutsideFunc *outside, GError **error)
{
    g_auto(Request) request = {0};
    InquiryOptions *asked = &request.asked;
    if (!parse(invocation, &request, error))
        return false;
    bool goes_outside = request.outside;
    if (goes_outside && !outside)
        return invocation->hand_over(invocation, error);
    if (!inquiry_open(asked, invocation, invocation->operands, error))
        return false;
    g_autoptr(Result) result = result_find(asked->searcher, &asked->inquiry, error);
    if (!result)
        return show_fault_place(asked);
    if (!show(&request, invocation, result, error) ||
        (!request.count && !invocation->json && !explain_if_no_hits(result, error)))
        return false;
    print_warnings(result->scope);
    print_tally(result);
    return check_searched_all(asked->searcher, error) && listing_end(&request.listing, error) &&
           (!goes_outside || outside(invocation, asked, error));
}

static bool run(Invocation *invocation, GError **error)
{
    return search_run(invocation, NULL, error);
}

const Command command_search = {
    "search", "QUERY",
    "Find items in every version of every document\n\n"
    "Words side by side are a phrase. Operators: AND, OR, NOT, W/5, PRE/5, NOT W/5.\n"
    "Wildcards: * ? =. Fields: name:, custodian:, from:, date:2019..2020, size>1MB and more.\n"
    "Forms of a word: apply~ (stem), ba%nana (fuzzy), #smith (sound), fast& (synonyms).\n"
    "'muniment explain' shows how a query is read, and 'muniment fields' lists the fields.",
    run};
