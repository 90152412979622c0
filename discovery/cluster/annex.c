#include "discovery/cluster/annex.h"

#include "base/fault.h"
#include "discovery/cluster/bulk.h"
#include "discovery/cluster/documents.h"
#include "discovery/index/shard.h"

#include <inttypes.h>
#include <sodium.h>

enum { PAGE = 10000 };

#define WHOLE "/_search?allow_partial_search_results=false"

uint64_t index_cluster(const Index *index)
{
    return index_shard_count(index) ? index_shard(index, 0)->cluster : 0;
}

static Annex *annex_new(const Premises *premises, GError **error)
{
    g_autoptr(Annex) annex = g_new(Annex, 1);
    *annex = (Annex){premises, .notes = footprint_load(premises, error),
                     .stretches = g_array_new(false, false, sizeof(RowSpan))};
    return annex->notes ? g_steal_pointer(&annex) : NULL;
}

char *annex_cluster_uuid(ClusterLine *line, GError **error)
{
    g_autoptr(Json) about = line_ask(line, "GET", NULL, error, "/");
    const char *uuid = json_filled_of(about, "cluster_uuid");
    if (about && !uuid)
        line_fail_with(200, NULL, error);
    if (g_strcmp0(uuid, "_na_") != 0)
        return g_strdup(uuid);
    (void)cluster_fail(error, "the node that answers has not yet joined its cluster");
    return NULL;
}

bool annex_call_nodes(Annex *annex, GString *absent, GError **error)
{
    g_autofree char *uuid = annex_cluster_uuid(annex->line, error);
    if (!uuid)
        return false;
    const char *known = json_text_of(annex->note, "cluster");
    if (known && !g_str_equal(known, uuid))
        return fail(error, FAULT_DAMAGED,
                    "cluster.nodes names another cluster than the one that has the index; put "
                    "that right, or run 'muniment rebuild'");
    json_put(annex->note, "cluster", json_string(uuid));
    json_put(annex->note, "settings", json_string(line_settings(annex->line)->text));
    return footprint_call_nodes(annex->note, annex->line, absent, error);
}

Annex *annex_create(const Premises *premises, ClusterSettings *settings, GError **error)
{
    g_autoptr(ClusterLine) line = line_new(settings);
    g_autoptr(Annex) annex = annex_new(premises, error);
    if (!annex)
        return NULL;
    annex->line = g_steal_pointer(&line);
    uint64_t id = 0;
    randombytes_buf(&id, sizeof id);
    id = id >> 16 | 1;
    g_autofree char *family = footprint_family(premises);
    g_autofree char *name = g_strdup_printf("%s%s%012" PRIx64, settings->prefix, family, id);
    annex->note = json_pack("{sI ss s{} s[]}", "id", (json_int_t)id, "name", name, "nodes", "runs");
    json_array_append_new(annex->notes, annex->note);
    annex->name = json_text_of(annex->note, "name");
    /* It is noted first, so that no index is ever there unknown. */
    if (!footprint_claim(premises, annex->note, error) || !annex_call_nodes(annex, NULL, error) ||
        !footprint_save(premises, annex->notes, error))
        return NULL;
    g_autoptr(Json) made =
        line_ask(annex->line, "PUT", documents_layout(settings, name), error, "/%s", name);
    return made ? g_steal_pointer(&annex) : NULL;
}

ItemSet *annex_kept(const Annex *annex, const Index *index, GError **error)
{
    if (index_cluster(index) != json_count_of(annex->note, "id") ||
        index_shard_count(index) < annex->stretches->len) {
        fault_set(error, FAULT_FAILED, "the index was made again while this ran; run it again");
        return NULL;
    }
    g_autoptr(ItemSet) kept = itemset_new(annex->slots);
    for (unsigned i = 0; i < annex->stretches->len; i++) {
        const RowSpan *stretch = &g_array_index(annex->stretches, RowSpan, i);
        g_autoptr(ItemSet) places = shard_kept(index_shard(index, i), error);
        if (!places)
            return NULL;
        uint32_t count = MIN(stretch->count, places->bound);
        for (uint32_t word = 0; word <= count / 64; word++)
            kept->words[stretch->first_slot / 64 + word] =
                places->words[word] &
                (word < count / 64 ? UINT64_MAX : (UINT64_C(1) << count % 64) - 1);
    }
    return g_steal_pointer(&kept);
}

void annex_expect(Annex *annex, const ItemSet *slots)
{
    annex->expected = itemset_count(slots);
    for (unsigned i = annex->stretches->len; i--;) {
        const RowSpan *stretch = &g_array_index(annex->stretches, RowSpan, i);
        for (uint32_t place = stretch->count; place--;) {
            if (itemset_has(slots, stretch->first_slot + place)) {
                annex->last_row = stretch->first_row + place;
                return;
            }
        }
    }
}

