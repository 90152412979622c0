#include "app/alerts/alert_change.h"

#include "app/alerts/finding.h"
#include "app/cli/commands/health_checks.h"
#include "app/users/user_matter.h"
#include "base/fault.h"
#include "base/http.h"
#include "base/mail.h"
#include "base/name.h"
#include "base/notice.h"
#include "base/timestamp.h"
#include "discovery/review/desk.h"
#include "ingest/sources/timetable.h"

#include <sodium.h>

enum { URL_MOST = 2000, ADDRESS_MOST = 254 };

static bool is_free(const User *visitor)
{
    return !visitor || visitor->role == ROLE_ADMINISTRATOR;
}

static bool is_called(const Alert *alert, const char *name)
{
    g_autofree char *own = name_folded(alert->is.name), *typed = name_folded(name);
    return g_str_equal(own, typed);
}

/* The one that is named, or else the visitor, or else nobody. */
static bool choose_user(const Alerts *alerts, const User *visitor, const char *name,
                        const User **user, GError **error)
{
    *user = name ? users_named(alerts->users, name) : visitor;
    if (!is_free(visitor) && !(*user && (*user)->entry == visitor->entry))
        return fail(error, FAULT_DENIED, "only an administrator may act on another's alerts");
    return *user || !name || users_find(alerts->users, name, error);
}

static bool add_address(const char *typed, GPtrArray *addresses, GError **error)
{
    g_autofree char *address = NULL;
    g_autofree char *name = addressee_parse(typed, "a mail address", &address, error);
    if (!name)
        return false;
    if (!address || strlen(address) > ADDRESS_MOST ||
        (strchr(name, '@') && g_ascii_strcasecmp(name, address) != 0))
        return fail(error, FAULT_REFUSED,
                    "'%s' is not one mail address such as ana@example.com; give --mail for each",
                    typed);
    for (unsigned i = 0; i < addresses->len; i++)
        if (g_ascii_strcasecmp(addresses->pdata[i], address) == 0)
            return true;
    g_ptr_array_add(addresses, g_steal_pointer(&address));
    return addresses->len <= ADDRESSES_MOST ||
           fail(error, FAULT_REFUSED, "an alert can have %d addresses at most; use a mailing list",
                ADDRESSES_MOST);
}

/* `lines` stays empty for the owner's own address, which the alert then follows as it changes. */
static bool choose_destinations(const User *visitor, const User *owner, const AlertOrder *order,
                                GString *lines, GError **error)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new_with_free_func(g_free);
    for (char **typed = order->mail; typed && *typed; typed++)
        if (!add_address(*typed, addresses, error))
            return false;
    bool own = addresses->len == 1 && owner && owner->is.mail &&
               g_ascii_strcasecmp(addresses->pdata[0], owner->is.mail) == 0;
    for (unsigned i = 0; !own && i < addresses->len; i++)
        g_string_append_printf(lines, "%s%s", i ? "\n" : "", (const char *)addresses->pdata[i]);
    if (!is_free(visitor) && (order->webhook || lines->len))
        return fail(error, FAULT_DENIED,
                    "your alerts go only to the mail address of your own account");
    if (order->webhook ? addresses->len > 0 : !owner && !addresses->len)
        return fail(error, FAULT_REFUSED,
                    "give --mail or --webhook, or only --user for that user's own address");
    if (order->webhook && (strlen(order->webhook) > URL_MOST || !g_str_is_ascii(order->webhook)))
        return fail(error, FAULT_REFUSED, "a webhook's address must be ASCII, of %d bytes at most",
                    URL_MOST);
    return !order->webhook || http_check_url(order->webhook, error);
}

static bool read_every(const char *text, uint64_t *seconds, GError **error)
{
    int64_t every = 0;
    if (text && !duration_parse(text, &every, error))
        return fail_as(error, FAULT_REFUSED, "--every: ");
    *seconds = (uint64_t)(every / G_USEC_PER_SEC);
    return true;
}

/* The search is tried with the owner's sight, so that no message tells them more than it would. */
static bool choose_search(Searcher *searcher, const Alerts *alerts, const User *owner,
                          const Inquiry *asked, AlertDefinition *is, GString *bytes, GError **error)
{
    g_auto(Finding) finding = {0};
    if (!finding_make(&finding, searcher, owner, asked, error))
        return false;
    const GPtrArray *warnings = finding.result->scope->warnings;
    for (unsigned i = 0; i < warnings->len; i++)
        notice("%s", (const char *)warnings->pdata[i]);
    const Named *saved = NULL;
    if (asked->saved && !(saved = definitions_find(alerts->definitions, ACTION_SEARCH_DEFINED,
                                                   is->matter, asked->saved, error)))
        return false;
    Inquiry kept = *asked;
    kept.matter = kept.saved = NULL;
    message_encode(INQUIRY_MEMBERS, &kept, bytes);
    is->inquiry = slice_of_buffer(bytes);
    is->saved = named_number(saved);
    is->indexed = MIN(index_mark(searcher_index(searcher)).position, searcher_position(searcher));
    return true;
}

