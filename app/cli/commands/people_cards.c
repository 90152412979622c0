/* `people find` and `people show`. */
#include "app/cli/commands/people_request.h"
#include "base/notice.h"
#include "discovery/people/dealings.h"
#include "discovery/people/lookout.h"

static Json *all_of(const Record *card, const char *property)
{
    Json *values = json_array();
    Slice rest = card->properties;
    for (const char *value; (value = property_detail_find(&rest, property));)
        json_array_append_new(values, json_of_bytes(value));
    return values;
}

static Json *card_json(const Record *card, bool present)
{
    IdText id = id_text(record_id(card));
    const char *status = present ? record_property(card, CARD_STATUS) : "left";
    return json_pack("{ss ss so so sb so so so so}", "person", id.text, "id", id.text, "name",
                     json_of_bytes(record_property(card, CARD_NAME)), "address",
                     json_of_bytes(record_property(card, CARD_ADDRESS)), "in_directory", true,
                     "title", json_of_bytes(record_property(card, CARD_TITLE)), "departments",
                     all_of(card, CARD_DEPARTMENT), "skills", all_of(card, CARD_SKILL), "status",
                     json_of_bytes(status));
}

/* A text, a list of texts, or a list of people or groups by their names. */
static char *words_of(const Json *value)
{
    if (json_is_object(value))
        return words_of(json_object_get(value, "name"));
    GString *words = g_string_new(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        const Json *each = json_array_get(value, i);
        g_autofree char *one = words_of(each);
        g_string_append_printf(words, "%s%s%s", i ? "; " : "", one,
                               json_is_false(json_object_get(each, "direct")) ? " (nested)" : "");
    }
    return g_string_free(words, false);
}

/* Takes `row`. */
static void print_found(const PeopleRequest *request, Json *row, Like like)
{
    static const char *const shown[] = {"title", "departments", "status"};
    static const char *const likenesses[UNLIKE] = {
        [LIKE_SPELLING] = "spelt alike", [LIKE_SOUND] = "sounds alike"};
    g_autoptr(Json) held = row;
    json_put(row, "match", json_string(like_name(like)));
    if (request->invocation->json) {
        print_json(row);
        return;
    }
    const char *id = json_text_of(row, "id"), *name = json_text_of(row, "name");
    const char *address = json_text_of(row, "address");
    if (id)
        print_styled(STYLE_ID, "%-10s  ", id);
    print_styled(STYLE_PLAIN, "%s%s%s%s", name ? name : "", name && address ? " <" : "",
                 address ? address : "", name && address ? ">" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        g_autofree char *words = words_of(json_object_get(row, shown[i]));
        if (*words)
            print_styled(STYLE_PLAIN, ", %s", words);
    }
    if (likenesses[like])
        print_styled(STYLE_FAINT, "  (%s)", likenesses[like]);
    print_raw("\n");
}

typedef struct {
    const Party *party;
    Like like;
} Named;

static int compare_named(const void *first, const void *second)
{
    const Named *a = first, *b = second;
    return a->like != b->like ? (int)a->like - (int)b->like
                              : g_ascii_strcasecmp(a->party->handle, b->party->handle);
}

static Like judge_party(Resemblance *resemblance, const Party *party)
{
    if (party->name)
        resemblance_add(resemblance, party->name);
    for (unsigned i = 0; i < party->forms->len; i++)
        resemblance_add(resemblance, party->forms->pdata[i]);
    return resemblance_judge(resemblance);
}

static bool find_in_documents(PeopleRequest *request, const char *name, GError **error)
{
    Scope *scope = request->scope;
    g_autoptr(Resemblance) resemblance =
        resemblance_new(name, request->exact ? LIKE_START : LIKE_SOUND, error);
    g_autofree char *words = resemblance ? resemblance_query(resemblance) : NULL;
    g_autoptr(ItemSet) items = words ? dealings_narrow(scope, words, scope->items, error) : NULL;
    g_autoptr(GPtrArray) parties =
        items ? dealings_parties(scope->searcher, request->parties, items, error) : NULL;
    if (!parties)
        return false;
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(Named));
    for (unsigned i = 0; i < parties->len; i++) {
        Named one = {parties->pdata[i], judge_party(resemblance, parties->pdata[i])};
        if (one.like != UNLIKE)
            g_array_append_val(named, one);
    }
    g_array_sort(named, compare_named);
    for (unsigned i = 0; i < MIN(named->len, request->most); i++)
        print_found(request, party_json(g_array_index(named, Named, i).party),
                    g_array_index(named, Named, i).like);
    if (!named->len)
        notice("no writer or recipient has such a name");
    return people_conclude(request, named->len, error);
}

