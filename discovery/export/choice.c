#include "discovery/export/choice.h"

#include "archive/catalog/history.h"
#include "archive/catalog/lineage.h"
#include "archive/destroyed.h"
#include "base/fault.h"
#include "base/notice.h"
#include "base/timestamp.h"
#include "base/url.h"

static bool note_if_in_force(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Choice *choice = context;
    if (record->effective <= choice->time)
        numberset_add(choice->eligible, record->entry);
    return true;
}

/* Only the time of their capture is left to judge them by. */
static bool note_destroyed_in_force(Choice *choice, GError **error)
{
    Archive *archive = catalog_archive(choice->catalog);
    const Destroyed *destroyed = archive_destroyed(archive, error);
    g_auto(Event) capture = {0};
    for (uint64_t record = 0; destroyed && numberset_next(destroyed->records, &record); record++) {
        if (!archive_entry(archive, record, &capture, error))
            return false;
        if (entry_occurred(&capture.entry) <= choice->time)
            numberset_add(choice->eligible, record);
    }
    return destroyed;
}

Choice *choice_new(Catalog *catalog, Versions versions, int64_t time, GError **error)
{
    g_autoptr(Choice) choice = g_new(Choice, 1);
    *choice = (Choice){catalog,
                       numberset_new(),
                       numberset_new(),
                       .versions = versions,
                       .time = versions == VERSIONS_STANDING ? time : INT64_MAX,
                       .eligible = numberset_new()};
    return catalog_each_record(catalog, 0, note_if_in_force, choice, error) &&
                   note_destroyed_in_force(choice, error) &&
                   (versions == VERSIONS_ALL ||
                    catalog_drop_outdated(catalog, choice->time, versions == VERSIONS_STANDING,
                                          choice->eligible, error))
               ? g_steal_pointer(&choice)
               : NULL;
}

/* Takes those of `found` that are wanted. `*any` says whether one was, kept or destroyed. */
static bool take(Choice *choice, const NumberSet *found, bool *any, GError **error)
{
    const Destroyed *destroyed = archive_destroyed(catalog_archive(choice->catalog), error);
    *any = numberset_meets(found, choice->eligible);
    for (uint64_t record = 0; destroyed && numberset_next(found, &record); record++)
        if (numberset_has(choice->eligible, record))
            numberset_add(numberset_has(destroyed->records, record) ? choice->destroyed
                                                                    : choice->records,
                          record);
    return destroyed;
}

typedef enum { AT_ITS_PATH, THROUGH_RENAMES } Reach;

/*
 * One way only, or a document would bring along another that later took its old name. Where a
 * rename and a version at the same path both lead on, the rename is the same document.
 */
static bool spread(const Choice *choice, const NumberSet *from, bool later, Reach reach,
                   NumberSet *found, GError **error)
{
    g_autoptr(NumberSet) seen = numberset_new();
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint64_t));
    for (uint64_t start = 0; numberset_next(from, &start); start++)
        g_array_append_val(queue, start);
    for (unsigned i = 0; i < queue->len; i++) {
        uint64_t record = g_array_index(queue, uint64_t, i);
        Fate fate;
        if (!record || numberset_has(seen, record))
            continue;
        numberset_add(seen, record);
        if (!catalog_fate(choice->catalog, record, &fate, NULL, error))
            return false;
        uint64_t renamed = reach == AT_ITS_PATH ? 0 : later ? fate.renamed_to : fate.renamed_from;
        uint64_t beside = later ? fate.later : fate.earlier;
        if (renamed)
            g_array_append_val(queue, renamed);
        if (!renamed || choice->versions == VERSIONS_ALL)
            g_array_append_val(queue, beside);
    }
    numberset_unite(found, seen);
    return true;
}

static bool take_related(Choice *choice, const NumberSet *records, Reach reach, bool *any,
                         GError **error)
{
    g_autoptr(NumberSet) found = numberset_new();
    return spread(choice, records, false, reach, found, error) &&
           spread(choice, records, true, reach, found, error) && take(choice, found, any, error);
}

bool choice_add_documents(Choice *choice, const NumberSet *records, GError **error)
{
    return take_related(choice, records, THROUGH_RENAMES, &(bool){false}, error);
}

