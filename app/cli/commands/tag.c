#include "app/cli/commands.h"
#include "app/cli/commands/tag_overlay.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/labels.h"
#include "app/cli/visitor.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/review/id_list.h"
#include "discovery/review/tagging.h"
#include "discovery/search/inquiry_parts.h"
#include "discovery/search/visible.h"

typedef struct {
    const Invocation *invocation;
    InquiryOptions asked;
    char *note, *query, *id_file, *expected;
    gboolean all;
    OverlayOptions overlay;
} Request;

static void request_clear(Request *request)
{
    inquiry_options_clear(&request->asked);
    g_free(request->note);
    g_free(request->query);
    g_free(request->id_file);
    g_free(request->expected);
    overlay_options_clear(&request->overlay);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static Tags *load_tags(Request *request, uint64_t *matter, GError **error)
{
    Catalog *catalog = searcher_catalog(request->asked.searcher);
    return matter_option_number(&request->asked.matter, catalog, matter, error) &&
                   searcher_roster(request->asked.searcher, error)
               ? visible_tags(request->asked.searcher, *matter, NULL, error)
               : NULL;
}

static void print_counts(const Request *request, const Tags *tags, bool archive_wide)
{
    for (unsigned i = 0; i < tags->all->len; i++) {
        Tag *tag = tags->all->pdata[i];
        g_autoptr(GArray) gone = g_array_new(false, false, sizeof(ItemId));
        g_autoptr(ItemSet) items =
            tag_items(tag, searcher_roster(request->asked.searcher, NULL), gone);
        g_autoptr(Json) object = json_object();
        json_put(object, "tag", json_of_bytes(tag->name));
        json_put(object, "archive_wide", json_boolean(archive_wide));
        json_put(object, "items", json_of_count(itemset_count(items)));
        json_put(object, "superseded", json_of_count(gone->len));
        g_autofree char *also =
            gone->len ? g_strdup_printf("  (and %s superseded)", count_text(gone->len).text) : NULL;
        if (request->invocation->json)
            print_json(object);
        else
            print_line("%10s  %-12s  %s%s", count_text(itemset_count(items)).text,
                       archive_wide ? "archive-wide" : "this matter", tag->name, also ? also : "");
    }
}

static bool list(Request *request, GError **error)
{
    uint64_t matter = 0;
    g_autoptr(Tags) tags = load_tags(request, &matter, error);
    g_autoptr(Tags) wide =
        tags && matter ? visible_tags(request->asked.searcher, 0, NULL, error) : NULL;
    if (!tags || !tags_read(tags, NULL, error) ||
        (matter && !(wide && tags_read(wide, NULL, error))))
        return false;
    print_counts(request, tags, !matter);
    if (wide)
        print_counts(request, wide, true);
    if (tags->all->len == 0)
        notice(matter ? "no tag was used in this matter"
                      : "no archive-wide tag was used; a matter's own need --matter");
    return true;
}

static bool print_label(Request *request, const Tag *tag, const Label *label, Record *record,
                        GError **error)
{
    Searcher *searcher = request->asked.searcher;
    if (!catalog_record(searcher_catalog(searcher), label->record, record, error))
        return false;
    bool superseded =
        roster_slot(searcher_roster(searcher, NULL), label->record, label->number) == SLOT_NONE;
    g_autoptr(Json) object = label_json(tag, label, record->epoch);
    json_put(object, "path", json_of_bytes(record->path));
    json_put(object, "superseded", json_boolean(superseded));
    const char *note = label_deed(tag, label)->note;
    if (request->invocation->json)
        print_json(object);
    else
        print_line("%-12s %s %s  %s%s%s%s", json_text_of(object, "id"),
                   json_text_of(object, "set_at"), json_text_of(object, "set_by"),
                   record->path ? record->path : "", superseded ? "  (superseded)" : "",
                   note ? "  note: " : "", note ? note : "");
    return output_check(error);
}

static bool show(Request *request, GError **error)
{
    uint64_t matter = 0;
    g_autoptr(Tags) tags = load_tags(request, &matter, error);
    if (!tags)
        return false;
    Tag *tag = tags_find(tags, request->invocation->operands[1]);
    if (!tag)
        return tags_refuse(tags, request->invocation->operands[1], error);
    if (!tags_read(tags, tag, error))
        return false;
    const GArray *labels = tag_labels(tag);
    g_auto(Record) record = {0};
    for (unsigned i = 0; i < labels->len; i++)
        if (!print_label(request, tag, &g_array_index(labels, Label, i), &record, error))
            return false;
    return true;
}

/* A tag meant for a matter would else be seen by everyone, and be missing from the matter. */
static bool check_matter_was_chosen(const Request *request, Catalog *catalog, GError **error)
{
    if (!request->asked.inquiry.matter && !visitor_check_whole("tag outside a matter", error))
        return false;
    if (request->asked.inquiry.matter || request->asked.matter.none)
        return true;
    g_autoptr(Definitions) definitions = visitor_definitions(catalog, error);
    g_autoptr(GPtrArray) matters =
        definitions ? definitions_visible(definitions, ACTION_MATTER_DEFINED, 0) : NULL;
    return matters && (matters->len == 0 ||
                       fail(error, FAULT_REFUSED,
                            "say whose tag it is: give --matter NAME, or --no-matter for an "
                            "archive-wide tag, which every matter sees"));
}

static bool change_named(Request *request, Catalog *catalog, const TagOrder *order, Tagged *tagged,
                         GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(Id));
    for (char **operand = request->invocation->operands + 2; *operand; operand++) {
        Id id;
        if (!record_operand(catalog, *operand, &id, error))
            return false;
        g_array_append_val(ids, id);
    }
    if (request->id_file && !id_list_load(request->id_file, ids, error))
        return false;
    for (unsigned i = request->invocation->count - 2; i < ids->len; i++)
        if (!visitor_admit(g_array_index(ids, Id, i), error))
            return false;
    return tag_ids(request->asked.archive, order, ids, request->asked.families, tagged, error);
}

