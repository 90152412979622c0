#include "discovery/review/timeline.h"
#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/hit_json.h"
#include "app/cli/output/listing.h"
#include "base/notice.h"
#include "base/sheet.h"
#include "base/size.h"
#include "base/timestamp.h"

enum { SNIPPET_WIDTH = 120 };

typedef struct {
    const Result *result;
    gboolean json, csv, changed, no_snippets;
    const Course *course;
    const Turn *turn;
    Json *object;
    uint64_t documents, steady, thinned;
} Telling;

static bool tell_title(void *context, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    Telling *telling = context;
    if (telling->json) {
        json_put(telling->object, "id", json_string(id_text(hit->id).text));
        json_put(telling->object, "path", json_of_bytes(hit->record->path));
        json_put(telling->object, "name", json_of_bytes(hit->item->name));
        json_put(telling->object, "versions", json_of_count(telling->course->versions));
        json_put(telling->object, "events", json_array());
    } else if (!telling->csv) {
        print_styled(STYLE_PATH, "%s%s%s", hit->record->path, hit->item->number ? " > " : "",
                     hit->item->number ? hit->item->name : "");
        print_styled(STYLE_FAINT, "  %s",
                     counted(telling->course->versions, "version", "versions").text);
        print_raw("\n");
    }
    return true;
}

static void add_json_turn(const Telling *telling, const Hit *hit, const Snippet *snippet)
{
    Json *event = hit_json(hit);
    json_put(event, "event", json_string(turn_name(telling->turn->kind)));
    json_put(event, "step", json_of_count(telling->turn->version));
    json_put(event, "time", json_of_time(telling->turn->time));
    if (snippet)
        json_put_snippet(event, snippet);
    json_array_append_new(json_object_get(telling->object, "events"), event);
}

static void print_csv_turn(const Telling *telling, const Hit *hit, const Snippet *snippet)
{
    GTimeZone *zone = telling->result->scope->dialect.zone;
    int64_t modified = hit->record->modified;
    g_autoptr(GString) row = g_string_new(NULL);
    sheet_put_number(row, (int64_t)telling->documents);
    sheet_put_text(row, turn_name(telling->turn->kind));
    sheet_put_text(row, id_text(hit->id).text);
    sheet_put_text(row, hit->record->path);
    sheet_put_text(row, hit->item->name);
    sheet_put_number(row, (int64_t)hit->record->version);
    sheet_put_text(row, timestamp_text_in(telling->turn->time, zone).text);
    sheet_put_text(row,
                   modified == TIMESTAMP_UNKNOWN ? NULL : timestamp_text_in(modified, zone).text);
    sheet_put_text(row, hit->custodian);
    sheet_put_text(row, snippet ? snippet->text->str : NULL);
    sheet_end_row(row);
    print_raw(row->str);
}

static void print_turn(const Telling *telling, const Hit *hit, const Snippet *snippet)
{
    static const char *const remarks[] = {
        [TURN_DROPPED] = "the file that held it no longer does",
        [TURN_UNKNOWN] = "this version could not be wholly searched",
        [TURN_DELETED] = "the document left its source",
    };
    const Turn *turn = telling->turn;
    GTimeZone *zone = telling->result->scope->dialect.zone;
    print_styled(STYLE_PLAIN, "  %-9s v%-3u ", turn_name(turn->kind), turn->version);
    print_styled(STYLE_ID, "%-10s", id_text(hit->id).text);
    print_styled(STYLE_FAINT, " seen %s", timestamp_text_in(turn->time, zone).text);
    if (remarks[turn->kind])
        print_styled(STYLE_PLAIN, "  %s", remarks[turn->kind]);
    else if (hit->record->modified != TIMESTAMP_UNKNOWN)
        print_styled(STYLE_FAINT, ", modified %s",
                     timestamp_text_in(hit->record->modified, zone).text);
    print_raw("\n");
    if (snippet && snippet->text->len)
        print_snippet(snippet);
}

static bool tell_turn(void *context, const Hit *hit, GError **error)
{
    const Telling *telling = context;
    const Result *result = telling->result;
    bool quoted = telling->turn->kind == TURN_APPEARED && !telling->no_snippets;
    g_autoptr(Snippet) snippet = quoted ? searcher_snippet(result->scope->searcher, result->query,
                                                           hit->item, SNIPPET_WIDTH, error)
                                        : NULL;
    if (quoted && !snippet)
        return false;
    if (telling->json)
        add_json_turn(telling, hit, snippet);
    else
        (telling->csv ? print_csv_turn : print_turn)(telling, hit, snippet);
    return true;
}

static bool tell_course(void *context, const Course *course, GError **error)
{
    Telling *telling = context;
    Searcher *searcher = telling->result->scope->searcher;
    telling->documents++;
    telling->thinned += course->destroyed > 0;
    telling->steady += course_is_steady(course);
    if (telling->changed && course_is_steady(course))
        return true;
    g_autoptr(Json) object = json_object();
    telling->course = course;
    telling->object = object;
    if (!searcher_visit(searcher, course->last_hit, tell_title, telling, error))
        return false;
    for (unsigned i = 0; i < course->turns->len; i++) {
        telling->turn = &g_array_index(course->turns, Turn, i);
        if (!searcher_visit(searcher, telling->turn->slot, tell_turn, telling, error))
            return false;
    }
    if (telling->json)
        print_json(object);
    return output_check(error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(InquiryOptions) asked = {0};
    g_autofree char *color = NULL;
    Telling telling = {0};
    const GOptionEntry options[] = {
        OPTIONS_SCOPE(&asked),
        OPTION_FLAG("changed", &telling.changed, "Leave out documents that always had the match"),
        OPTION_FLAG("csv", &telling.csv, "Print a table for a spreadsheet"),
        OPTION_FLAG("no-snippets", &telling.no_snippets, "Show no passages"),
        OPTION_TEXT("color", &color, "WHEN", "auto, always or never"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, UINT_MAX, error) ||
        !invocation_check_format(invocation, telling.csv, error) ||
        !output_choose_color(color, error) ||
        !inquiry_open(&asked, invocation, invocation->operands, error))
        return false;
    g_autoptr(Result) result = result_find(asked.searcher, &asked.inquiry, error);
    if (!result)
        return false;
    telling.result = result;
    telling.json = invocation->json;
    if (telling.csv)
        print_csv_heading("document,event,id,path,name,version,seen,modified,custodian,snippet");
    if (!timeline_each(result, tell_course, &telling, error))
        return false;
    print_warnings(result->scope);
    notice("%s had a match; in %s it came or went",
           counted(telling.documents, "document", "documents").text,
           count_text(telling.documents - telling.steady).text);
    if (telling.thinned)
        notice("%s versions that were destroyed, in which the match may have come or gone; "
               "'muniment history' lists them",
               counted(telling.thinned, "has", "have").text);
    print_tally(result);
    return check_searched_all(asked.searcher, error);
}

const Command command_timeline = {
    "timeline", "QUERY",
    "Show in which version of each document a passage appeared and vanished\n\n"
    "'muniment diff ID' then shows what else changed in that version.",
    run};