/* Destroyed versions have no path left, and are known only by their neighbours. */
static bool take_with_destroyed(Choice *choice, const NumberSet *records, bool *any, GError **error)
{
    const Destroyed *destroyed = archive_destroyed(catalog_archive(choice->catalog), error);
    if (!destroyed)
        return false;
    return destroyed->entries->len ? take_related(choice, records, AT_ITS_PATH, any, error)
                                   : take(choice, records, any, error);
}

typedef struct {
    const char *spellings[3];
    const char *matched;
    NumberSet *records;
    bool is_folder;
    int64_t first;
} Finding;

static bool note_if_at_place(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Finding *finding = context;
    for (size_t i = 0; i < G_N_ELEMENTS(finding->spellings); i++) {
        const char *place = finding->spellings[i];
        if (!record_is_within(record, place))
            continue;
        numberset_add(finding->records, record->entry);
        finding->first = MIN(finding->first, record->effective);
        if (place_is_within(record->path, place)) {
            finding->matched = place;
            finding->is_folder |= record->path[strlen(place)] != '\0';
        }
        break;
    }
    return true;
}

/* Leaves what the two have in common. */
static void raise_start(Choice *choice, const char *place)
{
    if (!choice->above)
        choice->above = g_strdup(place);
    size_t same = 0;
    while (choice->above[same] && choice->above[same] == place[same])
        same++;
    choice->above[same] = '\0';
}

static bool refuse_absent(const Choice *choice, const char *text, int64_t first, GError **error)
{
    if (first > choice->time)
        return fail(error, FAULT_REFUSED,
                    "the archive knows %s only from %s; give that time or a later one", text,
                    timestamp_text(first + G_USEC_PER_SEC - 1).text);
    return fail(error, FAULT_REFUSED,
                "nothing stood at %s %s; give --latest for what was last there, or an earlier "
                "--as-of",
                text, choice->time == INT64_MAX ? "at the last crawl" : "then");
}

bool choice_add_place(Choice *choice, const char *text, GError **error)
{
    /* The path may since have been replaced by a link, which must then not be followed. */
    g_autofree char *literal =
        url_has_scheme(text) ? g_strdup(text) : g_canonicalize_filename(text, NULL);
    g_autofree char *resolved = place_resolve(text);
    g_autofree char *decoded = url_has_scheme(text) ? url_decoded(resolved) : NULL;
    g_autoptr(NumberSet) there = numberset_new();
    Finding finding = {
        {resolved, literal, decoded ? decoded : resolved}, .records = there, .first = INT64_MAX};
    if (*text && !catalog_each_record(choice->catalog, 0, note_if_at_place, &finding, error))
        return false;
    if (numberset_count(there) == 0)
        return fail(error, FAULT_REFUSED,
                    "no document was captured at or below %s; give a path as 'muniment search' "
                    "shows it",
                    *text ? resolved : "''");
    bool any = false;
    if (finding.matched)
        raise_start(choice, finding.matched);
    if (choice->versions == VERSIONS_ALL && !finding.is_folder)
        return choice_add_documents(choice, there, error);
    if (!take_with_destroyed(choice, there, &any, error))
        return false;
    if (any)
        return true;
    if (!take_related(choice, there, THROUGH_RENAMES, &any, error))
        return false;
    if (any)
        notice("%s was renamed or moved, and is exported under the name that it had %s", text,
               choice->time == INT64_MAX ? "last" : "then");
    return any || refuse_absent(choice, text, finding.first, error);
}

typedef struct {
    const char *name;
    NumberSet *records;
} Sourcing;

static bool note_if_of_source(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Sourcing *sourcing = context;
    if ((*sourcing->name == '/' ? strcmp : g_ascii_strcasecmp)(record->source, sourcing->name) == 0)
        numberset_add(sourcing->records, record->entry);
    return true;
}

bool choice_add_source(Choice *choice, const char *name, GError **error)
{
    if (!name)
        return take(choice, choice->eligible, &(bool){false}, error);
    g_autoptr(NumberSet) records = numberset_new();
    return catalog_each_record(choice->catalog, 0, note_if_of_source, &(Sourcing){name, records},
                               error) &&
           (numberset_count(records) ||
            fail(error, FAULT_REFUSED,
                 "no record came from a source named '%s'; 'muniment crawls' shows their names",
                 name)) &&
           take_with_destroyed(choice, records, &(bool){false}, error);
}

void choice_free(Choice *choice)
{
    numberset_free(choice->records);
    numberset_free(choice->destroyed);
    numberset_free(choice->eligible);
    g_free(choice->above);
    g_free(choice);
}
