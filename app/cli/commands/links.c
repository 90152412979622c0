#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/hit_json.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/search/facts.h"
#include "discovery/search/linked.h"

typedef struct {
    Searcher *searcher;
    bool json;
    uint64_t links, missing;
} Printing;

static const char *const FIT_WORDS[] = {
    [FIT_EXACT] = "",
    [FIT_EARLIER] = "  (the next version is not at hand, and may have stood then)",
    [FIT_LATER] = "  (no version from that time is archived, so this is the first)",
    [FIT_UNDATED] = "  (the message has no date, so this is the newest)",
    [FIT_OTHER] = "  (it has the link's path, but another id)",
    [FIT_FOLDER] = "  (a folder)",
    [FIT_MISSING] = "  (not archived)",
};

static bool put_message(void *row, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(row, "message", json_string(id_text(hit->id).text));
    return true;
}

static bool put_document(void *row, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(row, "document", hit_json(hit));
    return true;
}

static void print_link(const Json *row, LinkFit fit)
{
    const Json *document = json_object_get(row, "document");
    const char *id = json_text_of(document, "id"), *label = json_text_of(document, "label");
    print_styled(STYLE_ID, "%s  %s  ", json_text_of(row, "message"), id ? id : "-");
    print_styled(STYLE_PATH, "%s", id ? json_text_of(document, "path") : json_text_of(row, "link"));
    if (label)
        print_styled(STYLE_FAINT, "  (%s)", label);
    print_styled(STYLE_FAINT, "%s", FIT_WORDS[fit]);
    print_raw("\n");
}

static bool take_link(void *context, const Linked *linked, GError **error)
{
    Printing *printing = context;
    Searcher *searcher = printing->searcher;
    const Roster *roster = searcher_roster(searcher, error);
    g_autoptr(Json) row = json_object();
    if (!roster || !searcher_visit(searcher, linked->message->slot, put_message, row, error))
        return false;
    uint32_t slot = linked->record ? roster_slot(roster, linked->record, 0) : SLOT_NONE;
    LinkFit fit = slot == SLOT_NONE && linked->record ? FIT_MISSING : linked->fit;
    json_put(row, "sent", json_of_time(linked->sent));
    json_put(row, "link", json_of_bytes(linked->pointer->address));
    json_put(row, "fit", json_string(fit_name(fit)));
    json_put(row, "document", json_null());
    if (slot != SLOT_NONE && !searcher_visit(searcher, slot, put_document, row, error))
        return false;
    printing->links++;
    printing->missing += slot == SLOT_NONE;
    if (printing->json)
        print_json(row);
    else
        print_link(row, fit);
    return output_check(error);
}

static ItemSet *choose_messages(InquiryOptions *asked, const char *id, GError **error)
{
    uint32_t slot = 0;
    if (id) {
        if (!slot_of_id(asked->searcher, id, &slot, error))
            return NULL;
        ItemSet *one = itemset_new(index_current(searcher_index(asked->searcher))->bound);
        itemset_add(one, slot);
        return one;
    }
    asked->inquiry.linked = 0;
    g_autoptr(Result) result = result_find(asked->searcher, &asked->inquiry, error);
    if (result)
        print_warnings(result->scope);
    return result ? g_steal_pointer(&result->items) : NULL;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(InquiryOptions) asked = {0};
    g_autofree char *query = NULL, *color = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("query", &query, "QUERY", "The links of all that this finds"),
        OPTIONS_INQUIRY(&asked),
        OPTION_TEXT("color", &color, "WHEN", "auto, always or never"),
        {0}};
    if (!invocation_parse(invocation, options, 0, 1, error) || !output_choose_color(color, error))
        return false;
    const char *id = invocation->count ? invocation->operands[0] : NULL;
    if (!id == !(query || asked.saved))
        return invocation_refuse(invocation, error, "give a message's id, or --query or --saved");
    g_autoptr(ItemSet) messages =
        inquiry_open(&asked, invocation, query ? (char *[]){query, NULL} : NULL, error)
            ? choose_messages(&asked, id, error)
            : NULL;
    Printing printing = {asked.searcher, .json = invocation->json};
    if (!messages || !linked_each(asked.searcher, messages, take_link, &printing, error))
        return false;
    notice("%s to SharePoint or OneDrive, %s of them to no archived document",
           counted(printing.links, "link", "links").text, count_text(printing.missing).text);
    return check_searched_all(asked.searcher, error);
}

const Command command_links = {
    "links", "ID | --query QUERY",
    "List the SharePoint and OneDrive documents that messages link to\n\n"
    "Each line has the message, and the version that stood when it was sent. With --linked, a\n"
    "search, a hold or a production takes those in.",
    run};
