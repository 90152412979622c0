#include "app/cli/commands.h"
#include "app/cli/hit_json.h"
#include "base/encoding.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"

#include <inttypes.h>
#include <unistd.h>

enum { SNIPPET_WIDTH = 160, INDENT = 4 };

typedef struct {
    Searcher *searcher;
    Query *query;
    Narrowing narrowing;
    gboolean json, count, no_snippets;
    uint64_t limit, shown;
    GError *lost_text; /* the first snippet that could not be made */
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->searcher, searcher_free);
    g_clear_pointer(&request->query, query_free);
    g_clear_error(&request->lost_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static void print_json_hit(const Hit *hit, const Snippet *snippet)
{
    g_autoptr(Json) object = hit_json(hit);
    if (snippet) {
        const char *text = snippet->text->str;
        Json *highlights = json_array();
        for (unsigned i = 0; i < snippet->highlights->len; i++) {
            Highlight span = g_array_index(snippet->highlights, Highlight, i);
            json_array_append_new(
                highlights, json_pack("[II]", (json_int_t)g_utf8_strlen(text, (long)span.start),
                                      (json_int_t)g_utf8_strlen(text, (long)span.end)));
        }
        json_put(object, "snippet", json_string(text));
        json_put(object, "highlights", highlights);
    }
    print_json(object);
}

static void print_snippet(const Snippet *snippet)
{
    const char *text = snippet->text->str;
    size_t done = 0;
    print_styled(STYLE_PLAIN, "%*s", INDENT, "");
    for (unsigned i = 0; i < snippet->highlights->len; i++) {
        Highlight span = g_array_index(snippet->highlights, Highlight, i);
        print_styled(STYLE_PLAIN, "%.*s", (int)(span.start - done), text + done);
        print_styled(STYLE_MATCH, output_has_color() ? "%.*s" : "[%.*s]",
                     (int)(span.end - span.start), text + span.start);
        done = span.end;
    }
    print_line("%s", text + done);
}

static void print_hit(const Hit *hit, const Snippet *snippet)
{
    const Item *item = hit->item;
    print_styled(STYLE_ID, "%s  ", id_text(hit->id).text);
    print_styled(STYLE_PATH, "%s%s%s", hit->record->path, item->number ? " > " : "",
                 item->number ? item->name : "");
    print_styled(STYLE_FAINT, "  v%" PRIu64, hit->record->version);
    if (item->measures[MEASURE_DATE] != TIMESTAMP_UNKNOWN)
        print_styled(STYLE_FAINT, "  %.10s", timestamp_text(item->measures[MEASURE_DATE]).text);
    if (hit->custodian)
        print_styled(STYLE_FAINT, "  %s", hit->custodian);
    if (item->reason)
        print_styled(STYLE_FAINT, "  (%s)", item->reason);
    print_raw("\n");
    if (snippet && snippet->text->len)
        print_snippet(snippet);
}

static bool on_hit(void *context, const Hit *hit, GError **error)
{
    Request *request = context;
    if (request->shown == request->limit)
        return true;
    request->shown++;
    unsigned columns = request->json ? 0 : output_width(STDOUT_FILENO);
    size_t width = columns > 40 ? MIN(columns - 2 * INDENT, SNIPPET_WIDTH) : SNIPPET_WIDTH;
    g_autoptr(Snippet) snippet =
        request->no_snippets ? NULL
                             : searcher_snippet(request->searcher, request->query, hit, width,
                                                request->lost_text ? NULL : &request->lost_text);
    if (request->json)
        print_json_hit(hit, snippet);
    else
        print_hit(hit, snippet);
    return output_check(error);
}

static bool parse(Invocation *invocation, Request *request, GError **error)
{
    g_autofree char *as_of = NULL;
    g_autofree char *syntax = NULL;
    g_autofree char *limit = NULL;
    g_autofree char *color = NULL;
    gboolean latest = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("count", &request->count, "Print only the number of hits"),
        OPTION_FLAG("latest", &latest, "Only each document's newest version"),
        OPTION_TEXT("as-of", &as_of, "TIME",
                    "Only what was at its source at this time or day's end"),
        OPTION_TEXT("limit", &limit, "N", "Show the first N hits, and count all"),
        OPTION_FLAG("no-snippets", &request->no_snippets, "Show no passage with each hit"),
        OPTION_TEXT("color", &color, "WHEN", "auto, always or never"),
        OPTION_TEXT("syntax", &syntax, "NAME", "The query's syntax: dtsearch"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, UINT_MAX, error) ||
        !output_choose_color(color, error))
        return false;
    request->json = invocation->json;
    request->narrowing = (Narrowing){latest, TIMESTAMP_UNKNOWN};
    request->limit = UINT64_MAX;
    if (syntax && g_ascii_strcasecmp(syntax, "dtsearch") != 0)
        return fail(error, FAULT_REFUSED, "the syntax '%s' is not supported; use dtsearch", syntax);
    if (limit && !decimal_parse(limit, &request->limit))
        return fail(error, FAULT_REFUSED, "--limit cannot be '%s'; give a whole number", limit);
    if (as_of && !timestamp_parse(as_of, &(int64_t){0}, &request->narrowing.as_of, error))
        return false;
    g_autofree char *text = g_strjoinv(" ", invocation->operands);
    request->query = query_parse(text, error);
    return request->query;
}

static void print_tally(const Request *request, const Tally *tally)
{
    if (request->count)
        print_line("%" PRIu64, tally->hits);
    g_autofree char *shown = request->count || request->shown == tally->hits
                                 ? g_strdup("")
                                 : g_strdup_printf(" (%s shown)", count_text(request->shown).text);
    notice("%s%s in %s; %s could not be wholly searched%s",
           counted(tally->hits, "hit", "hits").text, shown,
           counted(tally->items, "item", "items").text, count_text(tally->unsearchable).text,
           tally->unsearchable ? " (see 'muniment exceptions')" : "");
}

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive = NULL;
    g_auto(Request) request = {0};
    archive = parse(invocation, &request, error) ? invocation_open(invocation, error) : NULL;
    request.searcher = archive ? searcher_open(archive, error) : NULL;
    if (!request.searcher)
        return false;
    const GPtrArray *warnings = query_warnings(request.query);
    for (unsigned i = 0; i < warnings->len; i++)
        notice("%s", (const char *)warnings->pdata[i]);
    Tally tally = {0};
    if (!searcher_find(request.searcher, request.query, &request.narrowing,
                       request.count ? NULL : on_hit, &request, &tally, error))
        return false;
    print_tally(&request, &tally);
    const char *shortfall = searcher_shortfall(request.searcher);
    if (shortfall)
        return fail(error, FAULT_FAILED, "these hits may not be all: %s", shortfall);
    return !request.lost_text ||
           fail(error, FAULT_DAMAGED, "these are all the hits, but some have no snippet: %s",
                request.lost_text->message);
}

const Command command_search = {
    "search", "QUERY",
    "Find items in every version of every document\n\n"
    "Words side by side are a phrase. Operators: AND, OR, NOT, W/5, PRE/5, NOT W/5.\n"
    "Wildcards: * ? =. Fields: name:, custodian:, from:, date:2019..2020, size>1MB and more.",
    run};
