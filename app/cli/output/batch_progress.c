#include "app/cli/output.h"
#include "app/cli/output/batch_output.h"
#include "base/size.h"
#include "base/text_tree.h"
#include "base/timestamp.h"

/* A line of any of the tables, which uses some of its numbers. */
typedef struct {
    char *name;
    uint64_t batches, available, finished, items, reviewed;
    uint64_t decided; /* items that the person was first to decide, in anybody's batch */
} Sum;

typedef struct {
    Searcher *searcher;
    Decisions *decisions;
    GTimeZone *zone;
    Sum all;
    GTree *sets, *reviewers, *tags, *days; /* of Sum */
    const Stamp *last;                     /* neighbours are often decided at one stroke */
    Sum *last_person, *last_day;
} Sums;

static void free_sum(void *sum)
{
    g_free(((Sum *)sum)->name);
    g_free(sum);
}

static void sums_clear(Sums *sums)
{
    g_clear_pointer(&sums->decisions, decisions_free);
    g_clear_pointer(&sums->zone, g_time_zone_unref);
    g_tree_unref(sums->sets);
    g_tree_unref(sums->reviewers);
    g_tree_unref(sums->tags);
    g_tree_unref(sums->days);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sums, sums_clear)

static Sum *sum_of(GTree *table, const char *key, const char *name)
{
    Sum *sum = g_tree_lookup(table, key);
    if (!sum)
        g_tree_insert(table, g_strdup(key),
                      sum = g_memdup2(&(Sum){.name = g_strdup(name)}, sizeof *sum));
    return sum;
}

static void add_batch(Sum *sum, const ReviewBatch *batch, const BatchCount *count)
{
    sum->batches++;
    sum->available += review_batch_is_available(batch);
    sum->finished += batch->finished.entry != 0;
    sum->items += count->slots->len;
    sum->reviewed += count->reviewed;
}

static void add_decided(Sums *sums, const Stamp *stamp)
{
    if (!sums->last || stamp->actor != sums->last->actor) {
        const char *number = strrchr(stamp->actor, ':');
        g_autofree char *name = g_strndup(stamp->actor, number ? (size_t)(number - stamp->actor)
                                                               : strlen(stamp->actor));
        sums->last_person = sum_of(sums->reviewers, name, name);
    }
    if (!sums->last || stamp->time / G_TIME_SPAN_MINUTE != sums->last->time / G_TIME_SPAN_MINUTE) {
        TimestampText day = timestamp_text_in(stamp->time, sums->zone);
        day.text[strcspn(day.text, "T")] = '\0';
        sums->last_day = sum_of(sums->days, day.text, day.text);
    }
    sums->last = stamp;
    sums->last_person->decided++;
    sums->last_day->items++;
}

static bool add_up(Sums *sums, const ReviewBatch *batch, GError **error)
{
    g_auto(BatchCount) count = {0};
    if (!batch_count_items(sums->searcher, sums->decisions, batch, &count, error))
        return false;
    add_batch(&sums->all, batch, &count);
    add_batch(sum_of(sums->sets, batch->set_key, batch->is.set), batch, &count);
    if (batch->is.reviewer)
        add_batch(sum_of(sums->reviewers, batch->is.reviewer, batch->is.reviewer), batch, &count);
    for (size_t i = 0; batch->decisions[i]; i++)
        sum_of(sums->tags, batch->decision_keys[i], batch->decisions[i]);
    for (unsigned i = 0; i < count.slots->len; i++) {
        uint32_t slot = g_array_index(count.slots, uint32_t, i);
        const Stamp *first = decisions_first(sums->decisions, batch, slot);
        if (first)
            add_decided(sums, first);
        for (const Decision *each = NULL;
             (each = decisions_next(sums->decisions, batch, slot, each));)
            sum_of(sums->tags, each->tag->key, each->tag->name)->items++;
    }
    return true;
}

