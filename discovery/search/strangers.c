#include "discovery/search/strangers.h"

#include "archive/catalog/aliases.h"
#include "base/text_tree.h"
#include "discovery/query/reading.h"
#include "discovery/search/columns.h"
#include "discovery/search/custody.h"
#include "discovery/search/visible.h"

typedef struct {
    Condition condition;
    char *now; /* the present custodian of a record that was captured under the name */
} Name;

typedef struct {
    Searcher *searcher;
    bool of_sources;
    GArray *unmet; /* of Name */
    GTree *tried;
} Roll;

static void clear_name(void *name)
{
    g_free(((Name *)name)->now);
}

static void add_names(GArray *names, Condition condition)
{
    const Node *words = condition.words;
    if (!words || words->kind != NODE_OR)
        g_array_append_vals(names, &(Name){condition, NULL}, 1);
    for (size_t i = 0; words && words->kind == NODE_OR && i < words->count; i++) {
        condition.words = words->children[i];
        add_names(names, condition);
    }
}

static void call(Roll *roll, const char *now, const char *then)
{
    g_autofree char *pair = g_strconcat(now ? now : "", "\n", then, NULL);
    if (g_tree_lookup_node(roll->tried, pair))
        return;
    g_tree_insert(roll->tried, g_steal_pointer(&pair), NULL);
    for (unsigned i = roll->unmet->len; i--;) {
        Name *name = &g_array_index(roll->unmet, Name, i);
        if (condition_passes_text(&name->condition, now ? now : "") ||
            (!roll->of_sources && custody_alias_passes(roll->searcher, &name->condition, now)))
            g_array_remove_index(roll->unmet, i);
        else if (!name->now && condition_passes_text(&name->condition, then))
            name->now = g_strdup(now);
    }
}

static void call_indexed(void *roll, const char *now, G_GNUC_UNUSED uint64_t items)
{
    call(roll, now, NULL);
}

static bool call_record(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Roll *roll = context;
    if (roll->of_sources)
        call(roll, record->source, NULL);
    else
        call(roll, custodians_of(searcher_custodians(roll->searcher), record), record->custodian);
    return roll->unmet->len > 0;
}

/* Those who see only a part of the archive may not know whom the directory has. */
static void warn_of_namesakes(Scope *scope, const Condition *condition)
{
    g_autofree char *typed =
        condition->words ? node_reading(condition->words) : g_strdup(condition->whole);
    g_strstrip(g_strdelimit(typed, "\"", ' '));
    if (!searcher_confinement(scope->searcher)->items &&
        aliases_is_shared(custodians_directory(searcher_custodians(scope->searcher)), typed))
        scope_warn(scope,
                   "several people in the directory have had the name '%s', so it stands for none "
                   "of their other names; search by an address or an account",
                   typed);
}

bool warn_of_strangers(Scope *scope, const Condition *condition, GError **error)
{
    g_autoptr(GArray) unmet = g_array_new(false, false, sizeof(Name));
    g_autoptr(GTree) tried = text_tree_new(NULL);
    g_array_set_clear_func(unmet, clear_name);
    add_names(unmet, *condition);
    for (unsigned i = 0; condition->field->fact == FACT_CUSTODIAN && i < unmet->len; i++)
        warn_of_namesakes(scope, &g_array_index(unmet, Name, i).condition);
    Roll roll = {scope->searcher, condition->field->fact == FACT_SOURCE, unmet, tried};
    /* The columns are quick. The catalog also has former names, and what is not yet indexed. */
    if (!columns_count(scope->searcher, field_column(condition->field),
                       index_current(searcher_index(scope->searcher)), call_indexed, &roll,
                       error) ||
        (unmet->len && !visible_each_record(scope->searcher, call_record, &roll, error)))
        return false;
    for (unsigned i = 0; i < unmet->len; i++) {
        const Name *name = &g_array_index(unmet, Name, i);
        const Node *words = name->condition.words;
        g_autofree char *typed = words ? node_reading(words) : g_strdup(condition->whole);
        if (name->now)
            scope_warn(scope, "no record has the custodian %s any longer; they are now %s's", typed,
                       name->now);
        else
            scope_warn(scope, "no record has the %s %s; check the spelling", condition->field->name,
                       typed);
    }
    return true;
}
