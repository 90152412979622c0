#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/listing.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/review/sampling.h"

#include <inttypes.h>
#include <sodium.h>

typedef struct {
    InquiryOptions asked;
    Listing listing;
    gboolean non_hits, summary;
    char *seed, *size_text, *margin_text, *confidence_text, *found_text, *relevant;
    double margin, confidence;
    uint64_t population, size, found;
    uint64_t unsearchable; /* in the population */
} Request;

static void request_clear(Request *request)
{
    listing_clear(&request->listing);
    inquiry_options_clear(&request->asked);
    g_free(request->seed);
    g_free(request->size_text);
    g_free(request->margin_text);
    g_free(request->confidence_text);
    g_free(request->found_text);
    g_free(request->relevant);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse_percent(const char *option, const char *text, double least, double most,
                          double *fraction, GError **error)
{
    if (!text)
        return true;
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    char *end = NULL;
    double percent = g_ascii_strtod(pointed, &end);
    *fraction = percent / 100;
    return (percent >= least && percent <= most && !end[strspn(end, " %")]) ||
           fail(error, FAULT_REFUSED, "--%s cannot be '%s'; give a percentage from %g to %g",
                option, text, least, most);
}

static bool is_judged(const Request *request)
{
    return request->found_text || request->relevant;
}

static bool parse(Invocation *invocation, Request *request, GError **error)
{
    const GOptionEntry options[] = {
        OPTIONS_INQUIRY(&request->asked),
        OPTION_FLAG("non-hits", &request->non_hits, "Draw from what the query does not find"),
        OPTION_TEXT("seed", &request->seed, "TEXT", "The same seed draws the same sample"),
        OPTION_TEXT("size", &request->size_text, "N", "Draw N items"),
        OPTION_TEXT("margin", &request->margin_text, "PERCENT",
                    "Else draw enough for this margin of error; 5 unless given"),
        OPTION_TEXT("confidence", &request->confidence_text, "PERCENT", "95 unless given"),
        OPTION_TEXT("found", &request->found_text, "N",
                    "Estimate the whole, given that N of the sample are relevant"),
        OPTION_TEXT("relevant", &request->relevant, "QUERY",
                    "The same, counting those that this finds, such as tag:responsive"),
        OPTION_FLAG("summary", &request->summary, "Print only the numbers"),
        OPTIONS_LISTING(&request->listing),
        {0},
    };
    request->margin = 0.05;
    request->confidence = 0.95;
    if (!invocation_parse(invocation, options, 0, UINT_MAX, error))
        return false;
    if ((request->size_text && request->margin_text) || (request->found_text && request->relevant))
        return invocation_refuse(invocation, error, "give %s, not both",
                                 request->margin_text && request->size_text
                                     ? "--size or --margin"
                                     : "--found or --relevant");
    if (request->listing.csv && (request->summary || is_judged(request)))
        return invocation_refuse(invocation, error, "--csv is for the sample's items");
    if (request->relevant && !request->seed)
        return invocation_refuse(invocation, error, "give the --seed of the sample that was read");
    if (!request->seed)
        request->seed = g_strdup_printf("%" PRIu32, randombytes_uniform(1000 * 1000 * 1000));
    return option_number("size", request->size_text, 1, &request->size, error) &&
           option_number("found", request->found_text, 0, &request->found, error) &&
           parse_percent("margin", request->margin_text, 0.1, 50, &request->margin, error) &&
           parse_percent("confidence", request->confidence_text, 50, 99.99, &request->confidence,
                         error);
}

static ItemSet *choose_population(Request *request, const Result *result, GError **error)
{
    const ItemSet *unsearchable = scope_unsearchable(result->scope, error);
    if (!unsearchable)
        return NULL;
    ItemSet *population =
        request->non_hits ? sample_non_hits(result, error) : itemset_copy(result->items);
    if (!population)
        return NULL;
    g_autoptr(ItemSet) unread = itemset_copy(unsearchable);
    itemset_intersect(unread, population);
    request->unsearchable = itemset_count(unread);
    request->population = itemset_count(population);
    request->size = request->size_text ? MIN(request->size, request->population)
                                       : sample_size_for(request->population, request->margin,
                                                         request->confidence);
    return population;
}

static bool count_relevant(Request *request, Scope *scope, const GArray *slots, GError **error)
{
    if (!request->relevant)
        return request->found <= request->size ||
               fail(error, FAULT_REFUSED, "--found cannot be more than the sample's %s",
                    counted(request->size, "item", "items").text);
    g_autoptr(ItemSet) drawn = itemset_new(scope->items->bound);
    for (unsigned i = 0; i < slots->len; i++)
        itemset_add(drawn, g_array_index(slots, uint32_t, i));
    g_autoptr(Query) query = scope_parse(scope, request->relevant, error);
    g_autoptr(ItemSet) relevant = query ? scope_match(scope, query, drawn, error) : NULL;
    request->found = relevant ? itemset_count(relevant) : 0;
    return relevant != NULL;
}

static void print_as_json(const Request *request, const Result *result)
{
    g_autoptr(Json) object = tally_json(result);
    json_put(object, "seed", json_of_bytes(request->seed));
    json_put(object, "population", json_of_count(request->population));
    json_put(object, "population_unsearchable", json_of_count(request->unsearchable));
    json_put(object, "size", json_of_count(request->size));
    json_put(object, "confidence", json_real(request->confidence));
    json_put(object, "margin",
             json_real(sample_margin_of(request->population, request->size, request->confidence)));
    if (is_judged(request)) {
        Interval all = sample_interval(request->population, request->size, request->found,
                                       request->confidence);
        json_put(object, "found", json_of_count(request->found));
        json_put(object, "low", json_of_count(all.low));
        json_put(object, "high", json_of_count(all.high));
    }
    print_json(object);
}

static char *describe(const Request *request)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "a sample of %s from %s", count_text(request->size).text,
                    request->non_hits ? counted(request->population, "non-hit", "non-hits").text
                                      : counted(request->population, "result", "results").text);
    if (request->unsearchable)
        g_string_append_printf(line, " (%s not wholly searchable)",
                               count_text(request->unsearchable).text);
    g_string_append_printf(
        line, ", with the seed %s: a margin of at most %.1f%% at %g%% confidence", request->seed,
        100 * sample_margin_of(request->population, request->size, request->confidence),
        100 * request->confidence);
    return g_string_free(line, false);
}