static bool check_room(Catalog *catalog, const AlertDefinition *is, GError **error)
{
    g_autoptr(Alerts) alerts = alerts_load(catalog, error);
    unsigned count = 0;
    for (unsigned i = 0; alerts && i < alerts->all->len; i++) {
        const Alert *other = alerts->all->pdata[i];
        count += other->is.user == is->user;
        if (other->is.user == is->user && is_called(other, is->name))
            return fail(error, FAULT_REFUSED,
                        "there is an alert '%s' already; remove it, or choose another name",
                        other->is.name);
    }
    return alerts && (count < ALERTS_EACH_MOST ||
                      fail(error, FAULT_REFUSED,
                           "one owner can have %d alerts at most; remove some", ALERTS_EACH_MOST));
}

static bool check_allowed(const Alerts *alerts, const User *visitor, const AlertDefinition *is,
                          GError **error)
{
    Alert alert = {.made.actor = visitor ? visitor->actor : "", .is = *is};
    const char *stop = visitor && visitor->role == ROLE_AUDITOR
                           ? "an auditor only reads"
                           : alert_stop(alerts, &alert, timestamp_now());
    return !stop || fail(error, is_free(visitor) ? FAULT_REFUSED : FAULT_DENIED,
                         "this alert could not be sent: %s", stop);
}

bool alert_add(Archive *archive, const User *visitor, const AlertOrder *order, uint64_t *entry,
               GError **error)
{
    const Inquiry *asked = order->inquiry;
    g_autofree char *name = name_parse(order->name, "an alert's name", error);
    g_autoptr(Searcher) searcher = name ? searcher_open(archive, error) : NULL;
    g_autoptr(Alerts) alerts = searcher ? alerts_load(searcher_catalog(searcher), error) : NULL;
    g_autoptr(GString) mail = g_string_new(NULL), inquiry = g_string_new(NULL);
    const User *owner = NULL;
    const Named *matter = NULL;
    uint8_t salt[SALT_SIZE];
    randombytes_buf(salt, sizeof salt);
    AlertDefinition is = {name,
                          .kind = asked ? ALERT_SEARCH : ALERT_FAILURES,
                          .webhook = order->webhook,
                          .salt = slice_of(salt, sizeof salt),
                          .names = order->names,
                          .skip = order->skip};
    if (!alerts || !choose_user(alerts, visitor, order->user, &owner, error) ||
        !user_find_matter(visitor, alerts->definitions, asked ? asked->matter : NULL, &matter,
                          error) ||
        !choose_destinations(visitor, owner, order, mail, error) ||
        !read_every(order->every, &is.every, error) || !examination_check_names(order->skip, error))
        return false;
    is.user = owner ? owner->entry : 0;
    is.matter = named_number(matter);
    is.mail = mail->len ? mail->str : NULL;
    if (!check_allowed(alerts, visitor, &is, error) ||
        (asked && !choose_search(searcher, alerts, owner, asked, &is, inquiry, error)))
        return false;
    g_autoptr(Desk) desk = desk_open(archive, matter ? matter->is.name : NULL, error);
    return desk && check_room(desk->catalog, &is, error) &&
           writer_add(desk->writer, ACTION_ALERT_DEFINED, 0, &is, error) &&
           writer_commit(desk->writer, entry, error);
}

GPtrArray *alerts_visible(const Alerts *alerts, const User *visitor, const char *user,
                          GError **error)
{
    const User *only = NULL;
    if ((user || !is_free(visitor)) && !choose_user(alerts, visitor, user, &only, error))
        return NULL;
    GPtrArray *visible = g_ptr_array_new();
    for (unsigned i = 0; i < alerts->all->len; i++)
        if (!only || ((const Alert *)alerts->all->pdata[i])->is.user == only->entry)
            g_ptr_array_add(visible, alerts->all->pdata[i]);
    return visible;
}

const Alert *alerts_find(const Alerts *alerts, const User *visitor, const char *user,
                         const char *name, GError **error)
{
    g_autoptr(GPtrArray) visible = alerts_visible(alerts, visitor, user, error);
    const Alert *named = NULL;
    unsigned count = 0;
    for (unsigned i = 0; visible && i < visible->len; i++) {
        const Alert *alert = visible->pdata[i];
        if (g_ascii_strcasecmp(alert_id(alert->made.entry).text, name) == 0)
            return alert;
        if (is_called(alert, name)) {
            named = alert;
            count++;
        }
    }
    if (visible && count != 1)
        fault_set(error, FAULT_REFUSED, "there %s '%s'; 'muniment alert list' shows the ids",
                  count ? "are several alerts" : "is no alert", name);
    return count == 1 ? named : NULL;
}

bool alert_remove(Archive *archive, const Alert *alert, GError **error)
{
    g_autoptr(Desk) desk = desk_open(archive, NULL, error);
    AlertDefinition is = {alert->is.name, alert->is.matter, .kind = alert->is.kind};
    return desk && writer_add(desk->writer, ACTION_ALERT_DEFINED, alert->made.entry, &is, error) &&
           writer_commit(desk->writer, NULL, error);
}