/* Settings that name no cluster any more take effect only with a rebuild. */
static bool connect_note(Annex *annex, GError **error)
{
    ClusterSettings *settings = cluster_settings_parse(annex->premises->settings, error);
    if (settings && settings->nodes->len == 0) {
        cluster_settings_free(settings);
        settings = cluster_settings_parse(json_text_of(annex->note, "settings"), error);
    }
    annex->line = settings ? line_new(settings) : NULL;
    return settings != NULL;
}

Annex *annex_open(const Premises *premises, const Index *index, GError **error)
{
    g_autoptr(Annex) annex = annex_new(premises, error);
    if (!annex)
        return NULL;
    annex->note = footprint_find(annex->notes, index_cluster(index));
    if (!annex->note) {
        fault_set(error, FAULT_DAMAGED,
                  "the index's words are in a cluster's index that this folder no longer has; run "
                  "'muniment rebuild'");
        return NULL;
    }
    annex->name = json_text_of(annex->note, "name");
    annex->slots = index_current(index)->bound;
    for (size_t i = 0; i < index_shard_count(index); i++) {
        const Shard *shard = index_shard(index, i);
        RowSpan stretch = {annex->rows, shard->first_slot, shard->items};
        g_array_append_val(annex->stretches, stretch);
        annex->rows += shard->items;
    }
    g_autoptr(ItemSet) kept = annex_kept(annex, index, error);
    if (!kept)
        return NULL;
    annex_expect(annex, kept);
    annex->kept = annex->expected;
    return (footprint_is_own(premises, annex->note) ||
            footprint_fail_foreign(annex->note, error)) &&
                   connect_note(annex, error)
               ? g_steal_pointer(&annex)
               : NULL;
}

bool annex_count(ClusterLine *line, const char *name, Json *query, uint64_t *count, GError **error)
{
    Json *search = json_pack("{si sb so}", "size", 0, "track_total_hits", true, "query", query);
    g_autoptr(Json) answer = line_ask(line, "POST", search, error, "/%s" WHOLE, name);
    *count = json_count_of(json_at(answer, "hits.total"), "value");
    return answer && line_check_shards(answer, error);
}

static bool add_deletion(Bulk *bulk, const Json *hit, GError **error)
{
    g_autoptr(Json) action = json_pack("{s{ss* ss*}}", "delete", "_id", json_text_of(hit, "_id"),
                                       "routing", json_text_of(hit, "_routing"));
    g_autofree char *text = json_text(action, false), *line = g_strconcat(text, "\n", NULL);
    return bulk_add(bulk, slice_of_text(line), error);
}

bool annex_delete(Annex *annex, Json *query, GError **error)
{
    g_autoptr(Json) search = json_pack("{si sb ss so}", "size", PAGE, "track_total_hits", true,
                                       "sort", "_doc", "query", query);
    g_autoptr(Bulk) bulk = bulk_new(annex->line, annex->name);
    for (uint64_t before = UINT64_MAX;;) {
        g_autoptr(Json) answer =
            line_ask(annex->line, "POST", json_incref(search), error, "/%s" WHOLE, annex->name);
        if (!answer || !line_check_shards(answer, error))
            return false;
        uint64_t left = json_count_of(json_at(answer, "hits.total"), "value");
        if (left == 0 || left >= before)
            return left == 0 || cluster_fail(error, "the cluster keeps what it is told to delete");
        before = left;
        const Json *hits = json_at(answer, "hits.hits");
        for (size_t i = 0; i < json_array_size(hits); i++)
            if (!add_deletion(bulk, json_array_get(hits, i), error))
                return false;
        if (!bulk_finish(bulk, error))
            return false;
    }
}

bool annex_fail_shared(GError **error)
{
    return fail(error, FAULT_DAMAGED,
                "another copy of this archive writes to its index in the cluster; run 'muniment "
                "rebuild' to give this one an index of its own");
}

bool annex_trim(Annex *annex, GError **error)
{
    g_autoptr(Json) refreshed =
        line_ask(annex->line, "POST", NULL, error, "/%s/_refresh", annex->name);
    uint64_t strangers = 0;
    return refreshed &&
           annex_count(annex->line, annex->name, footprint_strangers(annex->note), &strangers,
                       error) &&
           (strangers == 0 || annex_fail_shared(error)) &&
           annex_delete(annex, rows_between(annex->rows, INT32_MAX), error);
}

void annex_free(Annex *annex)
{
    g_clear_pointer(&annex->line, line_free);
    json_decref(annex->notes);
    g_array_unref(annex->stretches);
    g_free(annex);
}