static char *typed_name(const PeopleRequest *request)
{
    return request->invocation->count > 1 ? g_strjoinv(" ", request->invocation->operands + 1)
                                          : NULL;
}

bool people_find(void *context, GError **error)
{
    PeopleRequest *request = context;
    g_autofree char *name = typed_name(request);
    bool by_name_alone = name && !request->department && !request->skill && !request->group;
    if (request->in_documents && !by_name_alone)
        return fail(error, FAULT_REFUSED, "documents tell only people's names; give a name alone");
    const NumberSet *all =
        people_open(request, NULL, error) ? gallery_newest(request->gallery, error) : NULL;
    if (!all)
        return false;
    if (request->in_documents || (by_name_alone && !numberset_count(all)))
        return find_in_documents(request, name, error);
    Wanted wanted = {name, request->department, request->skill, request->group, request->exact};
    g_autoptr(GArray) found = lookout_find(request->gallery, request->scope, &wanted, error);
    g_auto(Record) card = {0};
    for (unsigned i = 0; found && i < MIN(found->len, request->most); i++) {
        Found one = g_array_index(found, Found, i);
        if (!catalog_record(searcher_catalog(request->asked.searcher), one.record, &card, error) ||
            !output_check(error))
            return false;
        print_found(request, card_json(&card, one.present), one.like);
    }
    if (found && !found->len)
        notice("%s", numberset_count(all) ? "nobody in the directory fits that"
                                          : "there is no directory to look in; without one, people "
                                            "are found by their names alone");
    return found && people_conclude(request, found->len, error);
}

static Json *link_json(Catalog *catalog, uint64_t record, GError **error)
{
    g_auto(Record) card = {0};
    return catalog_record(catalog, record, &card, error)
               ? json_pack("{ss so}", "id", id_text(record_id(&card)).text, "name",
                           json_of_bytes(record_property(&card, CARD_NAME)))
               : NULL;
}

static int compare_links(const void *a, const void *b)
{
    return g_strcmp0(json_text_of(*(Json *const *)a, "name"),
                     json_text_of(*(Json *const *)b, "name"));
}

static bool put_groups(Json *profile, Catalog *catalog, const GArray *groups, GError **error)
{
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    for (unsigned i = 0; i < groups->len; i++) {
        Json *link = link_json(catalog, g_array_index(groups, Belonging, i).record, error);
        if (!link)
            return false;
        json_put(link, "direct", json_boolean(g_array_index(groups, Belonging, i).direct));
        g_ptr_array_add(links, link);
    }
    g_ptr_array_sort(links, compare_links);
    json_put(profile, "groups", json_array());
    for (unsigned i = 0; i < links->len; i++)
        json_array_append(json_object_get(profile, "groups"), links->pdata[i]);
    return true;
}

static bool put_relations(Json *profile, PeopleRequest *request, const Record *card, bool present,
                          GError **error)
{
    Catalog *catalog = searcher_catalog(request->asked.searcher);
    const Memberships *memberships = gallery_memberships(request->gallery, request->scope, error);
    if (!memberships)
        return false;
    const char *dn = record_property(card, CARD_DN), *above = record_property(card, CARD_MANAGER);
    uint64_t manager = above ? memberships_at(memberships, above) : 0;
    Json *link = manager ? link_json(catalog, manager, error) : json_null();
    if (!link)
        return false;
    json_put(profile, "manager", link);
    json_put(profile, "reports", json_array());
    g_autoptr(GArray) reports = present && dn ? lookout_reports(request->gallery, dn, error)
                                              : g_array_new(false, false, sizeof(Found));
    for (unsigned i = 0; reports && i < reports->len; i++) {
        if (!(link = link_json(catalog, g_array_index(reports, Found, i).record, error)))
            return false;
        json_array_append_new(json_object_get(profile, "reports"), link);
    }
    g_autoptr(GArray) groups = memberships_groups_of(memberships, card->entry);
    return reports && put_groups(profile, catalog, groups, error);
}