static bool check_expected(const Request *request, const Result *result, GError **error)
{
    uint64_t found = itemset_count(result->items), expected = found;
    return option_number("expect", request->expected, 0, &expected, error) &&
           (found == expected ||
            fail(error, FAULT_REFUSED, "the search now has %s, not %s; look at it again first",
                 counted(found, "result", "results").text, count_text(expected).text));
}

static bool change_found(Request *request, const TagOrder *order, Tagged *tagged, GError **error)
{
    InquiryOptions *asked = &request->asked;
    g_autoptr(Result) result = inquiry_open_searcher(asked, error)
                                   ? result_find(asked->searcher, &asked->inquiry, error)
                                   : NULL;
    if (!result || !check_expected(request, result, error) ||
        !tag_result(result, &asked->inquiry, order, tagged, error))
        return false;
    print_warnings(result->scope);
    print_tally(result);
    return true;
}

static void report(const Request *request, bool removes, const Tagged *tagged)
{
    if (tagged->nearest && tagged->changed)
        notice("'%s' is a new tag; there is also '%s'", tagged->tag, tagged->nearest);
    if (request->invocation->json) {
        g_autoptr(Json) object = json_object();
        json_put(object, "tag", json_of_bytes(tagged->tag));
        json_put(object, "matter", json_of_bytes(tagged->matter));
        json_put(object, "items", json_of_count(tagged->items));
        json_put(object, "changed", json_of_count(tagged->changed));
        print_json(object);
        return;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s the %stag '%s' %s %s", removes ? "Removed" : "Set",
                    tagged->matter ? "" : "archive-wide ", tagged->tag, removes ? "from" : "on",
                    counted(tagged->changed, "item", "items").text);
    if (tagged->matter)
        g_string_append_printf(line, " in the matter '%s'", tagged->matter);
    if (tagged->items > tagged->changed)
        g_string_append_printf(line, "; %s %s", count_text(tagged->items - tagged->changed).text,
                               removes ? "did not have it" : "had it already");
    print_line("%s.", line->str);
}

static bool change(Request *request, bool removes, GError **error)
{
    InquiryOptions *asked = &request->asked;
    TagOrder order = {asked->inquiry.matter, request->invocation->operands[1], request->note,
                      removes};
    g_autoptr(Catalog) catalog = catalog_open(asked->archive, error);
    if (!catalog || !check_matter_was_chosen(request, catalog, error))
        return false;
    g_auto(Tagged) tagged = {0};
    bool done = false;
    if (request->all)
        done = visitor_check_whole("remove a tag everywhere", error) &&
               tag_remove_everywhere(asked->archive, &order, &tagged, error);
    else if (request->query || asked->saved)
        done = change_found(request, &order, &tagged, error);
    else
        done = change_named(request, catalog, &order, &tagged, error);
    if (done)
        report(request, removes, &tagged);
    return done;
}

