#include "retention/holds/hold_survey.h"

#include "base/timestamp.h"
#include "discovery/index/sift.h"
#include "retention/holds/hold_freshness.h"

static bool count_items(HoldSurvey *survey, GError **error)
{
    const Index *index = searcher_index(survey->searcher);
    const NumberSet *records = coverage_records(survey->coverage);
    g_autoptr(ItemSet) items = index_in_records(index, records, index_current(index), error);
    g_autoptr(ItemSet) flawed = items ? index_flawed(index, items, error) : NULL;
    g_autoptr(NumberSet) read = numberset_new();
    if (!flawed || !index_add_records(index, items, read, error))
        return catalog_advise_rebuild(error);
    survey->items = itemset_count(items);
    survey->unsearchable_items = itemset_count(flawed);
    survey->unsearchable = numberset_copy(records);
    numberset_subtract(survey->unsearchable, read);
    return index_add_records(index, flawed, survey->unsearchable, error) ||
           catalog_advise_rebuild(error);
}

/* Of the custodian's sources, or with NULL of those that the hold names or reaches. */
static void warn_of_stale(HoldSurvey *survey, const Hold *hold, GTree *stale, char *custodian)
{
    const HoldCensus *census = coverage_census(survey->coverage);
    g_autoptr(NumberSet) records =
        custodian ? hold_census_select(census, hold, ORIGIN_CUSTODIAN, is_among_custodians,
                                       &(GPtrArray){(void *[]){custodian}, 1})
                  : numberset_copy(coverage_records(survey->coverage));
    g_autoptr(GPtrArray) theirs = hold_census_names(census, true, records);
    for (GTreeNode *node = g_tree_node_first(stale); node; node = g_tree_node_next(node)) {
        const char *source = g_tree_node_key(node);
        bool named = is_among_sources(hold->sources, source);
        if (custodian ? !is_among_sources(theirs, source) || (hold->sources->len && !named)
                      : !is_among_sources(theirs, source) && !named)
            continue;
        g_autofree char *whose =
            custodian ? g_strdup_printf(" of the custodian '%s'", custodian) : g_strdup("");
        g_ptr_array_add(survey->warnings,
                        g_strdup_printf("the source '%s'%s is stale: %s; a hold keeps only what "
                                        "has been captured",
                                        source, whose, (const char *)g_tree_node_value(node)));
    }
}

bool hold_survey(Archive *archive, const Hold *hold, HoldSurvey *survey, GError **error)
{
    survey->searcher = searcher_open(archive, error);
    survey->coverage = survey->searcher ? coverage_find_one(survey->searcher, hold, error) : NULL;
    g_autoptr(GTree) stale =
        survey->coverage && count_items(survey, error)
            ? stale_sources(searcher_catalog(survey->searcher), timestamp_now(), error)
            : NULL;
    if (!stale)
        return false;
    for (Tie tie = 0; tie < TIES; tie++) {
        g_autoptr(NumberSet) records = coverage_kept_by(survey->coverage, hold->placed.entry, tie);
        survey->by_tie[tie] = numberset_count(records);
    }
    const GPtrArray *warnings = coverage_warnings(survey->coverage);
    survey->warnings = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < warnings->len; i++)
        g_ptr_array_add(survey->warnings, g_strdup(warnings->pdata[i]));
    for (unsigned i = 0; g_tree_nnodes(stale) && i < hold->custodians->len; i++)
        warn_of_stale(survey, hold, stale, hold->custodians->pdata[i]);
    if (hold->custodians->len == 0 && hold_has_rule(hold))
        warn_of_stale(survey, hold, stale, NULL);
    return true;
}

void hold_survey_clear(HoldSurvey *survey)
{
    g_clear_pointer(&survey->coverage, coverage_free);
    g_clear_pointer(&survey->searcher, searcher_free);
    g_clear_pointer(&survey->unsearchable, numberset_free);
    g_clear_pointer(&survey->warnings, g_ptr_array_unref);
}
