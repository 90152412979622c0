#include "retention/schedule/classifier.h"

#include "discovery/index/sift.h"
#include "retention/schedule/rule_items.h"
#include "retention/schedule/rule_names.h"
#include "retention/schedule/rule_query.h"

typedef struct {
    const Rule *rule;
    RuleQueries queries;
    RuleItems items;
    bool used;
} Trial;

struct Classifier {
    Scope *scope;
    const Policy *policy;
    const Shifts *shifts;
    GPtrArray *warnings;
    Trial *trials; /* by rule */
    RuleNames *names;
    ItemSet *matched; /* by any rule, or lying in an item that is */
    GArray *placings;
};

/* Moves the scope's warnings to ours, as being about one rule. */
static void pass_on_warnings(Classifier *classifier, const Rule *rule)
{
    GPtrArray *lines = classifier->scope->warnings;
    for (unsigned i = 0; i < lines->len; i++)
        policy_warn(classifier->policy, rule->line, classifier->warnings, "%s",
                    (const char *)lines->pdata[i]);
    g_ptr_array_set_size(lines, 0);
}

/* A rule that was added since the lock may have no meaning under the site words of then. */
static bool read_query(Scope *scope, const Rule *rule, const Shifts *shifts, RuleQueries *queries,
                       GError **error)
{
    queries->now = rule_query_parse(scope, rule->query, shifts, error);
    if (queries->now && shifts && shifts->lexicon) {
        Dialect dialect = scope->dialect;
        dialect.lexicon = shifts->lexicon;
        queries->at_lock = query_parse(rule->query, &dialect, NULL);
    }
    return queries->now;
}

Classifier *classifier_new(Scope *scope, const Policy *policy, const Shifts *shifts,
                           GPtrArray *warnings, GError **error)
{
    g_autoptr(Classifier) classifier = g_new(Classifier, 1);
    *classifier = (Classifier){scope,
                               policy,
                               shifts,
                               warnings,
                               g_new0(Trial, policy->rules->len),
                               rule_names_new(policy, searcher_custodians(scope->searcher)),
                               itemset_new(scope->items->bound),
                               g_array_new(false, false, sizeof(Placing))};
    g_ptr_array_set_size(scope->warnings, 0);
    for (unsigned i = 0; i < policy->rules->len; i++) {
        Trial *trial = &classifier->trials[i];
        const Rule *rule = trial->rule = policy->rules->pdata[i];
        if (rule->query && !read_query(scope, rule, shifts, &trial->queries, error)) {
            policy_blame(policy, rule->query_line, error);
            return NULL;
        }
        pass_on_warnings(classifier, rule);
    }
    return g_steal_pointer(&classifier);
}

bool classifier_begin(Classifier *classifier, const NumberSet *among, GError **error)
{
    Scope *scope = classifier->scope;
    g_autoptr(ItemSet) items =
        among ? index_in_records(searcher_index(scope->searcher), among, scope->items, error)
              : itemset_copy(scope->items);
    if (!items)
        return catalog_advise_rebuild(error);
    for (unsigned i = 0; i < classifier->policy->rules->len; i++) {
        Trial *trial = &classifier->trials[i];
        rule_items_clear(&trial->items);
        if (rule_tests_items(trial->rule) &&
            !rule_items_find(scope, trial->rule, trial->queries, items, classifier->shifts,
                             &trial->items, error))
            return false;
        pass_on_warnings(classifier, trial->rule);
    }
    return true;
}

static bool is_misdated(const Subject *subject, size_t place)
{
    const RosterItem *item = subject_item(subject, place);
    return time_is_absurd(item->date, subject->record->captured) ||
           time_is_absurd(subject->roster->items[item->head].date, subject->record->captured);
}

/* Whether the match would turn on a date that is absurd, or that a document lacks. */
static bool doubts_date(const RuleItems *items, const Subject *subject, size_t place)
{
    uint32_t slot = subject->slots[place];
    if (!items->with_some_date || !itemset_has(items->with_some_date, slot) ||
        itemset_has(items->with_any_date, slot))
        return false;
    return is_misdated(subject, place) ||
           (subject_item(subject, place)->date == TIMESTAMP_UNKNOWN &&
            subject_is_document(subject, place) && !itemset_has(items->sure, slot));
}

/* With `marking`, the items that match count as covered. */
static Fit fit_items(Classifier *classifier, const RuleItems *items, const Subject *subject,
                     bool marking)
{
    Fit fit = numberset_has(items->former, subject->record->entry) ? FIT_FORMER : FIT_NONE;
    for (size_t i = 0; i < subject->count; i++) {
        uint32_t slot = subject->slots[i];
        bool doubted = doubts_date(items, subject, i);
        if (!doubted && itemset_has(items->sure, slot)) {
            fit = MAX(fit, i ? FIT_PART : FIT_WHOLE);
            if (marking)
                itemset_add(classifier->matched, slot);
        } else if (doubted || itemset_has(items->possible, slot))
            fit = MAX(fit, FIT_DOUBT);
    }
    return fit;
}

