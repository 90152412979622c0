#include "retention/holds/hold_freshness.h"

#include "archive/catalog/history.h"
#include "archive/ledger/peek.h"
#include "base/fault.h"
#include "base/path.h"
#include "base/size.h"
#include "base/text_tree.h"
#include "base/timestamp.h"

typedef bool StartFunc(void *context, const Event *start, GError **error);

/* Years of crawls lie all over the ledger. Their details are sealed, and checked all the same. */
static bool read_start(Archive *archive, uint64_t number, GString *bytes, Event *start)
{
    Entry entry;
    return number < ledger_size(archive->ledger) &&
           ledger_peek(ledger_folder(archive->ledger), number, bytes) &&
           entry_decode(&entry, slice_of_buffer(bytes), number, NULL) &&
           entry.action == ACTION_CRAWL_STARTED && entry.detail.size &&
           archive_detail_at(archive, entry, start, NULL);
}

/* From the newest back. One whose detail is lost is passed over. */
static bool each_crawl(Catalog *catalog, StartFunc *each, void *context, GError **error)
{
    g_autoptr(GArray) crawls = catalog_links(catalog, 0, error);
    if (!crawls)
        return catalog_advise_rebuild(error);
    Archive *archive = catalog_archive(catalog);
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_auto(Event) start = {0};
    for (unsigned i = crawls->len; i--;) {
        uint64_t entry = g_array_index(crawls, Link, i).entry;
        if (read_start(archive, entry, bytes, &start) && !each(context, &start, error))
            return false;
    }
    return true;
}

static bool add_source(void *names, const Event *start, G_GNUC_UNUSED GError **error)
{
    const char *source = start->as.crawl_start.source;
    if (!g_ptr_array_find_with_equal_func(names, source, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(source));
    return true;
}

GPtrArray *crawled_sources(Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    return each_crawl(catalog, add_source, names, error) ? g_steal_pointer(&names) : NULL;
}

typedef struct {
    Catalog *catalog;
    int64_t now;
    GTree *starts; /* by source and collector: the addresses of its later crawls */
    GTree *stale;
} Review;

/* NULL if nothing is wrong. */
static char *complaint(const Review *review, const Event *start, const Event *end)
{
    TimestampText when = timestamp_text(entry_occurred(&start->entry));
    if (!end->entry.number)
        return g_strdup_printf("its last crawl, begun on %.10s, has not ended", when.text);
    const char *outcome = end->as.crawl_end.outcome;
    if (!g_str_equal(outcome, OUTCOME_COMPLETE))
        return g_strdup_printf("its last crawl, on %.10s, %s", when.text,
                               g_str_equal(outcome, OUTCOME_FAILED) ? "failed" : "was interrupted");
    int64_t days = (review->now - entry_occurred(&end->entry)) / G_TIME_SPAN_DAY;
    if (days >= STALE_DAYS)
        return g_strdup_printf("its last complete crawl was on %.10s, %s days ago", when.text,
                               count_text((uint64_t)days).text);
    g_autoptr(NumberSet) failed = crawl_end_set(end, CRAWL_FAILED, NULL);
    return failed && numberset_count(failed)
               ? g_strdup_printf("its last crawl, on %.10s, could not capture %s of its documents",
                                 when.text, count_text(numberset_count(failed)).text)
               : NULL;
}

static bool was_crawled_since(Review *review, const CrawlStart *start)
{
    g_autofree char *key = g_strjoin("\n", start->source, start->collector, NULL);
    GPtrArray *later = g_tree_lookup(review->starts, key);
    if (!later) {
        later = g_ptr_array_new_with_free_func(g_free);
        g_tree_insert(review->starts, g_steal_pointer(&key), later);
    }
    for (unsigned i = 0; i < later->len; i++)
        if (path_is_within(start->address, later->pdata[i]))
            return true;
    g_ptr_array_add(later, g_strdup(start->address));
    return false;
}

static bool review_crawl(void *context, const Event *start, GError **error)
{
    Review *review = context;
    const char *source = start->as.crawl_start.source;
    if (crawl_is_partial(&start->as.crawl_start) || g_tree_lookup(review->stale, source) ||
        was_crawled_since(review, &start->as.crawl_start))
        return true;
    Archive *archive = catalog_archive(review->catalog);
    g_autoptr(GArray) links = catalog_links(review->catalog, start->entry.number, error);
    if (!links)
        return false;
    uint64_t last = links_last(links, ACTION_CRAWL_FINISHED);
    g_auto(Event) end = {0};
    if (last && last < ledger_size(archive->ledger) && !archive_event(archive, last, &end, error))
        return false;
    char *why = complaint(review, start, &end);
    if (why)
        g_tree_insert(review->stale, g_strdup(source), why);
    return true;
}

GTree *stale_sources(Catalog *catalog, int64_t now, GError **error)
{
    g_autoptr(GTree) starts = text_tree_new((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GTree) stale = text_tree_new(g_free);
    return each_crawl(catalog, review_crawl, &(Review){catalog, now, starts, stale}, error)
               ? g_steal_pointer(&stale)
               : NULL;
}
