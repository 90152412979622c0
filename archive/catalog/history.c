#include "archive/catalog/history.h"

#include "archive/catalog/parts.h"
#include "archive/catalog/records.h"

static bool add_link(Catalog *catalog, uint64_t subject, Link link, GError **error)
{
    g_auto(Statement) insert = catalog_change(catalog, "REPLACE INTO links VALUES (?,?,?,?,?,?)");
    statement_bind_count(&insert, subject);
    statement_bind_count(&insert, link.entry);
    statement_bind_text(&insert, action_name(link.action));
    statement_bind_number(&insert, link.time);
    statement_bind_count(&insert, link.other);
    statement_bind_count(&insert, link.back);
    return statement_run(&insert, error);
}

static bool set_standing(Catalog *catalog, StandingChange change, int64_t effective, GError **error)
{
    g_auto(Statement) insert =
        catalog_change(catalog, "INSERT INTO standings VALUES (?,?,?,?,?,?)");
    statement_bind_count(&insert, change.entry);
    statement_bind_count(&insert, change.record);
    statement_bind_count(&insert, change.standing);
    statement_bind_number(&insert, change.time);
    statement_bind_number(&insert, effective);
    statement_bind_count(&insert, change.successor);
    return statement_run(&insert, error);
}

static bool supersede(Catalog *catalog, uint64_t earlier, uint64_t later, const Entry *by,
                      int64_t effective, GError **error)
{
    return add_link(catalog, earlier, (Link){by->number, by->action, by->time, later, false},
                    error) &&
           add_link(catalog, later, (Link){by->number, by->action, by->time, earlier, true},
                    error) &&
           set_standing(catalog,
                        (StandingChange){earlier, by->number, later, by->time, STANDING_SUPERSEDED},
                        effective, error);
}

bool history_succeed(Catalog *catalog, uint64_t previous, const Entry *capture, int64_t effective,
                     GError **error)
{
    if (previous && !supersede(catalog, previous, capture->number, capture, effective, error))
        return false;
    g_auto(Record) next = {0};
    return !capture->precedes || (catalog_record(catalog, capture->precedes, &next, error) &&
                                  supersede(catalog, capture->number, capture->precedes, capture,
                                            next.entry ? next.effective : capture->time, error) &&
                                  records_shift(catalog, capture, error));
}

static bool count_extraction(Catalog *catalog, const Event *event, GError **error)
{
    bool record_lost = false;
    if (catalog->totals.gaps &&
        !catalog_has_gap(catalog, event->entry.subject, &record_lost, error))
        return false;
    catalog->totals.last_extraction = event->entry.number;
    const Extraction *extraction = &event->as.extraction;
    catalog->totals.extracted += !extraction->more && !extraction->cause && !record_lost;
    return true;
}

static bool take_entry(Catalog *catalog, const Entry *entry, Observation seen, GError **error)
{
    Link link = {entry->number, entry->action, entry->time, .other = seen.successor};
    if (entry->action == ACTION_CAPTURED)
        return true;
    if ((entry->subject || entry->action == ACTION_CRAWL_STARTED) &&
        !add_link(catalog, entry->subject, link, error))
        return false;
    StandingChange change = {entry->subject, entry->number, 0, entry->time, STANDING_CURRENT};
    switch (entry->action) {
    case ACTION_VANISHED:
        change.standing = STANDING_VANISHED;
        break;
    case ACTION_RETURNED:
        break;
    case ACTION_RENAMED:
        change.standing = STANDING_SUPERSEDED;
        change.successor = entry->number;
        if (seen.successor &&
            !add_link(catalog, seen.successor,
                      (Link){link.entry, link.action, link.time, entry->subject, true}, error))
            return false;
        break;
    default:
        return true;
    }
    return set_standing(catalog, change, effective_time(seen.effective, entry), error);
}

bool history_take(Catalog *catalog, const Event *event, GError **error)
{
    Action action = event->entry.action;
    bool departs = action == ACTION_RENAMED || action == ACTION_VANISHED;
    return take_entry(catalog, &event->entry, departs ? event->as.observation : (Observation){0},
                      error) &&
           (action != ACTION_EXTRACTED || count_extraction(catalog, event, error));
}

bool history_take_bare(Catalog *catalog, const Entry *entry, GError **error)
{
    return take_entry(catalog, entry, (Observation){0}, error);
}

GArray *catalog_links(Catalog *catalog, uint64_t subject, GError **error)
{
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(Link));
    for (size_t part = catalog_part_of(catalog, subject); part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows =
            catalog_select(catalog, part,
                           "SELECT entry, action, time, other, back FROM links "
                           "WHERE subject = ? AND action > '' ORDER BY entry");
        statement_bind_count(&rows, subject);
        while (statement_step(&rows)) {
            Link link = {statement_count(&rows, 0), action_parse(statement_text(&rows, 1)),
                         statement_number(&rows, 2), statement_count(&rows, 3),
                         statement_count(&rows, 4)};
            g_array_append_val(links, link);
        }
        if (!statement_finish(&rows, error))
            return NULL;
    }
    return g_steal_pointer(&links);
}

bool history_step(Catalog *catalog, uint64_t *record, bool later, GError **error)
{
    g_autoptr(GArray) links = catalog_links(catalog, *record, error);
    *record = 0;
    for (unsigned i = 0; links && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->action == ACTION_CAPTURED && link->back != later)
            *record = link->other;
    }
    return links;
}

bool catalog_last_version(Catalog *catalog, uint64_t *record, GError **error)
{
    for (uint64_t later = *record; later;) {
        *record = later;
        if (!history_step(catalog, &later, true, error))
            return false;
    }
    return true;
}

uint64_t links_last(const GArray *links, Action action)
{
    for (unsigned i = links->len; i--;)
        if (g_array_index(links, Link, i).action == action)
            return g_array_index(links, Link, i).entry;
    return 0;
}

bool catalog_drop_outdated(Catalog *catalog, int64_t time, bool vanished_too, NumberSet *records,
                           GError **error)
{
    g_autoptr(NumberSet) outdated = numberset_new();
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows =
            catalog_select(catalog, part,
                           "SELECT record, standing FROM standings "
                           "WHERE effective <= ? AND entry < ? ORDER BY entry");
        statement_bind_number(&rows, time);
        statement_bind_count(&rows, catalog_horizon(catalog));
        while (statement_step(&rows)) {
            uint64_t standing = statement_count(&rows, 1);
            if (standing == STANDING_SUPERSEDED || (standing == STANDING_VANISHED && vanished_too))
                numberset_add(outdated, statement_count(&rows, 0));
            else
                numberset_remove(outdated, statement_count(&rows, 0));
        }
        if (!statement_finish(&rows, error))
            return false;
    }
    for (uint64_t record = 0; numberset_next(outdated, &record); record++)
        numberset_remove(records, record);
    return true;
}

bool catalog_each_standing(Catalog *catalog, StandingFunc *each, void *context, GError **error)
{
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows =
            catalog_select(catalog, part,
                           "SELECT record, entry, successor, time, standing FROM standings "
                           "WHERE entry < ? ORDER BY entry");
        statement_bind_count(&rows, catalog_horizon(catalog));
        while (statement_step(&rows)) {
            StandingChange change = {statement_count(&rows, 0), statement_count(&rows, 1),
                                     statement_count(&rows, 2), statement_number(&rows, 3),
                                     (Standing)statement_count(&rows, 4)};
            each(context, &change);
        }
        if (!statement_finish(&rows, error))
            return false;
    }
    return true;
}
