#include "archive/catalog/acts.h"

#include "archive/catalog/parts.h"

bool acts_take(Catalog *catalog, const Event *event, GError **error)
{
    if (!action_is_act(event->entry.action))
        return true;
    g_auto(Statement) insert = catalog_change(catalog, "INSERT INTO acts VALUES (?,?,?,?)");
    statement_bind_count(&insert, event->entry.number);
    statement_bind_text(&insert, event->entry.action_name);
    statement_bind_bytes(&insert, slice_of_buffer(event->entry_bytes));
    statement_bind_bytes(&insert, slice_of_buffer(event->detail_bytes));
    return statement_run(&insert, error);
}

static bool read_act(const Statement *row, Event *event, GError **error)
{
    buffer_append(g_string_truncate(event->entry_bytes, 0), statement_bytes(row, 1));
    buffer_append(g_string_truncate(event->detail_bytes, 0), statement_bytes(row, 2));
    return (entry_decode(&event->entry, slice_of_buffer(event->entry_bytes),
                         statement_count(row, 0), error) &&
            event_decode(event, error)) ||
           catalog_advise_rebuild(error);
}

/* Another person's act is in the ledger a moment before it is in the catalog. */
static bool each_in_ledger(Catalog *catalog, Action action, ActFunc *each, void *context,
                           GError **error)
{
    Archive *archive = catalog->archive;
    uint64_t end = MIN(catalog_horizon(catalog), ledger_size(archive->ledger));
    g_auto(Event) event = {0};
    for (uint64_t number = catalog_position(catalog); number < end; number++) {
        if (!archive_entry(archive, number, &event, error))
            return false;
        if (event.entry.action == action &&
            !(archive_detail(archive, &event, error) && each(context, &event, error)))
            return false;
    }
    return true;
}

bool catalog_each_act(Catalog *catalog, Action action, ActFunc *each, void *context, GError **error)
{
    g_assert(action_is_act(action));
    g_auto(Event) event = {.entry_bytes = g_string_new(NULL), .detail_bytes = g_string_new(NULL)};
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows = catalog_select(catalog, part,
                                                "SELECT entry, bytes, detail FROM acts "
                                                "WHERE action = ? AND entry < ? ORDER BY entry");
        statement_bind_text(&rows, action_name(action));
        statement_bind_count(&rows, MIN(catalog_horizon(catalog), catalog_position(catalog)));
        while (statement_step(&rows))
            if (!read_act(&rows, &event, error) || !each(context, &event, error))
                return false;
        if (!statement_finish(&rows, error))
            return catalog_advise_rebuild(error);
    }
    return each_in_ledger(catalog, action, each, context, error);
}

bool catalog_last_act(Catalog *catalog, Action action, uint64_t position, Event *event,
                      GError **error)
{
    event->entry_bytes = event->entry_bytes ? event->entry_bytes : g_string_new(NULL);
    event->detail_bytes = event->detail_bytes ? event->detail_bytes : g_string_new(NULL);
    for (size_t part = catalog_parts(catalog); part--;) {
        g_auto(Statement) row = catalog_select(catalog, part,
                                               "SELECT entry, bytes, detail FROM acts WHERE action "
                                               "= ? AND entry < ? ORDER BY entry DESC LIMIT 1");
        statement_bind_text(&row, action_name(action));
        statement_bind_count(&row, position);
        if (statement_step(&row))
            return read_act(&row, event, error);
        if (!statement_finish(&row, error))
            return catalog_advise_rebuild(error);
    }
    return true;
}
