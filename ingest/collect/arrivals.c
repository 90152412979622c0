#include "ingest/collect/arrivals.h"

#include "base/fault.h"
#include "base/file.h"
#include "ingest/sources/secret.h"

static bool read_preface(Arrival *arrival, PouchReader *pouch, GError **error)
{
    arrival->pouch = pouch;
    return pouch && preface_read(&arrival->preface, pouch, error);
}

bool arrival_fetch(Arrival *arrival, const Source *source, Agent *agent, const Keys *keys,
                   Place place, GError **error)
{
    g_autoptr(Secret) token = secret_fetch(source->token, error);
    if (!token)
        return false;
    ReceivingKey own = receiving_key_of(keys);
    g_autofree char *receiver = receiving_key_text(&own);
    g_autofree char *url = g_strconcat(source->starts->pdata[0], "/api/pouch?receiver=", receiver,
                                       "&place=", place_text(place).text,
                                       source->pass_over ? "&pass_over=true" : "", NULL);
    g_autoptr(Secret) header = g_strconcat("Authorization: Bearer ", g_strstrip(token), NULL);
    Ask ask = {.url = url,
               .headers = (const char *[]){header, NULL},
               .most = UINT64_MAX,
               .anonymous = true};
    if (!agent_ask(agent, &ask, &arrival->answer, error))
        return false;
    if (arrival->answer.status == 200)
        return read_preface(arrival, pouch_open_spool(keys, arrival->answer.body, error), error);
    g_autoptr(Json) refusal = answer_json(&arrival->answer);
    return answer_fail(&arrival->answer, json_text_of(refusal, "error"), error);
}

bool arrival_open(Arrival *arrival, const char *path, const Keys *keys, GError **error)
{
    return read_preface(arrival, pouch_open_file(keys, path, error), error);
}

void arrival_clear(Arrival *arrival)
{
    preface_clear(&arrival->preface);
    g_clear_pointer(&arrival->pouch, pouch_reader_free);
    answer_clear(&arrival->answer);
}

/* What a preface claims; all 0 if it cannot be read, which is told when its turn comes. */
typedef struct {
    const char *path;
    uint64_t first;
    int64_t issued;
} Claim;

static int compare_claims(const void *first, const void *second)
{
    const Claim *a = first, *b = second;
    return a->first != b->first ? (a->first < b->first ? -1 : 1)
                                : (a->issued > b->issued) - (a->issued < b->issued);
}

/* Several collectors may share a folder. One that was given another name may be anybody's. */
static GPtrArray *find_files(const char *address, const char *origin, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (g_file_test(address, G_FILE_TEST_IS_REGULAR)) {
        g_ptr_array_add(paths, g_strdup(address));
        return g_steal_pointer(&paths);
    }
    g_autoptr(GPtrArray) names = folder_list(address, error);
    g_autofree char *own = pouch_name_start(origin);
    unsigned others = 0;
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *name = g_ascii_strdown(names->pdata[i], -1);
        if (*name == '.' || !g_str_has_suffix(name, POUCH_ENDING))
            continue;
        bool foreign = !g_str_has_prefix(name, own) &&
                       strspn(name, "0123456789abcdef") == strlen(own) - 1 &&
                       name[strlen(own) - 1] == '-';
        others += foreign;
        if (!foreign)
            g_ptr_array_add(paths, g_build_filename(address, names->pdata[i], NULL));
    }
    if (names && others && !paths->len) {
        fault_set(
            error, FAULT_FAILED,
            "its pouches are all from other archives than %s, whose public key the source has",
            origin);
        return NULL;
    }
    return names ? g_steal_pointer(&paths) : NULL;
}

static bool is_spent(const GArray *claims, unsigned place, uint64_t position)
{
    const Claim *own = &g_array_index(claims, Claim, place);
    for (const Claim *later = own + 1;
         own->issued && later < own + (claims->len - place) && later->first <= position; later++)
        if (later->issued == own->issued && later->first > own->first)
            return true;
    return false;
}

GPtrArray *arrivals_list(const char *address, const Bookmark *bookmark, GError **error)
{
    g_autoptr(GPtrArray) paths = find_files(address, bookmark->pinned.name, error);
    if (!paths)
        return NULL;
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(Claim));
    for (unsigned i = 0; i < paths->len; i++) {
        g_auto(Arrival) arrival = {0};
        Claim claim = {.path = paths->pdata[i]};
        if (arrival_open(&arrival, claim.path, catalog_archive(bookmark->catalog)->keys, NULL))
            claim = (Claim){claim.path, arrival.preface.first, arrival.preface.issued};
        g_array_append_val(claims, claim);
    }
    g_array_sort(claims, compare_claims);

    /* Only those that are proved to lead up to the bookmark; a restored collector's go back. */
    int64_t accepted = bookmark->last.cover ? bookmark->last.is.issued : 0;
    GPtrArray *ordered = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < claims->len; i++) {
        const Claim *claim = &g_array_index(claims, Claim, i);
        if (claim->issued != accepted || !is_spent(claims, i, bookmark->position))
            g_ptr_array_add(ordered, g_strdup(claim->path));
    }
    return ordered;
}
