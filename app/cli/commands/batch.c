#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/batch_output.h"
#include "app/cli/verb.h"
#include "app/cli/visitor.h"
#include "app/users/user_matter.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/review/batch_change.h"
#include "discovery/search/inquiry_parts.h"

typedef struct {
    const Invocation *invocation;
    InquiryOptions asked;
    char *query, *size, *set, *reason;
    char **reviewers, **decisions;

    const User *visitor; /* NULL on the command line */
    Catalog *catalog;
    Definitions *definitions;
    const Named *matter; /* NULL only for a list */
    Users *users;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->users, users_free);
    g_clear_pointer(&request->definitions, definitions_free);
    g_clear_pointer(&request->catalog, catalog_free);
    inquiry_options_clear(&request->asked);
    g_free(request->query);
    g_free(request->size);
    g_free(request->set);
    g_free(request->reason);
    g_strfreev(request->reviewers);
    g_strfreev(request->decisions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool manages(const Request *request)
{
    return !request->visitor || !sight_is_partial(request->visitor);
}

static bool check_manages(const Request *request, GError **error)
{
    return manages(request) ||
           fail(error, FAULT_DENIED, "only counsel and administrators may do that with batches");
}

static bool find_reviewer(const Request *request, const char *name, Reviewer *reviewer,
                          GError **error)
{
    const User *user = users_find(request->users, name, error);
    if (!user)
        return false;
    *reviewer = (Reviewer){user->entry, user->is.name};
    const char *bar = user_bar(user, timestamp_now());
    if (!bar && !user_knows_matter(user, named_number(request->matter)))
        bar = "only its reviewers, counsel and administrators can";
    return !bar || fail(error, FAULT_REFUSED, "%s cannot review in the matter '%s': %s",
                        user->is.name, request->matter->is.name, bar);
}

/* The one that --reviewer names, or else the visitor, or else nobody. */
static bool choose_reviewer(const Request *request, Reviewer *reviewer, GError **error)
{
    const User *visitor = request->visitor;
    *reviewer = visitor ? (Reviewer){visitor->entry, visitor->is.name} : (Reviewer){0};
    if (!request->reviewers)
        return true;
    if (request->reviewers[1])
        return invocation_refuse(request->invocation, error, "give one --reviewer");
    return (visitor && users_named(request->users, *request->reviewers) ==
                           users_get(request->users, visitor->entry)) ||
           (check_manages(request, error) &&
            find_reviewer(request, *request->reviewers, reviewer, error));
}

static void print_batched(const Request *request, const Result *result, const Batched *batched)
{
    const GPtrArray *names = batched->names;
    print_warnings(result->scope);
    print_tally(result);
    for (unsigned i = 0; i < batched->warnings->len; i++)
        notice("%s", (const char *)batched->warnings->pdata[i]);
    if (batched->oversize)
        notice("%s larger than --size, to keep a family or a thread whole",
               counted(batched->oversize, "batch is", "batches are").text);
    g_autoptr(Json) object =
        json_pack("{so so so so so so so}", "set", json_of_bytes(batched->set), "matter",
                  json_of_bytes(request->matter->is.name), "batches", json_of_texts(names), "items",
                  json_of_count(batched->items), "batched_before", json_of_count(batched->before),
                  "oversize", json_of_count(batched->oversize), "search", tally_json(result));
    if (request->invocation->json)
        print_json(object);
    else if (names->len == 0)
        print_line("Made no batch, since %s.",
                   batched->before ? "the set has all that the search finds" : "nothing was found");
    else
        print_line("Put %s in %s: %s%s%s.", counted(batched->items, "item", "items").text,
                   counted(names->len, "batch", "batches").text, (const char *)names->pdata[0],
                   names->len > 1 ? " to " : "",
                   names->len > 1 ? (const char *)names->pdata[names->len - 1] : "");
}

/* What is not given is as it was for the set's last batch. */
static bool complete_order(Request *request, const ReviewBatch *last, BatchingOrder *order,
                           GError **error)
{
    Inquiry *inquiry = &request->asked.inquiry;
    bool searches = inquiry->query || inquiry->saved;
    if (!last && !(searches && request->size))
        return invocation_refuse(request->invocation, error,
                                 "a new set needs --size, and --query or --saved");
    if (!searches && inquiry_has_options(inquiry))
        return invocation_refuse(request->invocation, error,
                                 "a search's options need --query or --saved");
    if (!searches && !message_decode(INQUIRY_MEMBERS, last->is.inquiry, inquiry))
        return fail(error, FAULT_DAMAGED, "the search of the batch '%s' is malformed",
                    last->is.name);
    inquiry->matter = request->matter->is.name;
    order->size = last ? last->is.size : 0;
    order->decisions = request->decisions || !last ? request->decisions : last->decisions;
    return option_number("size", request->size, 1, &order->size, error);
}

static bool create(void *context, GError **error)
{
    Request *request = context;
    InquiryOptions *asked = &request->asked;
    size_t count = request->reviewers ? g_strv_length(request->reviewers) : 0;
    g_autofree Reviewer *reviewers = g_new(Reviewer, count);
    BatchingOrder order = {request->invocation->operands[1], &asked->inquiry,
                           .reviewers = reviewers, .reviewer_count = count};
    g_autoptr(Batches) batches =
        check_manages(request, error) ? batches_load(request->catalog, error) : NULL;
    if (!batches ||
        !complete_order(request, batches_last(batches, named_number(request->matter), order.set),
                        &order, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!find_reviewer(request, request->reviewers[i], &reviewers[i], error))
            return false;
    g_autoptr(Result) result = inquiry_open_searcher(asked, error)
                                   ? result_find(asked->searcher, &asked->inquiry, error)
                                   : NULL;
    g_auto(Batched) batched = {0};
    if (!result || !batches_make(asked->archive, result, &order, &batched, error))
        return false;
    print_batched(request, result, &batched);
    return true;
}

/* Those that the options ask for, of those that the visitor may know of. */
static GPtrArray *choose_batches(const Request *request, const Batches *batches,
                                 const Named *matter, GError **error)
{
    g_autoptr(GPtrArray) all =
        request->matter ? batches_find_set(batches, named_number(matter), request->set, error)
                        : batches_in(batches, named_number(matter), request->set);
    for (char **name = request->reviewers; all && name && *name && manages(request); name++)
        if (!users_find(request->users, *name, error))
            return NULL;
    GPtrArray *chosen = all ? g_ptr_array_new() : NULL;
    for (unsigned i = 0; all && i < all->len; i++) {
        const ReviewBatch *batch = all->pdata[i];
        bool wanted = !request->reviewers;
        for (char **name = request->reviewers; name && *name; name++) {
            const User *user = users_named(request->users, *name);
            wanted |= user && user->entry == batch->is.user;
        }
        if (wanted && (manages(request) || review_batch_is_available(batch) ||
                       batch->is.user == request->visitor->entry))
            g_ptr_array_add(chosen, (void *)batch);
    }
    return chosen;
}

/* A searcher that is not the visitor's own is confined for the time being. */
static bool add_rows(const Request *request, Searcher *searcher, bool confined, const Named *matter,
                     const GPtrArray *chosen, Json *rows, GError **error)
{
    g_autoptr(Sight) sight = NULL;
    return chosen->len == 0 ||
           ((confined || manages(request) ||
             (sight = sight_impose(searcher, request->visitor, matter->is.name, error))) &&
            batch_rows(searcher, matter, chosen, rows, error));
}

static void print_rows(const Request *request, const Json *rows)
{
    for (size_t i = 0; request->invocation->json && i < json_array_size(rows); i++)
        print_json(json_array_get(rows, i));
    if (!request->invocation->json)
        print_batch_rows(rows);
}

static bool list(void *context, GError **error)
{
    const Request *request = context;
    bool confined = request->matter || manages(request);
    g_autoptr(Searcher) searcher =
        (confined ? visitor_searcher : searcher_open)(request->asked.archive, error);
    g_autoptr(Batches) batches = searcher ? batches_load(searcher_catalog(searcher), error) : NULL;
    g_autoptr(GPtrArray) matters =
        definitions_visible(request->definitions, ACTION_MATTER_DEFINED, 0);
    g_autoptr(Json) rows = json_array();
    for (unsigned i = 0; batches && i < matters->len; i++) {
        const Named *matter = matters->pdata[i];
        if ((request->matter && matter != request->matter) ||
            (request->visitor && !user_knows_matter(request->visitor, named_number(matter))))
            continue;
        g_autoptr(GPtrArray) chosen = choose_batches(request, batches, matter, error);
        if (!chosen || !add_rows(request, searcher, confined, matter, chosen, rows, error))
            return false;
    }
    print_rows(request, rows);
    if (batches && json_array_size(rows) == 0 && !request->invocation->json)
        notice("there is no batch to list; 'muniment batch create' makes some");
    return batches;
}

static bool show_progress(void *context, GError **error)
{
    const Request *request = context;
    g_autoptr(Searcher) searcher = visitor_searcher(request->asked.archive, error);
    g_autoptr(Batches) batches = searcher ? batches_load(searcher_catalog(searcher), error) : NULL;
    g_autoptr(GPtrArray) chosen =
        batches ? choose_batches(request, batches, request->matter, error) : NULL;
    g_autoptr(Json) progress =
        chosen ? batch_progress(searcher, request->matter, chosen, error) : NULL;
    if (progress)
        (request->invocation->json ? print_json : print_batch_progress)(progress);
    return progress;
}

static bool print_changed(const Request *request, Searcher *searcher, const GArray *entries,
                          GError **error)
{
    g_autoptr(Batches) batches =
        searcher_catch_up(searcher, error) ? batches_load(searcher_catalog(searcher), error) : NULL;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (unsigned i = 0; batches && i < entries->len; i++)
        g_ptr_array_add(
            changed, g_hash_table_lookup(batches->by_entry, &g_array_index(entries, uint64_t, i)));
    g_autoptr(Json) rows = json_array();
    if (!batches || !add_rows(request, searcher, false, request->matter, changed, rows, error))
        return false;
    print_rows(request, rows);
    return true;
}

static bool change(const Request *request, const char *kind, GError **error)
{
    const Invocation *invocation = request->invocation;
    BatchOrder order = {kind,         request->matter->is.name,      invocation->operands[1],
                        request->set, .own_only = !manages(request), .reason = request->reason};
    if (order.name && order.set)
        return invocation_refuse(invocation, error, "give a batch's name or --set, not both");
    g_autoptr(Searcher) searcher = choose_reviewer(request, &order.reviewer, error)
                                       ? searcher_open(request->asked.archive, error)
                                       : NULL;
    g_autoptr(GArray) entries = searcher ? batch_change(searcher, &order, error) : NULL;
    return entries && (entries->len ? print_changed(request, searcher, entries, error)
                                    : fail(error, FAULT_REFUSED, "no batch is available"));
}

static bool check_reviewer_given(const Request *request, GError **error)
{
    return request->reviewers ||
           invocation_refuse(request->invocation, error, "say for whom, with --reviewer USER");
}

static bool assign(void *request, GError **error)
{
    return check_manages(request, error) && check_reviewer_given(request, error) &&
           change(request, BATCH_ASSIGNED, error);
}

static bool take(void *request, GError **error)
{
    return (visitor_present() || check_reviewer_given(request, error)) &&
           change(request, BATCH_TAKEN, error);
}

static bool release(void *request, GError **error)
{
    return change(request, BATCH_RELEASED, error);
}

static bool finish(void *request, GError **error)
{
    return change(request, BATCH_FINISHED, error);
}

static bool reopen(void *request, GError **error)
{
    return check_manages(request, error) && change(request, BATCH_REOPENED, error);
}

static bool remove_some(void *context, GError **error)
{
    const Request *request = context;
    if (request->invocation->count < 2 && !request->set)
        return invocation_refuse(request->invocation, error, "give a batch's name, or --set NAME");
    return check_manages(request, error) && change(request, BATCH_REMOVED, error);
}

static const Verb VERBS[] = {
    {"create", 1, 1, "query size reviewer decision " INQUIRY_OPTION_NAMES, create},
    {"list", 0, 0, "matter no-matter set reviewer", list},
    {"progress", 0, 0, "matter set reviewer", show_progress},
    {"assign", 1, 1, "matter reviewer reason", assign},
    {"take", 0, 1, "matter set reviewer", take},
    {"release", 1, 1, "matter reason", release},
    {"finish", 1, 1, "matter reason", finish},
    {"reopen", 1, 1, "matter reason", reopen},
    {"remove", 0, 1, "matter set reason", remove_some},
    {0},
};

static bool open_request(Request *request, bool needs_matter, GError **error)
{
    InquiryOptions *asked = &request->asked;
    if (!inquiry_read(asked, (char *[]){request->query, NULL}, error))
        return false;
    if (needs_matter && !asked->inquiry.matter)
        return invocation_refuse(request->invocation, error,
                                 "batches belong to a matter, so give --matter NAME");
    request->visitor = visitor_present() ? visitor_present()->user : NULL;
    return (asked->archive = invocation_open(request->invocation, error)) &&
           (request->catalog = catalog_open(asked->archive, error)) &&
           (request->users = users_load(request->catalog, error)) &&
           (request->definitions = definitions_load(request->catalog, error)) &&
           user_find_matter(request->visitor, request->definitions, asked->inquiry.matter,
                            &request->matter, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("query", &request.query, "QUERY", "With create: the items to review"),
        OPTION_TEXT("size", &request.size, "N", "With create: how many items a batch has at most"),
        OPTION_TEXTS("decision", &request.decisions, "TAG",
                     "With create: a tag that counts as a decision; else any does"),
        OPTION_TEXTS("reviewer", &request.reviewers, "USER", "Whose the batches are, or are to be"),
        OPTION_TEXT("set", &request.set, "NAME", "Only the batches that were created under it"),
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why, for the ledger"),
        OPTIONS_INQUIRY(&request.asked),
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, VERBS, error);
    return verb && open_request(&request, verb->run != list, error) && verb->run(&request, error);
}

const Command command_batch = {
    "batch",
    "create SET | list | progress | take [NAME] | assign|release|finish|reopen|remove NAME",
    "Divide a matter's review into batches, hand them out, and follow its progress\n\n"
    "  muniment batch create First --matter Acme --query 'price*' --families --size 100 \\\n"
    "      --decision Responsive --decision 'Not responsive'\n"
    "  muniment batch take --matter Acme --reviewer ana\n"
    "  muniment search --matter Acme --whole-archive undecided:First-001\n\n"
    "Creating a set again batches only what is new to it.",
    run};
