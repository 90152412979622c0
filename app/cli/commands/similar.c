#include "app/cli/commands.h"
#include "app/cli/output/likeness_output.h"
#include "base/notice.h"
#include "discovery/search/dedupe.h"

enum { USUAL_PERCENT = 50 };

static bool run(Invocation *invocation, GError **error)
{
    g_auto(InquiryOptions) asked = {0};
    g_auto(Listing) listing = {0};
    const GOptionEntry options[] = {
        OPTIONS_SCOPE(&asked), OPTION_DEDUPE(&asked), OPTIONS_LISTING(&listing), {0}};
    unsigned percent = USUAL_PERCENT;
    uint32_t slot = 0;
    if (!invocation_parse(invocation, options, 1, 2, error) ||
        !percent_parse(invocation->operands[1], 1, &percent, error) ||
        !inquiry_open(&asked, invocation, NULL, error) ||
        !slot_of_id(asked.searcher, invocation->operands[0], &slot, error) ||
        !searcher_roster(asked.searcher, error))
        return false;
    g_autoptr(Scope) scope = scope_open(asked.searcher, &asked.inquiry, error);
    if (!scope)
        return false;
    g_autoptr(ItemSet) own = itemset_new(scope->items->bound);
    itemset_add(own, searcher_roster(asked.searcher, NULL)->items[slot].head);
    g_autoptr(ItemSet) items = dedupe_items(scope, scope->items, own, error);
    g_auto(Nearness) near = {0};
    if (!items || !near_similar(asked.searcher, slot, items, percent, &near, error) ||
        !print_likenesses(&listing, invocation, scope, near.likenesses, true, error))
        return false;
    print_warnings(scope);
    print_uncompared(&near);
    notice("%s at least %u%% alike, among %s",
           counted(near.likenesses->len, "item is", "items are").text, percent,
           counted(itemset_count(items), "item", "items").text);
    return check_searched_all(asked.searcher, error);
}

const Command command_similar = {
    "similar", "ID [PERCENT]",
    "Find the items whose text is like that of one item\n\n"
    "Likeness is the share of runs of five words that two texts have in common. It lists all\n"
    "that reach PERCENT, which is 50 unless given, the most alike first.",
    run};