static bool card_has(const Record *card, const char *name)
{
    Slice rest = card->properties;
    for (PropertyDetail each; property_detail_take(&rest, &each);)
        if (g_str_equal(each.value, name))
            return true;
    return false;
}

static void put_names(Json *profile, Gallery *gallery, const Person *person, const Record *card)
{
    static const char *const lists[][2] = {{"addresses", CARD_ADDRESS}, {"accounts", CARD_ACCOUNT},
                                           {"logins", CARD_LOGIN},      {"sids", CARD_SID},
                                           {"companies", CARD_COMPANY}, {"offices", CARD_OFFICE},
                                           {"phones", CARD_PHONE}};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        json_put(profile, lists[i][0], all_of(card, lists[i][1]));
    Json *former = json_array(), *shared = json_array();
    for (unsigned i = 0; i < person->names->len; i++) {
        const char *name = person->names->pdata[i];
        if (!card_has(card, name))
            json_array_append_new(former, json_of_bytes(name));
        if (aliases_is_shared(gallery_aliases(gallery), name))
            json_array_append_new(shared, json_of_bytes(name));
    }
    json_put(profile, "former_names", former);
    json_put(profile, "shared_names", shared);
    json_put(profile, "custodian", json_of_bytes(gallery_custodian(gallery, person)));
    json_put(profile, "expires", json_of_bytes(record_property(card, CARD_EXPIRES)));
    json_put(profile, "source", json_of_bytes(card->source));
}

static void print_profile(const Json *profile)
{
    static const char *const lines[][2] = {{"name", "Name"},
                                           {"status", "Status"},
                                           {"expires", "Expires"},
                                           {"title", "Title"},
                                           {"departments", "Department"},
                                           {"companies", "Company"},
                                           {"offices", "Office"},
                                           {"phones", "Phone"},
                                           {"skills", "Skills"},
                                           {"manager", "Manager"},
                                           {"reports", "Reports"},
                                           {"addresses", "Addresses"},
                                           {"accounts", "Accounts"},
                                           {"logins", "Logins"},
                                           {"sids", "SIDs"},
                                           {"former_names", "Formerly"},
                                           {"shared_names", "Others' too"},
                                           {"groups", "Groups"},
                                           {"custodian", "Custodian"},
                                           {"id", "Card"}};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *words = words_of(json_object_get(profile, lines[i][0]));
        if (*words)
            print_line("%-12s %s", lines[i][1], words);
    }
}

bool people_show(void *context, GError **error)
{
    PeopleRequest *request = context;
    g_autofree char *typed = typed_name(request);
    const NumberSet *present =
        people_open(request, NULL, error) ? gallery_present(request->gallery, error) : NULL;
    if (!present)
        return false;
    Aliases *aliases = gallery_aliases(request->gallery);
    const Person *person = gallery_person(request->gallery, typed);
    g_auto(Record) card = {0};
    if (!aliases_check(aliases, error))
        return false;
    if (!person && aliases_is_shared(aliases, typed))
        return fail(error, FAULT_REFUSED,
                    "several people have had the name '%s'; give an address, or an id from "
                    "'people find'",
                    typed);
    if (!person)
        return fail(error, FAULT_REFUSED, "there is no '%.200s' in a directory", typed);
    if (!catalog_record(searcher_catalog(request->asked.searcher), person->record, &card, error))
        return false;
    g_autoptr(Json) profile = card_json(&card, numberset_has(present, card.entry));
    put_names(profile, request->gallery, person, &card);
    if (!put_relations(profile, request, &card, numberset_has(present, card.entry), error))
        return false;
    (request->invocation->json ? print_json : print_profile)(profile);
    return people_conclude(request, 1, error);
}
