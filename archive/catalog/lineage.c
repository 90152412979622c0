#include "archive/catalog/lineage.h"

#include "archive/catalog/history.h"
#include "base/timestamp.h"

const char *fate_name(FateKind kind)
{
    static const char *const names[] = {"current", "superseded", "renamed", "vanished"};
    return names[kind];
}

static void befall(Fate *fate, FateKind kind, const Entry *entry)
{
    fate->kind = kind;
    fate->since = kind == FATE_CURRENT ? TIMESTAMP_UNKNOWN : entry->time;
}

static void take_link(Fate *fate, uint64_t record, const Event *event, GArray *related)
{
    const Entry *entry = &event->entry;
    uint64_t other = 0;
    if (entry->action == ACTION_CAPTURED && entry->number < record) {
        other = fate->earlier = entry->number;
    } else if (entry->action == ACTION_CAPTURED) {
        other = fate->later = entry->number;
        if (!fate->renamed_to)
            befall(fate, FATE_SUPERSEDED, entry);
    } else if (entry->action == ACTION_RENAMED && entry->subject != record) {
        other = fate->renamed_from = entry->subject;
    } else if (entry->action == ACTION_RENAMED) {
        other = fate->renamed_to = event->as.observation.successor;
        befall(fate, FATE_RENAMED, entry);
    } else {
        fate->renamed_to = 0;
        befall(fate, entry->action == ACTION_VANISHED ? FATE_VANISHED : FATE_CURRENT, entry);
    }
    if (other && related)
        g_array_append_val(related, other);
}

bool catalog_fate(Catalog *catalog, uint64_t record, Fate *fate, GArray *related, GError **error)
{
    *fate = (Fate){.since = TIMESTAMP_UNKNOWN};
    Archive *archive = catalog_archive(catalog);
    uint64_t end = MIN(ledger_size(archive->ledger), catalog_horizon(catalog));
    g_autoptr(GArray) links = catalog_links(catalog, record, error);
    g_auto(Event) event = {0};
    for (unsigned i = 0; links && i < links->len; i++) {
        Link link = g_array_index(links, Link, i);
        if (link.entry >= end || (link.action != ACTION_CAPTURED && link.action != ACTION_RENAMED &&
                                  link.action != ACTION_VANISHED && link.action != ACTION_RETURNED))
            continue;
        if (!archive_entry(archive, link.entry, &event, error) ||
            (link.action == ACTION_RENAMED && !archive_detail(archive, &event, error)))
            return false;
        take_link(fate, record, &event, related);
    }
    return links != NULL;
}

/* `*next` is 0 at the end of the line. Numbers only rise along it, so it has no cycle. */
static bool step(Catalog *catalog, uint64_t record, bool forward, uint64_t *next, GError **error)
{
    Fate fate, other;
    if (!catalog_fate(catalog, record, &fate, NULL, error))
        return false;
    *next = forward ? fate.later : fate.earlier;
    uint64_t renamed = forward ? fate.renamed_to : fate.renamed_from;
    if (*next || !renamed || (renamed > record) != forward)
        return true;
    if (!catalog_fate(catalog, renamed, &other, NULL, error))
        return false;
    if (forward ? !other.earlier && other.renamed_from == record
                : !other.later && other.renamed_to == record)
        *next = renamed;
    return true;
}

GArray *catalog_lineage(Catalog *catalog, uint64_t record, GError **error)
{
    for (uint64_t earlier = record; earlier;) {
        record = earlier;
        if (!step(catalog, record, false, &earlier, error))
            return NULL;
    }
    g_autoptr(GArray) line = g_array_new(false, false, sizeof record);
    while (record) {
        g_array_append_val(line, record);
        if (!step(catalog, record, true, &record, error))
            return NULL;
    }
    return g_steal_pointer(&line);
}
