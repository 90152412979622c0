#include "app/cli/commands/why_facts.h"
#include "app/cli/labels.h"
#include "app/cli/output/certificate_words.h"

/* The first in an array of `facts` whose member `key` equals `value`, which this takes. */
static const Json *first_with(const Json *facts, const char *array, const char *key, Json *value)
{
    g_autoptr(Json) sought = value;
    const Json *list = json_object_get(facts, array);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_object_get(json_array_get(list, i), key), sought))
            return json_array_get(list, i);
    return NULL;
}

static bool is_in_state(const Json *facts, const char *state)
{
    return g_strcmp0(json_text_of(facts, "state"), state) == 0;
}

static char *of_destroyed(const Json *facts)
{
    const char *ground = json_text_of(facts, "ground");
    return g_strdup_printf("It was destroyed on %.10s under the plan %s, because %s.",
                           json_text_of(facts, "destroyed"), json_text_of(facts, "plan"),
                           g_strcmp0(ground, "expiry") == 0    ? "its retention period had ended"
                           : g_strcmp0(ground, "mistake") == 0 ? "it had been captured by mistake"
                                                               : "its erasure was requested");
}

static char *of_held(const Json *facts, const Json *holds)
{
    size_t count = json_array_size(holds);
    GString *words =
        g_string_new(count > 1 ? "It is kept because the holds " : "It is kept because the hold ");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(words, "%s'%s'",
                               !i              ? ""
                               : i + 1 < count ? ", "
                                               : " and ",
                               json_text_of(json_array_get(holds, i), "name"));
    g_string_append(words, count > 1 ? " are on it" : " is on it");
    const char *last_day = json_text_of(facts, "last_day");
    if (is_in_state(facts, "running"))
        g_string_append_printf(words, ", and in any case its period runs to the end of %s",
                               last_day);
    else if (last_day)
        g_string_append_printf(words, ", though its period ended on %s", last_day);
    else
        g_string_append(words, ", and the policy keeps it too");
    return g_string_free(g_string_append_c(words, '.'), false);
}

static char *of_listed(const Json *facts)
{
    const Json *plans = json_object_get(facts, "plans"), *found = NULL;
    for (size_t i = 0; i < json_array_size(plans); i++) {
        const Json *plan = json_array_get(plans, i);
        if (!json_is_true(json_object_get(plan, "would_destroy")))
            continue;
        if (json_count_of(plan, "approvals") >= json_count_of(plan, "approvals_needed"))
            return g_strdup_printf("It will be destroyed when the approved plan %s is run.",
                                   json_text_of(plan, "plan"));
        found = plan;
    }
    return found ? g_strdup_printf("It is listed for destruction in the plan %s, and is kept until "
                                   "that is approved and run.",
                                   json_text_of(found, "plan"))
                 : NULL;
}

static char *of_waiting(const Json *facts)
{
    const Json *class =
        first_with(facts, "classes", "class", json_incref(json_object_get(facts, "class")));
    const Json *period = first_with(class, "periods", "start", json_null());
    return g_strdup_printf("It is kept as '%s', with no end yet: %s.", json_text_of(facts, "class"),
                           period ? json_text_of(period, "note") : "its period has not begun");
}

static char *of_policy(const Json *facts)
{
    const char *class = json_text_of(facts, "class"), *last_day = json_text_of(facts, "last_day");
    if (is_in_state(facts, "uncovered"))
        return g_strdup_printf(
            "It is kept because no rule of the policy covers %s.",
            json_array_size(json_object_get(facts, "classes")) ? "the whole of it" : "it");
    if (is_in_state(facts, "permanent"))
        return g_strdup_printf("It is kept for ever, as '%s'.", class);
    if (is_in_state(facts, "open"))
        return of_waiting(facts);
    if (is_in_state(facts, "running"))
        return g_strdup_printf(
            "It is kept as '%s' to the end of %s, and is then due for %s.", class, last_day,
            json_is_true(json_object_get(facts, "then_review")) ? "review" : "destruction");
    if (json_is_true(json_object_get(facts, "needed")))
        return g_strdup_printf(
            "Its period ended on %s, and it is kept for other records' sake: its "
            "family's, or those of a person in the directory whom a rule names.",
            last_day);
    const Json *deferral = first_with(facts, "deferrals", "in_force", json_true());
    if (deferral)
        return g_strdup_printf("Its period ended on %s, and it is kept because its destruction was "
                               "deferred until %.10s.",
                               last_day, json_text_of(deferral, "until"));
    return g_strdup_printf("Its period ended on %s, and it is kept %s.", last_day,
                           is_in_state(facts, "review")
                               ? "until a person has reviewed it"
                               : "only until a plan that lists it is approved and run");
}

char *why_conclusion(const Json *facts)
{
    if (is_in_state(facts, "destroyed"))
        return of_destroyed(facts);
    const Json *holds = json_object_get(facts, "holds");
    char *words = json_array_size(holds) ? of_held(facts, holds) : of_listed(facts);
    if (words)
        return words;
    const Json *erasure = first_with(facts, "erasures", "standing", json_string("due"));
    return erasure ? g_strdup_printf("The request '%s' asks for its erasure, and it is kept only "
                                     "until a plan for that is approved and run.",
                                     json_text_of(erasure, "name"))
                   : of_policy(facts);
}
