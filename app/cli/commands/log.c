#include "app/cli/commands.h"
#include "app/cli/matter_option.h"
#include "app/cli/narrate/log_filter.h"
#include "archive/catalog/acts.h"
#include "archive/catalog/custodians.h"
#include "archive/catalog/history.h"
#include "archive/destroyed.h"
#include "discovery/search/idset.h"

static void add_links(NumberSet *entries, const GArray *links, uint64_t after)
{
    for (unsigned i = 0; i < links->len; i++)
        if (g_array_index(links, Link, i).entry > after)
            numberset_add(entries, g_array_index(links, Link, i).entry);
}

typedef struct {
    const Journal *journal;
    uint64_t record;
    NumberSet *entries;
} Gathering;

/* A tag on a whole result has no subject, and one of another matter is not this reader's to see. */
static bool gather_tagging(void *context, const Event *event, G_GNUC_UNUSED GError **error)
{
    const Gathering *gathering = context;
    const Tagging *tagging = &event->as.tagging;
    Slice ids = tagging->ids;
    ItemId id = {0};
    while (id.record < gathering->record && idset_take(&ids, &id))
        continue;
    if (id.record == gathering->record && journal_is_open(gathering->journal, tagging->matter))
        numberset_add(gathering->entries, event->entry.number);
    else
        numberset_remove(gathering->entries, event->entry.number);
    return true;
}

static bool add_crawl_and_mergers(Catalog *catalog, const Event *capture, NumberSet *entries,
                                  GError **error)
{
    uint64_t crawl = capture->as.capture.crawl;
    g_auto(Record) record = {0};
    g_autoptr(GArray) links = catalog_links(catalog, crawl, error);
    g_autoptr(Custodians) custodians = links ? custodians_load(catalog, error) : NULL;
    if (!custodians || !catalog_record(catalog, capture->entry.number, &record, error))
        return false;
    numberset_add(entries, crawl);
    add_links(entries, links, crawl);
    custodians_mergers_of(custodians, &record, entries);
    return true;
}

static bool add_destruction(Archive *archive, const Event *capture, NumberSet *entries,
                            GError **error)
{
    g_auto(Event) destruction = {0};
    if (!archive_destruction_of(archive, &capture->entry, &destruction, error))
        return false;
    numberset_add(entries, destruction.entry.number);
    return true;
}

/* The crawl that captured a record, and all that has happened to it since. */
static NumberSet *entries_of_record(const Journal *journal, Catalog *catalog, const char *operand,
                                    GError **error)
{
    Id id;
    bool erased = false;
    g_auto(Event) capture = {0};
    g_autoptr(NumberSet) entries = numberset_new();
    if (!record_operand(catalog, operand, &id, error) ||
        !archive_record_if_kept(journal->archive, id, &capture, &erased, error) ||
        !(erased ? add_destruction(journal->archive, &capture, entries, error)
                 : add_crawl_and_mergers(catalog, &capture, entries, error)))
        return NULL;
    g_autoptr(GArray) links = catalog_links(catalog, id.entry, error);
    if (!links)
        return NULL;
    numberset_add(entries, id.entry);
    add_links(entries, links, id.entry);
    g_autoptr(NumberSet) only = numberset_new();
    numberset_add(only, id.entry);
    Gathering gathering = {journal, id.entry, entries};
    return catalog_each_tagging_of(catalog, only, gather_tagging, &gathering, error)
               ? g_steal_pointer(&entries)
               : NULL;
}

static bool print_record(Journal *journal, const char *operand, const LogFilter *filter,
                         GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(journal->archive, error);
    g_autoptr(NumberSet) entries =
        catalog ? entries_of_record(journal, catalog, operand, error) : NULL;
    return entries && log_filter_tell(filter, journal, entries, error) &&
           catalog_check_current(catalog, error);
}

static bool choose_matter(Journal *journal, const MatterOption *option, GError **error)
{
    const char *name = NULL;
    if (!matter_option_read(option, &name, error))
        return false;
    g_autoptr(Catalog) catalog = name ? catalog_open(journal->archive, error) : NULL;
    return !name || (catalog && matter_option_number(option, catalog, &journal->matter, error));
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(LogFilter) filter = {0};
    g_auto(MatterOption) matter = {0};
    gboolean all_matters = false, csv = false;
    const GOptionEntry options[] = {
        OPTIONS_LOG_FILTER(&filter),
        OPTIONS_MATTER(&matter),
        OPTION_FLAG("all-matters", &all_matters, "Tell what was done in every matter"),
        OPTION_FLAG("csv", &csv, "Print a table for a spreadsheet"),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, 1, error) ||
        !invocation_check_format(invocation, csv, error) || !log_filter_read(&filter, error))
        return false;
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_auto(Journal) journal = {archive, invocation->json, .csv = csv, .all_matters = all_matters};
    if (!archive || !choose_matter(&journal, &matter, error))
        return false;
    if (csv)
        print_csv_heading(JOURNAL_COLUMNS);
    return (invocation->count ? print_record(&journal, invocation->operands[0], &filter, error)
                              : log_filter_tell(&filter, &journal, NULL, error)) &&
           journal_end(&journal, error);
}

const Command command_log = {
    "log", "[ID|PATH]",
    "Tell the chain of custody of the archive, or of one record\n\n"
    "What was done in a matter is told in full only with --matter or --all-matters.",
    run};
