#include "discovery/reading/findings.h"

/* Of one event, so that followers take a large container in small steps. */
enum { PART_SIZE = 32 * 1024 };

Findings findings_start(const Assignment *assignment, Writer *writer, const char *cause)
{
    return (Findings){assignment,        writer, cause, 0, g_string_new(NULL), g_string_new(NULL),
                      g_string_new(NULL)};
}

uint64_t findings_count_new(Findings *findings, uint64_t size)
{
    Outline *outline = findings->assignment->outline;
    if (!outline)
        return ++findings->last_number;
    outline_add_inside(outline, findings->assignment->number, size);
    return ++outline->last_number;
}

static bool add_event(Findings *findings, bool more, GError **error)
{
    Extraction part = {slice_of_buffer(findings->items), more, findings->cause,
                       slice_of_buffer(findings->retired)};
    bool added =
        writer_add(findings->writer, ACTION_EXTRACTED, findings->assignment->record, &part, error);
    g_string_truncate(findings->items, 0);
    g_string_truncate(findings->retired, 0);
    return added;
}

static bool make_room(Findings *findings, GError **error)
{
    return findings->items->len + findings->retired->len <= PART_SIZE ||
           add_event(findings, true, error);
}

static void retire(Findings *findings, uint64_t number)
{
    const Outline *outline = findings->assignment->outline;
    if (outline && outline_has(outline, number))
        description_append(findings->retired, (Description){outline->items[number].entry, number});
}

bool findings_describe(Findings *findings, const ItemDetail *item, GError **error)
{
    if (!make_room(findings, error))
        return false;
    retire(findings, item->number);
    message_encode(ITEM_MEMBERS, item, g_string_truncate(findings->scratch, 0));
    list_append(findings->items, slice_of_buffer(findings->scratch));
    return true;
}

bool findings_supersede(Findings *findings, uint64_t number, GError **error)
{
    const OutlineItem *items = findings->assignment->outline->items;
    if (items[number].attached)
        return true;
    if (!make_room(findings, error))
        return false;
    retire(findings, number);
    for (uint64_t child = items[number].first_child; child; child = items[child].next_sibling)
        if (!findings_supersede(findings, child, error))
            return false;
    return true;
}

bool findings_finish(Findings *findings, GError **error)
{
    return findings->items->len + findings->retired->len == 0 || add_event(findings, false, error);
}

void findings_clear(Findings *findings)
{
    g_string_free(findings->items, true);
    g_string_free(findings->retired, true);
    g_string_free(findings->scratch, true);
}