static bool is_recent_match(const RuleItems *items, const Subject *subject)
{
    for (size_t i = 0; items->sure && i < subject->count; i++)
        if (itemset_has(items->recent, subject->slots[i]) &&
            itemset_has(items->sure, subject->slots[i]))
            return true;
    return false;
}

static bool has_all_documents(Classifier *classifier, const Subject *subject)
{
    bool all = true, any = false;
    for (size_t i = 0; i < subject->count; i++) {
        uint32_t slot = subject->slots[i], parent = subject_item(subject, i)->parent;
        if (parent != SLOT_NONE && itemset_has(classifier->matched, parent))
            itemset_add(classifier->matched, slot);
        if (subject_is_document(subject, i)) {
            any = true;
            all &= itemset_has(classifier->matched, slot);
        }
    }
    return all && any;
}

static void place(Classifier *classifier, Trial *trial, Fit fit)
{
    trial->used |= fit > FIT_DOUBT;
    for (unsigned i = 0; i < classifier->placings->len; i++) {
        Placing *placing = &g_array_index(classifier->placings, Placing, i);
        if (placing->rule->class != trial->rule->class)
            continue;
        if (fit > placing->fit)
            *placing = (Placing){trial->rule, fit};
        return;
    }
    g_array_append_vals(classifier->placings, &(Placing){trial->rule, fit}, 1);
}

const GArray *classifier_place(Classifier *classifier, const Subject *subject, bool *covered)
{
    unsigned rules = classifier->policy->rules->len;
    g_array_set_size(classifier->placings, 0);
    rule_names_turn_to(classifier->names, subject);
    *covered = false;
    bool recent = false, firm = false;
    for (unsigned i = 0; i < rules; i++) {
        Trial *trial = &classifier->trials[i];
        Fit fit = trial->rule->reach == REACH_OTHERS
                      ? FIT_NONE
                      : rule_names_fit(classifier->names, i, subject->record);
        if (fit && trial->items.sure) {
            Fit inside = fit_items(classifier, &trial->items, subject, fit == FIT_WHOLE);
            fit = MIN(fit, inside);
        }
        if (fit)
            place(classifier, trial, fit);
        bool shifted = fit && classifier->shifts && is_recent_match(&trial->items, subject);
        *covered |= fit == FIT_WHOLE;
        firm |= fit == FIT_WHOLE && !shifted;
        recent |= shifted;
    }
    /* What only a shift has covered may have been among the others, and stays there too. */
    *covered = *covered || has_all_documents(classifier, subject);
    if (*covered && (firm || !recent))
        return classifier->placings;
    Fit fit = *covered ? FIT_FORMER : FIT_WHOLE;
    for (unsigned i = 0; i < rules; i++) {
        if (classifier->trials[i].rule->reach == REACH_OTHERS) {
            place(classifier, &classifier->trials[i], fit);
            *covered = true;
        }
    }
    return classifier->placings;
}

void classifier_warn_of_unused(Classifier *classifier)
{
    rule_names_warn_of_unknown(classifier->names, classifier->warnings);
    for (unsigned i = 0; i < classifier->policy->rules->len; i++) {
        const Rule *rule = classifier->trials[i].rule;
        if (rule->reach == REACH_TESTED && !classifier->trials[i].used)
            policy_warn(classifier->policy, rule->line, classifier->warnings,
                        "the rule '%s' matches no record", rule->name);
    }
    g_autoptr(NumberSet) ruled = numberset_new();
    for (unsigned i = 0; i < classifier->policy->rules->len; i++)
        numberset_add(ruled, classifier->trials[i].rule->class->number);
    for (unsigned i = 0; i < classifier->policy->classes->len; i++) {
        const RecordClass *class = classifier->policy->classes->pdata[i];
        if (!numberset_has(ruled, i))
            policy_warn(classifier->policy, class->line, classifier->warnings,
                        "no rule puts records in the class '%s'", class->name);
    }
}

void classifier_free(Classifier *classifier)
{
    for (unsigned i = 0; i < classifier->policy->rules->len; i++) {
        g_clear_pointer(&classifier->trials[i].queries.now, query_free);
        g_clear_pointer(&classifier->trials[i].queries.at_lock, query_free);
        rule_items_clear(&classifier->trials[i].items);
    }
    g_free(classifier->trials);
    rule_names_free(classifier->names);
    g_free(classifier->matched);
    g_array_unref(classifier->placings);
    g_free(classifier);
}
