#include "discovery/cluster/expunging.h"

#include "base/notice.h"
#include "discovery/cluster/documents.h"

enum { RANGES_MOST = 250, LOOK_MS = 1000, LOOKS_MOST = 180, LOOKS_UNTOLD = 3, MERGES_MOST = 5 };
enum { MIRRORS_WAIT_SECONDS = 15 };

bool expunging_fail_absent(const GString *absent, GError **error)
{
    return cluster_fail(error,
                        "these nodes of the cluster may hold words and do not answer: %s. Bring "
                        "them back, or wipe their disks and run 'muniment cluster forget NODE'",
                        absent->str);
}

static Json *ask_all_copies(Annex *annex, const char *method, const char *what, GError **error)
{
    g_autofree char *path = g_strdup_printf("/%s/%s", annex->name, what);
    g_autoptr(Json) answer = line_exchange(
        annex->line, &(LineRequest){method, path, .patient = g_str_equal(method, "POST")}, error);
    return answer && line_check_shards(answer, error) ? g_steal_pointer(&answer) : NULL;
}

static bool order(Annex *annex, const char *what, GError **error)
{
    g_autoptr(Json) answer = ask_all_copies(annex, "POST", what, error);
    return answer != NULL;
}

bool expunging_check(Annex *annex, bool wait, GError **error)
{
    g_autoptr(GString) absent = g_string_new(NULL);
    if (!annex_call_nodes(annex, absent, error))
        return false;
    if (absent->len)
        return expunging_fail_absent(absent, error);
    /* A new index's mirrors take a moment. This only waits; the next answer decides. */
    if (wait)
        json_decref(line_ask(annex->line, "GET", NULL, NULL,
                             "/_cluster/health/%s?wait_for_status=green&timeout=%ds", annex->name,
                             MIRRORS_WAIT_SECONDS));
    g_autoptr(Json) answer = ask_all_copies(annex, "GET", "_stats/docs", error);
    return answer != NULL;
}

/* Takes the queries out of their array. */
static bool delete_ranges(Annex *annex, Json *ranges, GError **error)
{
    Json *some = json_copy(ranges);
    json_array_clear(ranges);
    return annex_delete(annex, json_pack("{s{so}}", "bool", "should", some), error);
}

static bool delete_void_rows(Annex *annex, const Index *index, GError **error)
{
    g_autoptr(ItemSet) kept = annex_kept(annex, index, error);
    if (!kept)
        return false;
    g_autoptr(ItemSet) others = itemset_new_full(annex->slots);
    itemset_subtract(others, kept);
    g_autoptr(Json) ranges = json_array();
    for (unsigned i = 0; i < annex->stretches->len; i++) {
        const RowSpan *stretch = &g_array_index(annex->stretches, RowSpan, i);
        uint32_t end = stretch->first_slot + stretch->count;
        uint32_t shift = stretch->first_slot - stretch->first_row;
        for (uint32_t slot = stretch->first_slot; (slot = itemset_next(others, slot)) < end;) {
            uint32_t first = slot;
            slot = MIN(itemset_next(kept, slot), end);
            json_array_append_new(ranges, rows_between(first - shift, slot - shift));
            if (json_array_size(ranges) == RANGES_MOST && !delete_ranges(annex, ranges, error))
                return false;
        }
    }
    /* A query with no alternatives would match every document. */
    return json_array_size(ranges) == 0 || delete_ranges(annex, ranges, error);
}

/* Gives what speaks against a copy of a shard, or NULL. */
typedef const char *CopyFunc(Json *copy);

static const char *objection_in(const Json *answer, const char *name, CopyFunc *judge)
{
    Json *shards =
        json_object_get(json_object_get(json_object_get(answer, "indices"), name), "shards");
    const char *number = NULL, *objection = json_object_size(shards) ? NULL : "it lists no shard";
    Json *copies = NULL;
    json_object_foreach(shards, number, copies)
    {
        const Json *list = json_is_array(copies) ? copies : json_object_get(copies, "stores");
        for (size_t i = 0; !objection && i < json_array_size(list); i++)
            objection = judge(json_array_get(list, i));
    }
    return objection;
}

static bool is_zero(const Json *copy, const char *path)
{
    return json_is_integer(json_at(copy, path)) && json_integer_value(json_at(copy, path)) == 0;
}

