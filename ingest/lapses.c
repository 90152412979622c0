#include "ingest/lapses.h"

#include "archive/catalog/history.h"
#include "archive/destroyed.h"
#include "base/text_tree.h"
#include "ingest/removals.h"

/* Something that a crawl has left out at some time, and the records at and below it. */
typedef struct Gap {
    uint64_t entry;
    bool failed;
    char *space;
    uint64_t itself;
    GArray *below;    /* NULL for none */
    struct Gap *next; /* at the same place */
} Gap;

struct Lapses {
    Catalog *catalog;
    GTree *gaps;     /* by space and path */
    GTree *removed;  /* as removals_load gives it */
    GPtrArray *open; /* the gaps that have records, and may still stand */
    NumberSet *unseen, *lapsed;
    GString *key;
    NumberSet *forgotten;
};

static void free_gaps(void *first)
{
    for (Gap *gap = first, *next = NULL; gap; gap = next) {
        next = gap->next;
        g_free(gap->space);
        g_clear_pointer(&gap->below, g_array_unref);
        g_free(gap);
    }
}

static GString *key_of(Lapses *lapses, const char *space, const char *path)
{
    return g_string_append(g_string_append_c(g_string_assign(lapses->key, space), '\n'), path);
}

static void take_omission(void *context, uint64_t entry, Action action, const Omission *omission)
{
    Lapses *lapses = context;
    GString *key = key_of(lapses, omission->space, omission->path);
    if (g_str_has_suffix(key->str, "/"))
        g_string_truncate(key, key->len - 1);
    Gap *first = g_tree_lookup(lapses->gaps, key->str), *gap = g_new(Gap, 1);
    *gap = (Gap){entry, action == ACTION_FAILED, g_strdup(omission->space),
                 .next = first ? first->next : NULL};
    if (first)
        first->next = gap;
    else
        g_tree_insert(lapses->gaps, g_strdup(key->str), gap);
}

Lapses *lapses_new(Catalog *catalog, GError **error)
{
    g_autoptr(Lapses) lapses = g_new(Lapses, 1);
    *lapses = (Lapses){catalog,
                       text_tree_new(free_gaps),
                       removals_load(catalog, error),
                       g_ptr_array_new(),
                       numberset_new(),
                       numberset_new(),
                       g_string_new(NULL),
                       NULL};
    lapses->forgotten = lapses->removed ? removals_forgotten(catalog, error) : NULL;
    return lapses->forgotten && catalog_each_omission(catalog, take_omission, lapses, error)
               ? g_steal_pointer(&lapses)
               : NULL;
}

static void note_under(Lapses *lapses, Gap *gap, uint64_t record, bool itself)
{
    if (!gap->below) {
        gap->below = g_array_new(false, false, sizeof record);
        g_ptr_array_add(lapses->open, gap);
    }
    if (itself)
        gap->itself = record;
    else
        g_array_append_val(gap->below, record);
    numberset_add(lapses->unseen, record);
}

bool lapses_source_is_removed(const Lapses *lapses, const char *space)
{
    return removals_have(lapses->removed, space);
}

void lapses_consider(Lapses *lapses, const char *space, const Document *document)
{
    if (lapses_source_is_removed(lapses, space) ||
        numberset_has(lapses->forgotten, document->record))
        numberset_add(lapses->lapsed, document->record);
    if (g_tree_nnodes(lapses->gaps) == 0)
        return;
    GString *key = key_of(lapses, space, document->path);
    const char *whole = key->str + key->len;
    for (char *end = key->str + key->len; end; end = strrchr(key->str + strlen(space), '/')) {
        *end = '\0';
        for (Gap *gap = g_tree_lookup(lapses->gaps, key->str); gap; gap = gap->next)
            note_under(lapses, gap, document->record, end == whole);
    }
}

/* What is known of one crawl. One that was killed, or still runs, has empty sets. */
typedef struct {
    uint64_t start;
    NumberSet *seen, *omitted;
    char *mended; /* the space in which it tried again all that had failed before; or NULL */
} Round;

static void round_clear(Round *round)
{
    numberset_free(round->seen);
    numberset_free(round->omitted);
    g_free(round->mended);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static bool read_round(Catalog *catalog, Round *round, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    g_autoptr(GArray) links = catalog_links(catalog, round->start, error);
    uint64_t end = links ? links_last(links, ACTION_CRAWL_FINISHED) : 0;
    g_auto(Event) event = {0};
    bool erased = false;
    if (!end || !archive_event_if_kept(archive, end, &event, &erased, error) || erased)
        return links && (!end || erased);
    for (CrawlSet which = 0; which < CRAWL_SETS; which++) {
        g_autoptr(NumberSet) set = crawl_end_set(&event, which, error);
        if (!set)
            return false;
        numberset_unite(which <= CRAWL_UNCHANGED ? round->seen : round->omitted, set);
    }
    if (!g_str_equal(event.as.crawl_end.outcome, OUTCOME_COMPLETE))
        return true;
    if (!archive_event_if_kept(archive, round->start, &event, &erased, error))
        return false;
    const CrawlStart *start = &event.as.crawl_start;
    if (!erased && g_strcmp0(start->mode, MODE_INCREMENTAL) == 0)
        round->mended = space_of_crawl(start);
    return true;
}

/* A crawl that failed on a document may have counted its old versions, so that is no sighting. */
static void lapse(Lapses *lapses, const Gap *gap, const Round *round)
{
    if (numberset_has(lapses->unseen, gap->itself))
        numberset_add(lapses->lapsed, gap->itself);
    for (unsigned i = 0; i < gap->below->len; i++) {
        uint64_t record = g_array_index(gap->below, uint64_t, i);
        if (record < round->start && numberset_has(lapses->unseen, record) &&
            !numberset_has(round->seen, record))
            numberset_add(lapses->lapsed, record);
    }
}

NumberSet *lapses_find(Lapses *lapses, GError **error)
{
    GPtrArray *open = lapses->open;
    g_autoptr(GArray) crawls = catalog_links(lapses->catalog, 0, error);
    if (!crawls)
        return NULL;
    for (unsigned at = crawls->len; at-- && open->len && numberset_count(lapses->unseen);) {
        g_auto(Round) round = {g_array_index(crawls, Link, at).entry, numberset_new(),
                               numberset_new(), NULL};
        if (!read_round(lapses->catalog, &round, error))
            return NULL;
        for (unsigned i = open->len; i--;) {
            const Gap *gap = open->pdata[i];
            bool stands = gap->entry > round.start || numberset_has(round.omitted, gap->entry);
            if (stands)
                lapse(lapses, gap, &round);
            if (stands || (gap->failed && g_strcmp0(gap->space, round.mended) == 0))
                g_ptr_array_remove_index_fast(open, i);
        }
        numberset_subtract(lapses->unseen, round.seen);
    }
    return numberset_copy(lapses->lapsed);
}

void lapses_free(Lapses *lapses)
{
    g_tree_unref(lapses->gaps);
    g_clear_pointer(&lapses->removed, g_tree_unref);
    g_clear_pointer(&lapses->forgotten, numberset_free);
    g_ptr_array_unref(lapses->open);
    numberset_free(lapses->unseen);
    numberset_free(lapses->lapsed);
    g_string_free(lapses->key, true);
    g_free(lapses);
}
