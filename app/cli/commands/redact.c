#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/verb.h"
#include "app/cli/visitor.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/produce/redactions.h"
#include "discovery/search/facts.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const Invocation *invocation;
    InquiryOptions asked;
    char *in, *words, *pattern, *page, *box, *reason;
} Request;

static void request_clear(Request *request)
{
    char *texts[] = {request->in,   request->words, request->pattern,
                     request->page, request->box,   request->reason};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    inquiry_options_clear(&request->asked);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool read_box(const char *text, RedactionDetail *is, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    uint64_t *sides[] = {&is->left, &is->top, &is->right, &is->bottom};
    bool sound = g_strv_length(parts) == G_N_ELEMENTS(sides);
    for (size_t i = 0; sound && i < G_N_ELEMENTS(sides); i++) {
        char *end = NULL;
        double percent = g_ascii_strtod(g_strstrip(parts[i]), &end);
        sound = end > parts[i] && !end[*end == '%'] && percent >= 0 && percent <= 100;
        *sides[i] = sound ? (uint64_t)lround(percent * BOX_PARTS / 100) : 0;
    }
    return (sound && is->left < is->right && is->top < is->bottom) ||
           fail(error, FAULT_REFUSED,
                "--box takes LEFT,TOP,RIGHT,BOTTOM in percent of the page from its top left, as "
                "10,20,90,25");
}

static bool read_order(const Request *request, RedactionOrder *order, GError **error)
{
    const Invocation *invocation = request->invocation;
    *order = (RedactionOrder){request->words,
                              {.reason = request->reason, .pattern = request->pattern},
                              invocation->count > 1};
    if (!!request->words + !!request->pattern + !!request->box != 1 ||
        !request->box != !request->page)
        return invocation_refuse(invocation, error,
                                 "give one of --words, --pattern, and --page with --box");
    if (!request->reason)
        return invocation_refuse(invocation, error,
                                 "give the --reason that is shown on the page and in the log");
    if (order->named ? request->in != NULL : !request->in && !request->words)
        return invocation_refuse(invocation, error, "name the items, or give --in QUERY");
    return !request->box || (option_number("page", request->page, 1, &order->is.page, error) &&
                             read_box(request->box, &order->is, error));
}

static ItemSet *named_items(const Request *request, GError **error)
{
    Searcher *searcher = request->asked.searcher;
    const Roster *roster = searcher_roster(searcher, error);
    g_autoptr(ItemSet) items = roster ? itemset_new(roster->exceptions->bound) : NULL;
    for (unsigned i = 1; items && i < request->invocation->count; i++) {
        Id id;
        uint32_t slot = 0;
        if (!record_operand(searcher_catalog(searcher), request->invocation->operands[i], &id,
                            error) ||
            !slot_of_id(searcher, id_text(id).text, &slot, error))
            return NULL;
        itemset_add(items, slot);
    }
    return g_steal_pointer(&items);
}

static bool check_matter(const char *matter, GError **error)
{
    return matter || visitor_check_whole("redact outside a matter", error);
}

static Redactions *load_seen(Catalog *catalog, uint64_t matter, GError **error)
{
    const Roster *seen = NULL;
    Redactions *redactions =
        visitor_roster(&seen, error) ? redactions_load(catalog, matter, error) : NULL;
    for (unsigned i = redactions && seen ? redactions->all->len : 0; i--;) {
        const Redaction *redaction = redactions->all->pdata[i];
        if (!visitor_knows(redaction->is.matter) ||
            !roster_shows(seen, redaction->id.record, redaction->id.number))
            g_ptr_array_remove_index(redactions->all, i);
    }
    return redactions;
}

static bool add(void *context, GError **error)
{
    Request *request = context;
    InquiryOptions *asked = &request->asked;
    RedactionOrder order;
    char *query[] = {request->in ? request->in : request->words, NULL};
    if (!read_order(request, &order, error) ||
        !inquiry_open(asked, request->invocation, query, error) ||
        !check_matter(asked->inquiry.matter, error))
        return false;
    g_autoptr(Result) result =
        order.named ? NULL : result_find(asked->searcher, &asked->inquiry, error);
    g_autoptr(Scope) scope =
        order.named || result ? scope_open(asked->searcher, &asked->inquiry, error) : NULL;
    g_autoptr(ItemSet) named = scope && order.named ? named_items(request, error) : NULL;
    if (!scope || !(named || (result && check_searched_all(asked->searcher, error))))
        return false;
    g_autoptr(Desk) desk = desk_open(asked->archive, asked->inquiry.matter, error);
    Redacted redacted = {0};
    interrupt_catch_signals();
    if (!desk ||
        !redactions_add(desk, scope, named ? named : result->items, &order, &redacted, error) ||
        (redacted.items && !writer_commit(desk->writer, NULL, error)))
        return false;
    print_warnings(result ? result->scope : scope);
    if (result && result->unsearchable)
        notice("%s could not be wholly searched, and may have more; see 'muniment exceptions'",
               counted(result->unsearchable, "item", "items").text);
    g_autoptr(Json) object =
        json_pack("{so so so}", "items", json_of_count(redacted.items), "places",
                  json_of_count(redacted.places), "without", json_of_count(redacted.without));
    g_autofree char *others =
        g_strdup_printf("; nothing matches in %s", counted(redacted.without, "item", "items").text);
    if (request->invocation->json)
        print_json(object);
    else
        print_line("%s to be blacked out in %s%s.",
                   counted(redacted.places, "place is", "places are").text,
                   counted(redacted.items, "item", "items").text, redacted.without ? others : "");
    return redacted.items || fail(error, FAULT_FAILED, "nothing was found to redact");
}

static void print_redaction(const Request *request, const Redaction *redaction, uint64_t epoch)
{
    const RedactionDetail *is = &redaction->is;
    IdText id = id_text((Id){epoch, redaction->id.record, redaction->id.number});
    double unit = 100.0 / BOX_PARTS;
    g_autofree char *box = g_strdup_printf("%g,%g,%g,%g", (double)is->left * unit,
                                           (double)is->top * unit, (double)is->right * unit,
                                           (double)is->bottom * unit),
                    *place = g_strdup_printf("page %" PRIu64 ", %s", is->page, box);
    g_autoptr(Json) row = json_pack(
        "{ss ss so so so so sb so so}", "redaction", redaction_id(redaction->stamp.entry).text,
        "id", id.text, "reason", json_of_bytes(is->reason), "pattern", json_of_bytes(is->pattern),
        "page", is->page ? json_of_count(is->page) : json_null(), "box",
        json_of_bytes(is->page ? box : NULL), "archive_wide", !is->matter, "time",
        json_of_time(redaction->stamp.time), "actor", json_of_bytes(redaction->stamp.actor));
    if (request->invocation->json)
        print_json(row);
    else
        print_line("%-8s %-12s %s: %s", redaction_id(redaction->stamp.entry).text, id.text,
                   is->reason, is->pattern ? is->pattern : place);
}

static bool list(void *context, GError **error)
{
    Request *request = context;
    const Invocation *invocation = request->invocation;
    Archive *archive = request->asked.archive = invocation_open(invocation, error);
    g_autoptr(Catalog) catalog = archive ? catalog_open(archive, error) : NULL;
    uint64_t matter = 0;
    Id only = {0};
    if (!catalog || !matter_option_number(&request->asked.matter, catalog, &matter, error) ||
        (invocation->count > 1 && !record_operand(catalog, invocation->operands[1], &only, error)))
        return false;
    g_autoptr(Redactions) redactions = load_seen(catalog, matter, error);
    g_auto(Event) capture = {0};
    for (unsigned i = 0; redactions && i < redactions->all->len; i++) {
        const Redaction *redaction = redactions->all->pdata[i];
        if (!archive_entry(archive, redaction->id.record, &capture, error) || !output_check(error))
            return false;
        if (!only.entry || item_id_compare(redaction->id, (ItemId){only.entry, only.item}) == 0)
            print_redaction(request, redaction, capture.entry.epoch);
    }
    return redactions;
}

static bool lift(void *context, GError **error)
{
    Request *request = context;
    const Invocation *invocation = request->invocation;
    const char *matter = NULL;
    g_autoptr(Desk) desk = matter_option_read(&request->asked.matter, &matter, error) &&
                                   check_matter(matter, error) &&
                                   remark_check(request->reason, "a reason", error) &&
                                   (request->asked.archive = invocation_open(invocation, error))
                               ? desk_open(request->asked.archive, matter, error)
                               : NULL;
    g_autoptr(Redactions) all =
        desk ? load_seen(desk->catalog, named_number(desk->matter), error) : NULL;
    for (unsigned i = 1; all && i < invocation->count; i++)
        if (!redactions_lift(desk, all, invocation->operands[i], request->reason, error))
            return false;
    if (!all || !writer_commit(desk->writer, NULL, error))
        return false;
    g_autoptr(Json) object = json_pack("{so}", "removed", json_of_count(invocation->count - 1));
    if (invocation->json)
        print_json(object);
    else
        print_line("Removed %s.", counted(invocation->count - 1, "redaction", "redactions").text);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("words", &request.words, "QUERY",
                    "Black out the words that this query matches"),
        OPTION_TEXT("pattern", &request.pattern, "REGEX",
                    "Black out what this matches, in any letter case"),
        OPTION_TEXT("page", &request.page, "N", "The page of a box"),
        OPTION_TEXT("box", &request.box, "L,T,R,B", "Black out this, in percent of the page"),
        OPTION_TEXT("in", &request.in, "QUERY",
                    "In the items that this finds; else in those that --words finds"),
        OPTION_TEXT("reason", &request.reason, "TEXT", "What the page and the privilege log say"),
        OPTION_TEXT("syntax", &request.asked.syntax, "NAME",
                    "The syntax of queries: dtsearch or kql"),
        OPTIONS_MATTER(&request.asked.matter),
        {0}};
    static const Verb verbs[] = {
        {"add", 0, G_MAXINT, "words pattern page box in reason syntax matter no-matter", add},
        {"list", 0, 1, "matter no-matter", list},
        {"remove", 1, G_MAXINT, "reason matter no-matter", lift},
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    return verb && verb->run(&request, error);
}

const Command command_redact = {
    "redact", "add [ID...] | list [ID] | remove REDACTION...",
    "Say what productions are to black out\n\n"
    "  muniment redact add --matter Acme --words pattern:ssn --reason 'Personal data'\n"
    "  muniment redact add M1-42 --page 3 --box 10,20,90,25 --reason Attorney-client\n\n"
    "The archive's own copy never changes.",
    run};
