#include "app/cli/inquiry_options.h"

#include "base/notice.h"
#include "base/size.h"

bool inquiry_open(InquiryOptions *options, const Invocation *invocation, char **words,
                  GError **error)
{
    options->query = words && *words ? g_strjoinv(" ", words) : NULL;
    options->inquiry = (Inquiry){
        .query = options->query,
        .syntax = options->syntax,
        .zone = options->zone,
        .family_dates = options->family_dates != 0,
        .stem = options->stem != 0,
        .synonyms = options->synonyms != 0,
        .within = options->within,
        .as_of = options->as_of,
        .latest = options->latest != 0,
        .families = options->families != 0,
    };
    options->archive = invocation_open(invocation, error);
    options->searcher = options->archive ? searcher_open(options->archive, error) : NULL;
    return options->searcher != NULL;
}

void inquiry_options_clear(InquiryOptions *options)
{
    g_clear_pointer(&options->searcher, searcher_free);
    g_clear_pointer(&options->archive, archive_free);
    g_free(options->query);
    g_free(options->syntax);
    g_free(options->zone);
    g_free(options->within);
    g_free(options->as_of);
}

void print_warnings(const Scope *scope)
{
    for (unsigned i = 0; i < scope->warnings->len; i++)
        notice("%s", (const char *)scope->warnings->pdata[i]);
}

void print_tally(const Result *result)
{
    if (result->undated)
        notice("a range of dates left out %s that would be hits if they had a date",
               counted(result->undated, "undated item", "undated items").text);
    g_autoptr(GString) line =
        g_string_new(counted(itemset_count(result->hits), "hit", "hits").text);
    if (result->scope->inquiry->families)
        g_string_append_printf(line, " (%s with their families)",
                               count_text(itemset_count(result->items)).text);
    notice("%s in %s; %s could not be wholly searched%s", line->str,
           counted(result->searched, "item", "items").text, count_text(result->unsearchable).text,
           result->unsearchable ? " (see 'muniment exceptions')" : "");
}

Json *tally_json(const Result *result)
{
    Json *object = json_object(), *warnings = json_array();
    json_put(object, "hits", json_of_count(itemset_count(result->hits)));
    json_put(object, "results", json_of_count(itemset_count(result->items)));
    json_put(object, "searched", json_of_count(result->searched));
    json_put(object, "unsearchable", json_of_count(result->unsearchable));
    json_put(object, "undated", json_of_count(result->undated));
    for (unsigned i = 0; i < result->scope->warnings->len; i++)
        json_array_append_new(warnings, json_of_bytes(result->scope->warnings->pdata[i]));
    json_put(object, "warnings", warnings);
    return object;
}

bool check_searched_all(const Searcher *searcher, GError **error)
{
    const char *shortfall = searcher_shortfall(searcher);
    return !shortfall || fail(error, FAULT_FAILED, "these hits may not be all: %s", shortfall);
}
