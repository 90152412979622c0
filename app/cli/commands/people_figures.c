/* `people experts`, `people contacts`, and `people documents`, which lists what those count. */
#include "app/cli/commands/people_request.h"
#include "app/cli/output/hit_json.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/people/figures.h"

static const ItemSet *items_of(const PeopleRequest *request)
{
    return request->result ? request->result->items : request->scope->items;
}

static bool open_for_figures(PeopleRequest *request, bool needs_query, GError **error)
{
    const Invocation *invocation = request->invocation;
    if (needs_query && invocation->count == 1 && !request->asked.saved)
        return invocation_refuse(invocation, error, "give a query");
    return people_open(request, invocation->operands + 1, error);
}

static GArray *find_writers(PeopleRequest *request, GError **error)
{
    uint64_t unsigned_items = 0;
    GArray *dealings = dealings_of_writers(request->asked.searcher, request->parties,
                                           items_of(request), &unsigned_items, error);
    if (dealings && unsigned_items && !request->writer)
        notice("%s no sender or author", counted(unsigned_items, "hit names", "hits name").text);
    return dealings;
}

static GArray *find_correspondents(PeopleRequest *request, const Party *only, GError **error)
{
    Scope *scope = request->scope;
    g_autofree char *words = only ? party_words(only, scope->dialect.lexicon) : NULL;
    g_autoptr(ItemSet) items = dealings_narrow(scope, words, items_of(request), error);
    uint64_t unsearchable = 0;
    if (!items || (!request->result && !scope_count_unsearchable(scope, &unsearchable, error)))
        return NULL;
    if (unsearchable)
        notice("%s could not be wholly searched (see 'muniment exceptions')",
               counted(unsearchable, "item", "items").text);
    return dealings_of_correspondents(scope->searcher, request->parties, items, only, error);
}

static char *period_of(const Figure *figure)
{
    if (figure->first == TIMESTAMP_UNKNOWN)
        return g_strdup("undated");
    return g_strdup_printf("%.10s to %.10s", timestamp_text(figure->first).text,
                           timestamp_text(figure->last).text);
}

static Json *figure_json(const Figure *figure)
{
    Json *row = figure->other
                    ? json_pack("{so so so so}", "one", party_json(figure->person), "other",
                                party_json(figure->other), "sent", json_of_count(figure->sent),
                                "received", json_of_count(figure->received))
                    : party_json(figure->person);
    if (!figure->other)
        json_put(row, "documents", json_of_count(figure->sent));
    json_put(row, "first", json_of_time(figure->first));
    json_put(row, "last", json_of_time(figure->last));
    return row;
}

static void print_figure(const Figure *figure, bool heading)
{
    g_autofree char *person = party_text(figure->person), *period = period_of(figure);
    g_autofree char *other = figure->other ? party_text(figure->other) : NULL;
    if (heading && other)
        print_line("%8s  %8s  %-24s  %s", "Sent", "Received", "Dates", "By and with");
    else if (heading)
        print_line("%9s  %-24s  %s", "Documents", "Dates", "Writer");
    if (other)
        print_line("%8s  %8s  %-24s  %s with %s", count_text(figure->sent).text,
                   count_text(figure->received).text, period, person, other);
    else
        print_line("%9s  %-24s  %s", count_text(figure->sent).text, period, person);
}

static bool print_figures(const PeopleRequest *request, const GArray *dealings, const Party *first,
                          GError **error)
{
    g_autoptr(GArray) figures = figures_of(dealings, first);
    for (unsigned i = 0; i < MIN(figures->len, request->most); i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        g_autoptr(Json) row = request->invocation->json ? figure_json(figure) : NULL;
        if (row)
            print_json(row);
        else
            print_figure(figure, i == 0);
        if (!output_check(error))
            return false;
    }
    return people_conclude(request, figures->len, error);
}

bool people_experts(void *context, GError **error)
{
    g_autoptr(GArray) dealings =
        open_for_figures(context, true, error) ? find_writers(context, error) : NULL;
    return dealings && print_figures(context, dealings, NULL, error);
}

bool people_contacts(void *context, GError **error)
{
    PeopleRequest *request = context;
    const Party *only = NULL;
    if (!request->person && request->invocation->count == 1 && !request->asked.saved)
        return invocation_refuse(request->invocation, error, "give a query, or --person");
    if (!open_for_figures(request, false, error) ||
        (request->person && !(only = parties_find(request->parties, request->person, error))))
        return false;
    g_autoptr(GArray) dealings = find_correspondents(request, only, error);
    if (dealings && !dealings->len && only && !only->person && !only->address)
        notice("no one person is known as '%s' alone; find their address, and give that",
               only->handle);
    return dealings && print_figures(request, dealings, only, error);
}

typedef struct {
    const PeopleRequest *request;
    const Dealing *dealing;
} Printing;

static bool print_document(void *context, const Hit *hit, GError **error)
{
    const Printing *printing = context;
    ItemDetail detail;
    if (!searcher_detail(printing->request->asked.searcher, hit->item, &detail, error))
        return false;
    const char *subject = property_detail_find(&detail.properties, "subject");
    int64_t date = printing->dealing->date;
    if (printing->request->invocation->json) {
        g_autoptr(Json) row = hit_json(hit);
        json_put(row, "subject", json_of_bytes(subject));
        print_json(row);
    } else {
        print_line("%-10s  %-10.10s  %s  %s", id_text(hit->id).text,
                   date == TIMESTAMP_UNKNOWN ? "" : timestamp_text(date).text,
                   subject ? subject : hit->item->name, hit->record->path);
    }
    return output_check(error);
}

bool people_documents(void *context, GError **error)
{
    PeopleRequest *request = context;
    const Party *writer = NULL, *recipient = NULL;
    if (!request->writer)
        return invocation_refuse(request->invocation, error, "give --writer");
    if (!open_for_figures(request, !request->recipient, error) ||
        !(writer = parties_find(request->parties, request->writer, error)) ||
        (request->recipient &&
         !(recipient = parties_find(request->parties, request->recipient, error))))
        return false;
    g_autoptr(GArray) dealings =
        recipient ? find_correspondents(request, writer, error) : find_writers(request, error);
    uint64_t count = 0;
    for (unsigned i = 0; dealings && i < dealings->len; i++) {
        const Dealing *dealing = &g_array_index(dealings, Dealing, i);
        if (dealing->writer == writer && dealing->recipient == recipient &&
            count++ < request->most &&
            !searcher_visit(request->asked.searcher, dealing->slot, print_document,
                            &(Printing){request, dealing}, error))
            return false;
    }
    return dealings && people_conclude(request, count, error);
}
