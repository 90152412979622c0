/* A plan's summary, for people. */
#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "app/cli/output/plan_summary.h"
#include "base/notice.h"
#include "base/size.h"

static const struct {
    const char *standing, *heading;
} SECTIONS[] = {
    {"due", "To destroy"},
    {"included", "To destroy, as included by a person"},
    {"review", "For review; kept unless included"},
    {"inside", "Larger records with a hit inside; only whole records are destroyed, so kept "
               "unless included"},
    {"other", "Other custodians' versions of the same documents; kept unless included"},
    {"copy", "Other records with the same bytes, or with them inside; kept unless included"},
    {"unsearchable", "Not wholly searchable, so they may concern it too; kept unless included"},
    {"deferred", "Deferred earlier"},
    {"held", "Kept by a hold"},
    {"locked", "Kept for a locked period"},
    {"retained", "Kept by a class that does not yield to erasure"},
    {"struck", "Struck earlier"},
};

static const char *text_or(const Json *object, const char *key, const char *otherwise)
{
    return json_text_of(object, key) ? json_text_of(object, key) : otherwise;
}

static SizeText size_of(const Json *object)
{
    return json_is_null(json_object_get(object, "bytes"))
               ? (SizeText){"size unknown"}
               : size_text(json_count_of(object, "bytes"));
}

static Counted records_of(const Json *object, const char *key)
{
    return counted(json_count_of(object, key), "record", "records");
}

static void print_section(const Json *groups, const char *standing, const char *heading)
{
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const Json *group = json_array_get(groups, i);
        if (!g_str_equal(json_text_of(group, "standing"), standing))
            continue;
        if (heading)
            print_line("%s:", heading);
        heading = NULL;
        uint64_t present = json_count_of(group, "at_source");
        g_autofree char *also =
            present ? g_strdup_printf("; %s still at the source", count_text(present).text) : NULL;
        print_line("  %9s  %9s  %s%s%s%s", count_text(json_count_of(group, "records")).text,
                   size_of(group).text, text_or(group, "class", "no class"),
                   json_text_of(group, "owner") ? "; owner " : "", text_or(group, "owner", ""),
                   also ? also : "");
    }
}

static void print_media(const Json *summary)
{
    const Json *media = json_object_get(summary, "media");
    if (json_array_size(media))
        print_line("Media to fetch; %s pending until they are attached:",
                   counted(json_count_of(summary, "pending"), "record stays", "records stay").text);
    for (size_t i = 0; i < json_array_size(media); i++)
        print_line("  %9s  %s", count_text(json_count_of(json_array_get(media, i), "records")).text,
                   json_text_of(json_array_get(media, i), "where"));
}

static void print_heading(const Json *summary)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (json_text_of(summary, "plan"))
        g_string_printf(line, "Plan %s", json_text_of(summary, "plan"));
    else
        g_string_assign(line, "Draft plan");
    g_string_append_printf(line, " (%s", json_text_of(summary, "ground"));
    if (json_text_of(summary, "request"))
        g_string_append_printf(line, ", request '%s'", json_text_of(summary, "request"));
    g_string_append(line, json_is_true(json_object_get(summary, "narrowed"))
                              ? ", of part of the archive)"
                              : ")");
    if (json_text_of(summary, "made_by"))
        g_string_append_printf(line, ", made by %s at %s", json_text_of(summary, "made_by"),
                               json_text_of(summary, "made_at"));
    print_line("%s", line->str);
}

static void print_deed(const Json *deed, const char *what, const char *key)
{
    g_autofree char *by = g_strconcat(key, "_by", NULL), *at = g_strconcat(key, "_at", NULL);
    print_line("%s  %s %s%s%s", json_text_of(deed, at), json_text_of(deed, by), what,
               json_text_of(deed, "reason") ? ": " : "", text_or(deed, "reason", ""));
}

static void print_history(const Json *summary)
{
    const Json *amendments = json_object_get(summary, "amendments");
    for (size_t i = 0; i < json_array_size(amendments); i++) {
        const Json *deed = json_array_get(amendments, i);
        g_autofree char *what = g_strdup_printf(
            "%s %s%s%s", json_text_of(deed, "change"), records_of(deed, "records").text,
            json_text_of(deed, "until") ? " until " : "", text_or(deed, "until", ""));
        print_deed(deed, what, "made");
    }
    const Json *approvals = json_object_get(summary, "approvals");
    for (size_t i = 0; i < json_array_size(approvals); i++)
        print_deed(json_array_get(approvals, i), "approved this list", "approved");
    const Json *end = json_object_get(summary, "end");
    g_autofree char *ran = g_strdup_printf("ran it: %s destroyed, %s held, %s no longer due",
                                           records_of(end, "records").text,
                                           count_text(json_count_of(end, "held")).text,
                                           count_text(json_count_of(end, "not_due")).text);
    const char *cancelled = json_text_of(summary, "request")
                                ? "cancelled it, and so withdrew the whole request"
                                : "cancelled it";
    if (json_is_object(end))
        print_deed(end, json_object_get(end, "held") ? ran : cancelled, "ended");
}

static void print_next_step(const Json *summary)
{
    const char *state = json_text_of(summary, "state"), *id = json_text_of(summary, "plan");
    uint64_t needed = json_count_of(summary, "approvals_needed");
    if (g_str_equal(state, "draft"))
        print_line("Nothing was recorded.");
    else if (g_str_equal(state, "approved"))
        print_line("It is approved. 'muniment dispose run %s' destroys these records.", id);
    else if (g_str_equal(state, "proposed") && json_array_size(json_object_get(summary, "groups")))
        print_line("It has %zu of %s. 'muniment dispose show %s --records' lists the records, and "
                   "'muniment dispose approve %s' approves.",
                   json_array_size(json_object_get(summary, "approvals")),
                   counted(needed, "approval", "approvals").text, id, id);
}

void print_plan_warnings(const Json *summary)
{
    const Json *warnings = json_object_get(summary, "warnings");
    print_flush();
    for (size_t i = 0; i < json_array_size(warnings); i++)
        notice("%s", json_string_value(json_array_get(warnings, i)));
}

void print_plan(const Json *summary, bool json)
{
    if (json) {
        print_json(summary);
        print_plan_warnings(summary);
        return;
    }
    print_heading(summary);
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        print_section(json_object_get(summary, "groups"), SECTIONS[i].standing,
                      SECTIONS[i].heading);
    if (json_count_of(summary, "uncovered"))
        print_line("Kept because no rule covers them: %s (see 'muniment policy uncovered')",
                   records_of(summary, "uncovered").text);
    print_line("The list: %s, %s; SHA-256 %s", records_of(summary, "due").text,
               size_of(summary).text, json_text_of(summary, "list"));
    if (json_count_of(summary, "at_source"))
        print_line("Still at the source, where Muniment deletes nothing: %s",
                   records_of(summary, "at_source").text);
    if (json_count_of(summary, "kept_since"))
        print_line("A run today would pass over %s: held, no longer due, or gone already",
                   records_of(summary, "kept_since").text);
    print_media(summary);
    print_history(summary);
    print_plan_warnings(summary);
    print_next_step(summary);
}
