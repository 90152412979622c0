#include "app/cli/narrate/discretion.h"

#include "app/cli/narrate/hold.h"
#include "app/cli/narrate/matter.h"
#include "app/cli/visitor.h"
#include "retention/holds/hold.h"

static const char *access_outline(const char *kind)
{
    static const char *const outlines[][2] = {{ACCESS_SEARCH, "searched in"},
                                              {ACCESS_OUTSIDE, "sent a query outside in"},
                                              {ACCESS_DOWNLOAD, "downloaded something in"},
                                              {ACCESS_REFUSAL, "was refused something in"},
                                              {ACCESS_ALERT, "sent an alert in"}};
    for (size_t i = 0; i < G_N_ELEMENTS(outlines); i++)
        if (g_str_equal(kind, outlines[i][0]))
            return outlines[i][1];
    return "looked at something in";
}

uint64_t event_matter(const Event *event, const char **outline)
{
    switch (event->entry.action) {
    case ACTION_MATTER_DEFINED:
        *outline = definition_verb(event);
        return event->entry.subject ? event->entry.subject : event->entry.number;
    case ACTION_SCOPE_DEFINED:
        *outline = "worked on a scope in";
        return event->as.definition.matter;
    case ACTION_SEARCH_DEFINED:
        *outline = "worked on a saved search in";
        return event->as.definition.matter;
    case ACTION_TAGGED:
    case ACTION_UNTAGGED:
        *outline = event->entry.action == ACTION_TAGGED ? "set a tag in" : "removed a tag in";
        return event->as.tagging.matter;
    case ACTION_HOLD_PLACED:
    case ACTION_HOLD_RELEASED:
        *outline =
            event->entry.action == ACTION_HOLD_PLACED ? "placed a hold in" : "released a hold in";
        return hold_act_matter(event);
    case ACTION_NOTICE_ISSUED:
    case ACTION_NOTICE_ACKNOWLEDGED:
        *outline = "worked on a hold's notices in";
        return hold_act_matter(event);
    case ACTION_RECEIPT_ISSUED:
        *outline = "issued a receipt in";
        return event->as.receipt.matter;
    case ACTION_PRODUCTION_NUMBERED:
        *outline = "numbered a production in";
        return event->as.bates_grant.matter;
    case ACTION_REDACTED:
        *outline = "worked on a redaction in";
        return event->as.redaction.matter;
    case ACTION_BATCH_DEFINED:
        *outline = "worked on a review batch in";
        return event->as.batch.matter;
    case ACTION_ALERT_DEFINED:
        *outline = "worked on an alert in";
        return event->as.alert.matter;
    case ACTION_ACCESSED:
        *outline = access_outline(event->as.access.kind);
        return event->as.access.matter;
    default:
        return 0;
    }
}

static bool shows_all(const Roster *roster, Slice ids)
{
    for (ItemId id = {0}; idset_take(&ids, &id);)
        if (!roster_shows(roster, id.record, id.number))
            return false;
    return true;
}

bool event_is_in_sight(const Event *event, bool has_detail)
{
    if (!visitor_is_partial())
        return true;
    if (!has_detail)
        return false;
    const Entry *entry = &event->entry;
    const EventMessage *as = &event->as;
    bool known = visitor_knows(event_matter(event, &(const char *){NULL}));
    if (entry->action >= ACTION_MATTER_DEFINED && entry->action <= ACTION_SEARCH_DEFINED)
        return known;
    const Roster *roster = NULL;
    if (!visitor_roster(&roster, NULL))
        return false;
    switch (entry->action) {
    case ACTION_CAPTURED:
        return roster_shows(roster, entry->number, 0);
    case ACTION_RENAMED:
        return roster_shows(roster, entry->subject, 0) &&
               roster_shows(roster, as->observation.successor, 0);
    case ACTION_CHANGED:
    case ACTION_VANISHED:
    case ACTION_RETURNED:
    case ACTION_EXTRACTED:
    case ACTION_CUSTODIAN_CORRECTED:
    case ACTION_OFFLOADED:
        return roster_shows(roster, entry->subject, 0);
    case ACTION_TAGGED:
    case ACTION_UNTAGGED:
        return known && shows_all(roster, as->tagging.ids);
    case ACTION_REDACTED:
        return known && roster_shows(roster, entry->subject, as->redaction.item);
    default:
        return false;
    }
}

/* Whether it has words that somebody typed outside any matter, and that may yet name one. */
static bool may_name_matter(Action action)
{
    switch (action) {
    case ACTION_SCOPE_DEFINED:
    case ACTION_SEARCH_DEFINED:
    case ACTION_TAGGED:
    case ACTION_UNTAGGED:
    case ACTION_RECEIPT_ISSUED:
    case ACTION_HOLD_PLACED:
    case ACTION_HOLD_RELEASED:
    case ACTION_NOTICE_ISSUED:
    case ACTION_NOTICE_ACKNOWLEDGED:
    case ACTION_PRODUCTION_NUMBERED:
    case ACTION_REDACTED:
    case ACTION_USER_DEFINED:
    case ACTION_TOKEN_DEFINED:
    case ACTION_ACCESSED:
    case ACTION_BATCH_DEFINED:
    case ACTION_ALERT_DEFINED:
    case ACTION_LOCATION_DEFINED:
        return true;
    default:
        return false;
    }
}

bool event_may_be_told(Archive *archive, const Event *event, const Json *facts)
{
    Action action = event->entry.action;
    uint64_t matter = event_matter(event, &(const char *){NULL});
    /* Neither says whose it is, and each is counsel's work. */
    if (action == ACTION_PRODUCTION_FINISHED || action == ACTION_CLAWED_BACK)
        return !visitor_is_discreet();
    if (matter && !visitor_knows(matter))
        return false;

    /* They typed it themselves, and withholding it would confirm a guess at a name. */
    if (visitor_present() && g_strcmp0(event->entry.actor, visitor_present()->user->actor) == 0)
        return true;
    g_autofree char *text = !matter && may_name_matter(action) ? json_text(facts, false) : NULL;
    return !visitor_must_not_read(archive, text);
}