static bool check_choice(const Request *request, bool removes, GError **error)
{
    const Invocation *invocation = request->invocation;
    bool named = invocation->count > 2 || request->id_file;
    bool found = request->query || request->asked.saved;
    if (invocation->count < 2 || named + found + (request->all != 0) != 1 ||
        (request->all && !removes))
        return invocation_refuse(invocation, error,
                                 "give a tag, and then one of: ids or --ids; --query or --saved%s",
                                 removes ? "; --all" : "");
    Inquiry rest = request->asked.inquiry;
    rest.families &= !named;
    return found || !(inquiry_has_options(&rest) || request->expected) ||
           invocation_refuse(invocation, error, "a search's options need --query or --saved");
}

static bool overlay(Request *request, GError **error)
{
    const Invocation *invocation = request->invocation;
    InquiryOptions *asked = &request->asked;
    if (invocation->count != 2 || request->note || request->query || request->id_file ||
        request->expected || request->all || inquiry_has_options(&asked->inquiry))
        return invocation_refuse(invocation, error,
                                 "overlay takes one file, which gives the items, tags and notes");
    asked->archive = invocation_open(invocation, error);
    g_autoptr(Catalog) catalog = asked->archive ? catalog_open(asked->archive, error) : NULL;
    return catalog && visitor_check_whole("lay a file over the tags", error) &&
           check_matter_was_chosen(request, catalog, error) &&
           tag_overlay(invocation, asked->archive, asked->inquiry.matter, &request->overlay, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    InquiryOptions *asked = &request.asked;
    const GOptionEntry options[] = {
        OPTION_TEXT("note", &request.note, "TEXT", "Keep this with the tag on each item"),
        OPTION_TEXT("ids", &request.id_file, "FILE",
                    "The items in a list, or in a CSV's id column"),
        OPTION_TEXT("query", &request.query, "QUERY", "The items that this search finds"),
        OPTION_TEXT("expect", &request.expected, "N", "Refuse unless it finds just so many"),
        OPTION_FLAG("all", &request.all, "With remove: every item that has the tag"),
        OPTIONS_OVERLAY(&request.overlay),
        OPTIONS_INQUIRY(asked),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, UINT_MAX, error) ||
        !inquiry_read(asked, (char *[]){request.query, NULL}, error))
        return false;
    const char *verb = invocation->operands[0];
    if (g_str_equal(verb, "overlay"))
        return overlay(&request, error);
    if (overlay_options_given(&request.overlay))
        return invocation_refuse(
            invocation, error,
            "--columns, --notes, --split, --replace and --dry-run are for overlay");
    bool removes = g_str_equal(verb, "remove"), lists = g_str_equal(verb, "list");
    bool changes = removes || g_str_equal(verb, "add");
    if (changes && !check_choice(&request, removes, error))
        return false;
    if (!changes &&
        ((!lists && !g_str_equal(verb, "show")) || invocation->count != (lists ? 1 : 2) ||
         request.note || request.query || request.id_file || request.expected || request.all ||
         inquiry_has_options(&asked->inquiry)))
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    asked->archive = invocation_open(invocation, error);
    if (!asked->archive || changes)
        return asked->archive && change(&request, removes, error);
    return inquiry_open_searcher(asked, error) && (lists ? list : show)(&request, error) &&
           check_searched_all(asked->searcher, error);
}

const Command command_tag = {
    "tag", "list | show TAG | add|remove TAG [ID|PATH...] | overlay FILE",
    "Set or remove a tag, with a note, on items or on a whole result\n\n"
    "  muniment tag add Hot M1-42.3 --note 'Admits the price was agreed' --matter Acme\n"
    "  muniment tag add Privileged --query 'from:counsel' --families --matter Acme\n"
    "  muniment tag remove Privileged --ids cleared.csv --matter Acme\n"
    "  muniment tag overlay coded.dat --columns Responsive,Privilege --matter Acme\n\n"
    "Search with tag:Hot, tag:\"not privileged\" or note:agreed. A matter's tags are seen only in "
    "it.\n"
    "With --no-matter a tag is archive-wide, and a matter finds it with archivetag:NAME.",
    run};
