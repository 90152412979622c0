#include "discovery/search/known.h"
#include "app/cli/commands.h"
#include "app/cli/meter.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/review/known_change.h"

static void print_list(const Invocation *invocation, const KnownList *list)
{
    static const char *const names[] = {
        [HASH_SHA256] = "sha256", [HASH_SHA1] = "sha1", [HASH_MD5] = "md5"};
    g_autoptr(Json) object = json_object();
    g_autoptr(GString) words = g_string_new(NULL);
    Json *kinds = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!(list->kinds >> i & 1))
            continue;
        json_array_append_new(kinds, json_string(names[i]));
        g_string_append_printf(words, "%s%s", words->len ? ", " : "", names[i]);
    }
    json_put(object, "name", json_of_bytes(list->name));
    json_put(object, "hashes", json_of_count(list->hashes));
    json_put(object, "kinds", kinds);
    json_put(object, "added", json_of_time(list->added));
    json_put(object, "file", json_of_bytes(list->file));
    json_put(object, "file_sha256", json_of_digest(&list->file_sha256));
    if (invocation->json)
        print_json(object);
    else
        print_line("%s  %s (%s)  added %.10s from %s", list->name,
                   counted(list->hashes, "hash", "hashes").text, words->str,
                   timestamp_text(list->added).text, list->file);
}

static bool list_all(const Invocation *invocation, Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) lists = known_lists(catalog, error);
    if (lists && lists->len == 0)
        notice("there is no list of known files");
    for (unsigned i = 0; lists && i < lists->len; i++)
        print_list(invocation, lists->pdata[i]);
    return lists && catalog_check_current(catalog, error);
}

static bool add(const Invocation *invocation, Catalog *catalog, KnownChange *change, GError **error)
{
    g_autoptr(Meter) meter =
        meter_start(&(MeterStage){"Reading", "hashes", &change->progress, 1}, 1);
    g_autofree char *name = known_add(catalog, change, error);
    g_clear_pointer(&meter, meter_stop);
    if (!name)
        return false;
    if (change->passed_over)
        notice("passed over %s without a hash, the first being row %s",
               counted(change->passed_over, "row", "rows").text,
               count_text(change->first_passed_over).text);
    g_autoptr(Json) object = json_object();
    json_put(object, "name", json_of_bytes(name));
    json_put(object, "hashes", json_of_count(change->hashes));
    json_put(object, "passed_over", json_of_count(change->passed_over));
    if (invocation->json)
        print_json(object);
    else
        print_line("Added the list '%s', with %s. Search for known:* to see what is on it.", name,
                   counted(change->hashes, "hash", "hashes").text);
    return true;
}

static bool withdraw(const Invocation *invocation, Catalog *catalog, const KnownChange *change,
                     GError **error)
{
    g_autofree char *name = known_remove(catalog, change, error);
    if (!name)
        return false;
    g_autoptr(Json) object = json_pack("{so}", "name", json_of_bytes(name));
    if (invocation->json)
        print_json(object);
    else
        print_line("Removed the list '%s'; it flags nothing from now on.", name);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *name = NULL;
    g_autofree char *reason = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("name", &name, "NAME", "What to call the list; else as its file is"),
        OPTION_TEXT("reason", &reason, "TEXT", "Why, for the ledger"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 2, error))
        return false;
    const char *verb = invocation->operands[0], *operand = invocation->operands[1];
    bool lists = g_str_equal(verb, "list") && !operand && !name && !reason;
    bool adds = g_str_equal(verb, "add") && operand;
    if (!lists && !adds && !(g_str_equal(verb, "remove") && operand && !name))
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    if (reason && !g_utf8_validate(reason, -1, NULL))
        return fail(error, FAULT_REFUSED, "the reason is not text in UTF-8");
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    if (!archive)
        return false;
    g_autoptr(Catalog) catalog =
        lists ? catalog_open(archive, error) : catalog_open_writable(archive, NULL, error);
    if (!catalog || lists)
        return catalog && list_all(invocation, catalog, error);
    KnownChange change = {.name = adds ? name : operand, .path = operand, .reason = reason};
    return adds ? add(invocation, catalog, &change, error)
                : withdraw(invocation, catalog, &change, error);
}

const Command command_known = {
    "known", "add FILE | list | remove NAME",
    "Keep lists of the hashes of known system files, such as NSRL's\n\n"
    "FILE is NSRL's database or NSRLFile.txt, the output of md5sum, sha1sum or sha256sum, or a\n"
    "table with a column of hashes. In a search, known:NAME and known:* find what is on a list,\n"
    "and --skip-known leaves it out. No document is ever deleted.",
    run};
