#include "app/cli/commands.h"
#include "app/cli/labels.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/review/ownership.h"

typedef struct {
    const Owners *owners;
    GHashTable *counts; /* of records, by Holding; NULL for those without one */
} Census;

static uint64_t count_of(const Census *census, const Holding *holding)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(census->counts, holding));
}

static bool count_record(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Census *census = context;
    const Holding *holding = owners_of(census->owners, record);
    g_hash_table_insert(census->counts, (void *)holding,
                        GSIZE_TO_POINTER(count_of(census, holding) + 1));
    return true;
}

static Json *holding_json(const char *owner, const char *source, const char *folder,
                          uint64_t records)
{
    Json *object = json_object();
    json_put(object, "owner", json_of_bytes(owner));
    json_put(object, "source", json_of_bytes(source));
    json_put(object, "folder", json_of_bytes(folder));
    json_put(object, "records", json_of_count(records));
    return object;
}

static void print_holding(const Holding *holding, uint64_t records, bool json)
{
    g_autoptr(Json) object =
        holding_json(holding->owner, holding->source, holding->folder, records);
    if (holding->owner)
        json_put_stamp(object, "set", &holding->stamp);
    if (json)
        print_json(object);
    else if (holding->owner)
        print_line("%10s  %-24s %s %s", count_text(records).text, holding->owner,
                   holding->source ? "source" : "folder",
                   holding->source ? holding->source : holding->folder);
    else
        print_line("%10s  (none)", count_text(records).text);
}

static bool list(Archive *archive, bool json, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    g_autoptr(Owners) owners = catalog ? owners_load(catalog, error) : NULL;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Census census = {owners, counts};
    if (!owners || !catalog_each_record(catalog, 0, count_record, &census, error))
        return false;
    g_autoptr(GPtrArray) all = owners_all(owners);
    for (unsigned i = 0; i < all->len; i++)
        print_holding(all->pdata[i], count_of(&census, all->pdata[i]), json);
    if (count_of(&census, NULL))
        print_holding(&(Holding){0}, count_of(&census, NULL), json);
    return catalog_check_current(catalog, error);
}

static bool set(Archive *archive, const Ownership *order, bool json, GError **error)
{
    g_auto(Owned) owned = {0};
    if (!ownership_set(archive, order, &owned, error))
        return false;
    const char *kind = owned.source ? "source" : "folder";
    const char *place = owned.source ? owned.source : owned.folder;
    if (owned.owner && !owned.records)
        notice("no record is in the %s %s yet; check the spelling", kind, place);
    g_autoptr(Json) object = holding_json(owned.owner, owned.source, owned.folder, owned.records);
    json_put(object, "before", json_of_bytes(owned.before));
    if (json)
        print_json(object);
    else
        print_line("%s %s the %s %s, which holds %s.", owned.owner ? owned.owner : owned.before,
                   owned.owner ? "owns" : "no longer owns", kind, place,
                   counted(owned.records, "record", "records").text);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *source = NULL, *folder = NULL, *reason = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("source", &source, "NAME", "A source, by its name or its path"),
        OPTION_TEXT("folder", &folder, "PATH", "A folder, with all below it"),
        OPTION_TEXT("reason", &reason, "TEXT", "Why, for the ledger"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 2, error))
        return false;
    const char *verb = invocation->operands[0], *owner = invocation->operands[1];
    bool lists = g_str_equal(verb, "list") && !owner && !source && !folder && !reason;
    if (!lists && !g_str_equal(verb, owner ? "set" : "remove"))
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    if (!lists && !source == !folder)
        return invocation_refuse(invocation, error, "give either --source or --folder");
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    if (!archive)
        return false;
    return lists ? list(archive, invocation->json, error)
                 : set(archive, &(Ownership){source, folder, owner, .reason = reason},
                       invocation->json, error);
}

const Command command_owner = {"owner", "list | set OWNER | remove",
                               "Say who in the business answers for a source or a folder\n\n"
                               "  muniment owner set 'Dana Ruiz' --folder /srv/share/hr\n\n"
                               "A record has the owner of the innermost folder or source that has "
                               "one. Search with owner:ruiz.",
                               run};