static void put_batches(Json *row, const Sum *sum)
{
    json_put(row, "batches", json_of_count(sum->batches));
    json_put(row, "available", json_of_count(sum->available));
    json_put(row, "in_progress", json_of_count(sum->batches - sum->available - sum->finished));
    json_put(row, "finished", json_of_count(sum->finished));
    json_put(row, "items", json_of_count(sum->items));
    json_put(row, "reviewed", json_of_count(sum->reviewed));
}

static void put_reviewer(Json *row, const Sum *sum)
{
    put_batches(row, sum);
    json_put(row, "decided", json_of_count(sum->decided));
}

static void put_items(Json *row, const Sum *sum)
{
    json_put(row, "items", json_of_count(sum->items));
}

static Json *table_json(GTree *table, const char *key, void (*put)(Json *, const Sum *))
{
    Json *rows = json_array();
    for (GTreeNode *node = g_tree_node_first(table); node; node = g_tree_node_next(node)) {
        const Sum *sum = g_tree_node_value(node);
        Json *row = json_pack("{so}", key, json_of_bytes(sum->name));
        put(row, sum);
        json_array_append_new(rows, row);
    }
    return rows;
}

Json *batch_progress(Searcher *searcher, const Named *matter, const GPtrArray *batches,
                     GError **error)
{
    const char *zone = matter->inquiry.zone ? matter->inquiry.zone : "UTC";
    g_auto(Sums) sums = {searcher, .sets = text_tree_new(free_sum),
                         .reviewers = text_tree_new(free_sum), .tags = text_tree_new(free_sum),
                         .days = text_tree_new(free_sum)};
    const Roster *roster = searcher_roster(searcher, error);
    if (!roster || !(sums.zone = timestamp_zone(zone, error)) ||
        !(sums.decisions = decisions_load(searcher_catalog(searcher), roster, batches, error)))
        return NULL;
    for (unsigned i = 0; i < batches->len; i++)
        if (!add_up(&sums, batches->pdata[i], error))
            return NULL;
    Json *progress = json_pack("{soss}", "matter", json_of_bytes(matter->is.name), "zone", zone);
    put_batches(progress, &sums.all);
    json_put(progress, "by_set", table_json(sums.sets, "set", put_batches));
    json_put(progress, "by_reviewer", table_json(sums.reviewers, "reviewer", put_reviewer));
    json_put(progress, "by_decision", table_json(sums.tags, "tag", put_items));
    json_put(progress, "by_day", table_json(sums.days, "day", put_items));
    return progress;
}

static char *words_for(const Json *row)
{
    uint64_t items = json_count_of(row, "items"), reviewed = json_count_of(row, "reviewed");
    if (!json_object_get(row, "batches"))
        return g_strdup(counted(items, "item", "items").text);
    GString *words = g_string_new(NULL);
    g_string_printf(words, "%s of %s reviewed (%u%%); %s of %s finished", count_text(reviewed).text,
                    counted(items, "item", "items").text,
                    items ? (unsigned)(100 * reviewed / items) : 0,
                    count_text(json_count_of(row, "finished")).text,
                    counted(json_count_of(row, "batches"), "batch", "batches").text);
    if (!json_count_of(row, "batches"))
        g_string_assign(words, "no batch");
    if (json_object_get(row, "decided"))
        g_string_append_printf(words, "; decided %s",
                               count_text(json_count_of(row, "decided")).text);
    return g_string_free(words, false);
}

void print_batch_progress(const Json *progress)
{
    static const char *const tables[][3] = {{"by_set", "set", "Sets"},
                                            {"by_reviewer", "reviewer", "Reviewers"},
                                            {"by_decision", "tag", "Decisions"},
                                            {"by_day", "day", "Days"}};
    g_autofree char *total = words_for(progress);
    print_line("%s: %s", json_text_of(progress, "matter"), total);
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++) {
        const Json *rows = json_object_get(progress, tables[table][0]);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            g_autofree char *words = words_for(json_array_get(rows, i));
            if (i == 0) {
                print_raw("\n");
                print_line("%s", tables[table][2]);
            }
            print_line("  %-20s %s", json_text_of(json_array_get(rows, i), tables[table][1]),
                       words);
        }
    }
}
