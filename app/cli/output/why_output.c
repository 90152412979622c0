#include "app/cli/commands/why_facts.h"
#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "app/cli/output/certificate_words.h"

#include <inttypes.h>

static bool is_set(const Json *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* A line under a heading, unless the member is null. */
static void print_member(const char *label, const Json *object, const char *key)
{
    if (json_text_of(object, key))
        print_line("  %-11s%s", label, json_text_of(object, key));
}

static void print_stamp(const char *label, const Json *object, const char *key)
{
    g_autofree char *at = g_strconcat(key, "_at", NULL), *by = g_strconcat(key, "_by", NULL);
    print_line("  %-11s%s by %s", label, json_text_of(object, at), json_text_of(object, by));
}

static void print_period(const Json *class, const Json *period)
{
    print_member("Keep", period, "period");
    if (!json_text_of(period, "start")) {
        print_line("%15sNot begun: %s", "", json_text_of(period, "note"));
        return;
    }
    print_line("%15sFrom %s: %s", "", json_text_of(period, "start"), json_text_of(period, "note"));
    if (json_text_of(class, "cutoff"))
        print_line("%15sCut off on %s (%s)", "", json_text_of(period, "cutoff"),
                   json_text_of(class, "cutoff"));
    print_line("%15sTo the end of %s", "", json_text_of(period, "last_day"));
}

static void print_class(const Json *facts, const Json *class)
{
    const Json *periods = json_object_get(class, "periods");
    bool decides = json_array_size(json_object_get(facts, "classes")) > 1 &&
                   json_equal(json_object_get(facts, "class"), json_object_get(class, "class"));
    print_line("Class '%s'%s", json_text_of(class, "class"),
               decides ? ", which keeps it longest" : "");
    print_member("Authority", class, "authority");
    print_line("  %-11s'%s', line %" PRIu64 ": %s", "Rule", json_text_of(class, "rule"),
               json_count_of(class, "rule_line"), json_text_of(class, "fit"));
    for (size_t i = 0; i < json_array_size(periods); i++)
        print_period(class, json_array_get(periods, i));
    if (!json_array_size(periods))
        print_line("  %-11sfor ever", "Keep");
    else if (json_text_of(class, "last_day"))
        print_line("  %-11s%s, after %s", "Then", json_text_of(class, "then"),
                   json_text_of(class, "last_day"));
    else
        print_line("  %-11s%s, on a date not yet known", "Then", json_text_of(class, "then"));
}

static void print_hold(G_GNUC_UNUSED const Json *facts, const Json *hold)
{
    print_line("Hold '%s'", json_text_of(hold, "name"));
    print_member("Matter", hold, "matter");
    print_member("Reason", hold, "reason");
    print_stamp("Placed", hold, "placed");
    print_member("Applies", hold, "how");
}

static void print_decision(G_GNUC_UNUSED const Json *facts, const Json *decision)
{
    const char *plan = json_text_of(decision, "plan"), *until = json_text_of(decision, "until");
    if (until)
        print_line("Deferred in the plan %s until %.10s%s", plan, until,
                   is_set(decision, "in_force") ? "" : ", which no longer counts");
    else
        print_line("Struck from the plan %s", plan);
    print_member("Reason", decision, "reason");
    print_stamp("Decided", decision, "decided");
}

static void print_erasure(G_GNUC_UNUSED const Json *facts, const Json *erasure)
{
    static const char *const outcomes[][2] = {
        {"due", "nothing stands in its way"},
        {"held", "it waits until no hold is on the record"},
        {"deferred", "it was deferred"},
        {"locked", "it waits for the end of a locked period"},
        {"retained", "it waits for the end of a period that does not yield"},
    };
    print_line("Request '%s' to erase it%s", json_text_of(erasure, "name"),
               g_strcmp0(json_text_of(erasure, "ground"), "mistake") ? ""
                                                                     : ", as captured by mistake");
    print_member("Reason", erasure, "reason");
    print_stamp("Made", erasure, "made");
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        if (g_strcmp0(json_text_of(erasure, "standing"), outcomes[i][0]) == 0)
            print_line("  %-11s%s", "Now", outcomes[i][1]);
    print_member("Class", erasure, "kept_by");
    print_member("Authority", erasure, "authority");
}

static void print_plan(G_GNUC_UNUSED const Json *facts, const Json *plan)
{
    print_line("Listed in the open plan %s%s", json_text_of(plan, "plan"),
               is_set(plan, "would_destroy") ? "" : ", whose run would pass it over");
    print_member("Request", plan, "request");
    print_stamp("Made", plan, "made");
    print_line("  %-11s%" PRIu64 " of %" PRIu64, "Approvals", json_count_of(plan, "approvals"),
               json_count_of(plan, "approvals_needed"));
}

static void print_kept(const Json *facts)
{
    static const struct {
        const char *key;
        void (*print)(const Json *facts, const Json *each);
    } lists[] = {{"classes", print_class},      {"holds", print_hold},
                 {"deferrals", print_decision}, {"strikes", print_decision},
                 {"erasures", print_erasure},   {"plans", print_plan}};
    const Json *policy = json_object_get(facts, "policy");
    const char *title = json_text_of(policy, "title");
    uint64_t entry = json_count_of(policy, "entry");
    g_autofree char *origin =
        entry ? g_strdup_printf("applied in entry %" PRIu64, entry) : g_strdup("the default");
    print_line("  %-11s%s%s%s%s; its days are in %s", "Policy", title ? title : "",
               title ? ", " : "", origin, is_set(policy, "locked") ? ", locked" : "",
               json_text_of(policy, "zone"));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const Json *list = json_object_get(facts, lists[i].key);
        for (size_t j = 0; j < json_array_size(list); j++) {
            print_raw("\n");
            lists[i].print(facts, json_array_get(list, j));
        }
    }
}

static void print_destroyed(const Json *facts)
{
    const Json *approvals = json_object_get(facts, "approvals");
    g_autofree char *by = certificate_person(json_object_get(facts, "operator"));
    print_member("Class", facts, "class");
    print_member("Authority", facts, "authority");
    print_member("Reason", facts, "reason");
    for (size_t i = 0; i < json_array_size(approvals); i++) {
        const Json *approval = json_array_get(approvals, i);
        g_autofree char *name = certificate_person(approval);
        print_line("  %-11s%s by %s", "Approved", json_text_of(approval, "time"), name);
        print_member("", approval, "meaning");
    }
    print_line("  %-11s%s by %s", "Destroyed", json_text_of(facts, "destroyed"), by);
    if (is_set(facts, "at_source"))
        print_line("  %-11sIt was then still at its source: %s", "Source",
                   certificate_source_name(facts));
    if (is_set(facts, "unfinished"))
        print_line("  %-11s%s", "Unfinished", CERTIFICATE_UNFINISHED);
    print_line("  %-11smuniment certificate %s", "Proof", json_text_of(facts, "plan"));
}

void print_why(const Json *facts)
{
    const char *path = json_text_of(facts, "path"), *item = json_text_of(facts, "item");
    if (item)
        print_line("%s lies inside %s, and is kept or destroyed with it.", item,
                   json_text_of(facts, "id"));
    if (path)
        print_line("%s  %s, version %" PRIu64, json_text_of(facts, "id"), path,
                   json_count_of(facts, "version"));
    else
        print_line("%s", json_text_of(facts, "id"));
    print_member("Captured", facts, "captured");
    print_member("Custodian", facts, "custodian");
    if (path)
        print_kept(facts);
    else
        print_destroyed(facts);
    print_raw("\n");
    print_line("%s", json_text_of(facts, "conclusion"));
}