static void print_estimate(const Request *request)
{
    Interval all =
        sample_interval(request->population, request->size, request->found, request->confidence);
    double whole = (double)request->population / 100;
    print_line("Relevant in the sample: %s of %s (%.2f%%).", count_text(request->found).text,
               count_text(request->size).text,
               100 * (double)request->found / (double)request->size);
    print_line("Relevant among all %s: from %s to %s (%.2f%% to %.2f%%), with %g%% confidence.",
               count_text(request->population).text, count_text(all.low).text,
               count_text(all.high).text, (double)all.low / whole, (double)all.high / whole,
               100 * request->confidence);
}

static bool show(Request *request, const Invocation *invocation, const Result *result,
                 const GArray *slots, GError **error)
{
    g_autofree char *line = describe(request);
    if (request->summary || is_judged(request)) {
        if (invocation->json)
            print_as_json(request, result);
        else
            print_line("A%s.", line + 1);
        if (!invocation->json && is_judged(request) && request->size)
            print_estimate(request);
        return true;
    }
    if (!listing_begin(&request->listing, invocation, result->scope, result->query,
                       request->non_hits ? NULL : result->hits, error))
        return false;
    for (unsigned i = 0; i < slots->len; i++)
        if (!listing_add(&request->listing, g_array_index(slots, uint32_t, i), 0, error))
            return false;
    notice("%s", line);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {0};
    InquiryOptions *asked = &request.asked;
    if (!parse(invocation, &request, error) ||
        !inquiry_open(asked, invocation, invocation->operands, error))
        return false;
    g_autoptr(Result) result = result_find(asked->searcher, &asked->inquiry, error);
    g_autoptr(ItemSet) population = result ? choose_population(&request, result, error) : NULL;
    g_autoptr(GArray) slots =
        population ? sample_draw(asked->searcher, population, request.seed, request.size, error)
                   : NULL;
    if (!slots || !count_relevant(&request, result->scope, slots, error) ||
        !show(&request, invocation, result, slots, error))
        return false;
    print_warnings(result->scope);
    print_tally(result);
    return check_searched_all(asked->searcher, error) && listing_end(&request.listing, error);
}

const Command command_sample = {
    "sample", "QUERY",
    "Draw a random sample of a search's hits, or of what it missed\n\n"
    "Read the sample, then run the same command with --found or --relevant for an estimate.",
    run};