/* Deleted documents are kept for mirrors that may have to catch up, until their leases move on. */
static const char *judge_leases(Json *copy)
{
    json_int_t last = json_integer_value(json_at(copy, "seq_no.max_seq_no"));
    const Json *leases = json_at(copy, "retention_leases.leases");
    for (size_t i = 0; !is_zero(copy, "docs.deleted") && i < json_array_size(leases); i++)
        if ((json_int_t)json_count_of(json_array_get(leases, i), "retaining_seq_no") <= last)
            return "a retention lease keeps deleted documents";
    return json_integer_value(json_at(copy, "seq_no.global_checkpoint")) < last
               ? "a mirror is behind"
               : NULL;
}

static const char *judge_state(Json *copy)
{
    if (g_strcmp0(json_string_value(json_at(copy, "routing.state")), "STARTED") != 0)
        return "a shard is on its way to another node";
    if (!is_zero(copy, "search.scroll_current") || !is_zero(copy, "search.point_in_time_current"))
        return "a scroll or a point in time keeps old segments open";
    return is_zero(copy, "translog.operations") && is_zero(copy, "docs.deleted")
               ? judge_leases(copy)
               : "a shard still has deleted documents, or a transaction log";
}

static const char *judge_segments(Json *copy)
{
    const char *name = NULL;
    Json *segment = NULL;
    json_object_foreach(
        json_object_get(copy, "segments"), name,
        segment) if (!is_zero(segment, "deleted_docs") ||
                     !json_is_true(json_at(segment, "committed")) ||
                     !json_is_true(
                         json_at(segment, "search"))) return "a shard still has an old segment";
    return NULL;
}

static const char *judge_store(Json *copy)
{
    return g_strcmp0(json_text_of(copy, "allocation"), "unused") == 0
               ? "a node still has an old copy of a shard"
               : NULL;
}

#define STATS "_stats/docs,translog,search?level=shards"

static bool find_objection(Annex *annex, const char **objection, GError **error)
{
    g_autoptr(Json) stats = ask_all_copies(annex, "GET", STATS, error);
    g_autoptr(Json) segments = stats ? ask_all_copies(annex, "GET", "_segments", error) : NULL;
    g_autoptr(Json) stores = segments ? line_ask(annex->line, "GET", NULL, error,
                                                 "/%s/_shard_stores?status=all", annex->name)
                                      : NULL;
    if (!stores)
        return false;
    if (!(*objection = objection_in(stats, annex->name, judge_state)) &&
        !(*objection = objection_in(segments, annex->name, judge_segments)))
        *objection = objection_in(stores, annex->name, judge_store);
    return true;
}

static bool fail_unconfirmed(const char *objection, GError **error)
{
    return cluster_fail(error, "the cluster does not confirm that their words are gone: %s",
                        objection);
}

static bool await_leases(Annex *annex, GError **error)
{
    for (unsigned look = 1;; look++) {
        g_autoptr(Json) stats = ask_all_copies(annex, "GET", STATS, error);
        const char *objection = stats ? objection_in(stats, annex->name, judge_leases) : NULL;
        if (!objection)
            return stats != NULL;
        if (look == LOOKS_MOST)
            return fail_unconfirmed(objection, error);
        if (look == LOOKS_UNTOLD)
            notice("waiting for the cluster to let go of what was deleted, which it does twice a "
                   "minute");
        if (!line_pause(LOOK_MS, error))
            return false;
    }
}

bool expunging_run(Annex *annex, const Index *index, GError **error)
{
    if (!expunging_check(annex, true, error) ||
        !footprint_save(annex->premises, annex->notes, error) || !annex_trim(annex, error) ||
        !delete_void_rows(annex, index, error))
        return false;
    for (unsigned merge = 1;; merge++) {
        const char *objection = NULL;
        if (!await_leases(annex, error) || !order(annex, "_flush?force=true", error) ||
            !order(annex, "_forcemerge?only_expunge_deletes=true", error) ||
            !order(annex, "_refresh", error) || !order(annex, "_flush?force=true", error) ||
            !find_objection(annex, &objection, error))
            return false;
        if (!objection || merge == MERGES_MOST)
            return objection ? fail_unconfirmed(objection, error)
                             : expunging_check(annex, true, error);
        if (!line_pause(LOOK_MS * merge, error))
            return false;
    }
}
