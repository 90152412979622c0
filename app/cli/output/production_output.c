#include "app/cli/output/production_output.h"

#include "app/cli/output.h"
#include "base/notice.h"
#include "base/size.h"

enum { LISTED_MOST = 20 };

static void print_trouble(const Json *row)
{
    print_line("  %s (%s): %s", json_text_of(row, "number"), json_text_of(row, "id"),
               json_text_of(row, "why"));
}

static void print_disagreement(const Json *row)
{
    print_line("  %s and its %s %s", json_text_of(row, "item"),
               g_str_equal(json_text_of(row, "kind"), "family") ? "parent" : "duplicate",
               json_text_of(row, "other"));
}

static void print_finding(const Json *row)
{
    const char *of = json_text_of(row, "of");
    print_line("  %s %s%s%s", json_text_of(row, "where"), json_text_of(row, "what"), of ? " " : "",
               of ? of : "");
}

static void print_list(const Json *list, const char *heading, void (*print)(const Json *), bool all)
{
    size_t count = json_array_size(list);
    if (count)
        print_line("%s (%s):", heading, count_text(count).text);
    for (size_t i = 0; i < (all ? count : MIN(count, LISTED_MOST)); i++)
        print(json_array_get(list, i));
    if (!all && count > LISTED_MOST)
        print_line("  and %s more, which --json lists", count_text(count - LISTED_MOST).text);
}

static void print_counted(const Json *report, const char *key, const char *one, const char *several)
{
    uint64_t count = json_count_of(report, key);
    if (count)
        print_line("  %9s  %s", count_text(count).text, count == 1 ? one : several);
}

static void print_count(const Json *report, const char *key, const char *label)
{
    print_counted(report, key, label, label);
}

void print_production(const Json *report, bool all)
{
    const char *kind = json_text_of(report, "kind"), *folder = json_text_of(report, "folder");
    const Json *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        notice("%s", json_string_value(json_array_get(warnings, i)));
    bool review = g_str_equal(kind, "review");
    g_autofree char *range =
        g_strdup_printf(", %s to %s", json_text_of(report, "first"), json_text_of(report, "last"));
    print_line("The %s '%s'%s: %s%s%s", review ? "review export" : kind,
               json_text_of(report, "name"),
               json_is_false(json_object_get(report, "finished")) ? " is NOT FINISHED" : "",
               counted(json_count_of(report, "documents"), "document", "documents").text,
               review ? "" : range, g_str_equal(kind, "draft") ? "; no number is spent" : "");
    print_counted(report, "families", "family", "families");
    if (!review)
        print_counted(report, "pages", "page", "pages");
    print_counted(report, "natives", "native", "natives");
    print_count(report, "withheld", "withheld");
    print_count(report, "redacted", "redacted");
    print_counted(report, "enclosing",
                  "without a native, since it holds what is withheld or redacted",
                  "without a native, since they hold what is withheld or redacted");
    print_counted(report, "duplicates", "left out as a duplicate", "left out as duplicates");
    print_count(report, "produced_before", "left out as produced before");
    print_counted(report, "unsearchable",
                  "item in scope could not be wholly searched; see 'muniment exceptions'",
                  "items in scope could not be wholly searched; see 'muniment exceptions'");
    if (json_text_of(report, "offline"))
        print_line("Volumes to attach: %s", json_text_of(report, "offline"));
    print_list(json_object_get(report, "troubles"), "Not shown in full", print_trouble, all);
    print_list(json_object_get(report, "disagreements"), "Tags that disagree", print_disagreement,
               all);
    print_list(json_object_get(report, "findings"), "Found by its own check", print_finding, true);
    if (folder)
        print_line("It is in %s.", folder);
}
