#include "app/cli/commands.h"
#include "app/cli/output/likeness_output.h"
#include "base/notice.h"
#include "discovery/search/dedupe.h"

enum { USUAL_PERCENT = 80 };

typedef struct {
    InquiryOptions asked;
    Listing listing;
    gboolean near, attachments;
    unsigned percent;
} Request;

static void request_clear(Request *request)
{
    listing_clear(&request->listing);
    inquiry_options_clear(&request->asked);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool parse(Invocation *invocation, Request *request, GError **error)
{
    const GOptionEntry options[] = {
        OPTION_FLAG("near", &request->near, "Group texts that are PERCENT alike, or else 80%"),
        OPTION_FLAG("attachments", &request->attachments, "List the copies of attachments too"),
        OPTIONS_SCOPE(&request->asked),
        OPTION_DEDUPE(&request->asked),
        OPTIONS_LISTING(&request->listing),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, 1, error))
        return false;
    const char *percent = invocation->count ? invocation->operands[0] : NULL;
    if (!request->near && percent)
        return invocation_refuse(invocation, error,
                                 "PERCENT goes with --near, and a query after --within");
    if (!request->near && request->asked.dedupe)
        return invocation_refuse(invocation, error, "--dedupe goes with --near");
    return percent_parse(percent, NEAR_PERCENT_LEAST, &request->percent, error);
}

static ItemSet *choose_items(const Request *request, Scope *scope, GError **error)
{
    if (request->near)
        return dedupe_items(scope, scope->items, NULL, error);
    const Roster *roster = searcher_roster(scope->searcher, error);
    if (!roster)
        return NULL;
    ItemSet *items =
        request->attachments ? itemset_copy(scope->items) : roster_heads(roster, scope->items);
    itemset_intersect(items, scope->items);
    return items;
}

static void print_total(const Request *request, const GArray *likenesses, const ItemSet *items)
{
    uint64_t groups = 0;
    for (unsigned i = 0; i < likenesses->len; i++)
        groups += g_array_index(likenesses, Likeness, i).slot ==
                  g_array_index(likenesses, Likeness, i).principal;
    uint64_t others = likenesses->len - groups, all = itemset_count(items);
    notice("%s in %s, among %s",
           request->near ? counted(others, "near-duplicate", "near-duplicates").text
                         : counted(others, "duplicate", "duplicates").text,
           counted(groups, "group", "groups").text,
           request->near || request->attachments ? counted(all, "item", "items").text
                                                 : counted(all, "family", "families").text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.percent = USUAL_PERCENT};
    InquiryOptions *asked = &request.asked;
    if (!parse(invocation, &request, error) || !inquiry_open(asked, invocation, NULL, error))
        return false;
    g_autoptr(Scope) scope = scope_open(asked->searcher, &asked->inquiry, error);
    g_autoptr(ItemSet) items = scope ? choose_items(&request, scope, error) : NULL;
    g_auto(Nearness) found = {0};
    if (!items ||
        !(request.near
              ? near_groups(asked->searcher, items, request.percent, &found, error)
              : (found.likenesses = copies_groups(asked->searcher, items, error)) != NULL) ||
        !print_likenesses(&request.listing, invocation, scope, found.likenesses, request.near,
                          error))
        return false;
    print_warnings(scope);
    print_uncompared(&found);
    print_total(&request, found.likenesses, items);
    return check_searched_all(asked->searcher, error);
}

const Command command_duplicates = {
    "duplicates", "[--near [PERCENT]]",
    "List the groups of copies, or of near-duplicates\n\n"
    "Files are copies if their bytes are the same; messages, if their sender, recipients, time,\n"
    "subject, body and attachments are. Each group starts with its principal: the first copy\n"
    "captured, or with --near the longest text. To hide copies in a search, use --dedupe.",
    run};
