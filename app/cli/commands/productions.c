#include "discovery/search/productions.h"
#include "app/cli/commands.h"
#include "app/cli/matter_option.h"
#include "app/cli/verb.h"
#include "base/timestamp.h"
#include "discovery/produce/producing.h"
#include "discovery/produce/profile.h"
#include "discovery/review/desk.h"
#include "discovery/review/receipt.h"

typedef struct {
    const Invocation *invocation;
    MatterOption matter;
    char *reason;
    Archive *archive;
    Catalog *catalog;
    Productions *all;
    uint64_t number; /* of the matter */
} Request;

static void request_clear(Request *request)
{
    matter_option_clear(&request->matter);
    g_free(request->reason);
    g_clear_pointer(&request->all, productions_free);
    g_clear_pointer(&request->catalog, catalog_free);
    g_clear_pointer(&request->archive, archive_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool load(Request *request, GError **error)
{
    return (request->archive = invocation_open(request->invocation, error)) &&
           (request->catalog = catalog_open(request->archive, error)) &&
           matter_option_number(&request->matter, request->catalog, &request->number, error) &&
           (request->all = productions_load(request->catalog, error));
}

static void print_one(const Request *request, const Production *production)
{
    const BatesGrant *is = &production->is;
    BatesText first = bates_text(is->stem, is->digits, is->first),
              last = bates_text(is->stem, is->digits, production->last);
    g_autoptr(Json) row = json_pack(
        "{so ss ss ss so so so so so so so ss so}", "name", json_of_bytes(is->name), "state",
        production_state(production), "first", first.text, "last", last.text, "documents",
        json_of_count(production->documents->len), "withheld",
        json_of_count(numberset_count(production->withheld)), "redacted",
        json_of_count(numberset_count(production->redacted)), "overlays",
        json_of_count(production->overlays), "numbered", json_of_time(production->made.time),
        "actor", json_of_bytes(production->made.actor), "finished",
        json_of_time(production->finished ? production->finished : TIMESTAMP_UNKNOWN), "receipt",
        receipt_id(is->receipt).text, "abandoned", json_of_bytes(production->abandoned));
    if (request->invocation->json)
        print_json(row);
    else
        print_line("%s to %s  %.10s  %s: %s; %s", first.text, last.text,
                   timestamp_text(production->made.time).text, is->name,
                   counted(production->documents->len, "document", "documents").text,
                   production_state(production));
}

static bool list(void *context, GError **error)
{
    Request *request = context;
    if (!load(request, error))
        return false;
    for (unsigned i = 0; i < request->all->all->len; i++)
        if (((const Production *)request->all->all->pdata[i])->is.matter == request->number)
            print_one(request, request->all->all->pdata[i]);
    return true;
}

static bool show(void *context, GError **error)
{
    Request *request = context;
    const char *name = request->invocation->operands[1];
    if (!load(request, error))
        return false;
    const Production *production = productions_find(request->all, request->number, name);
    if (!production)
        return fail(error, FAULT_REFUSED,
                    "there is no production '%s'; 'muniment productions list' has them", name);
    g_auto(Event) capture = {0};
    for (uint32_t place = 0; place < production->documents->len && output_check(error); place++) {
        const Numbered *document = &g_array_index(production->documents, Numbered, place);
        const BatesGrant *is = &production->is;
        if (!archive_entry(request->archive, document->id.record, &capture, error))
            return false;
        IdText id = id_text((Id){capture.entry.epoch, document->id.record, document->id.number});
        BatesText first = bates_text(is->stem, is->digits, document->first),
                  last = bates_text(is->stem, is->digits, document->first + document->pages - 1);
        const char *standing = numberset_has(production->redacted, place) ? "redacted" : "produced";
        standing = numberset_has(production->withheld, place) ? "withheld" : standing;
        standing = production->finished ? standing : "numbered";
        g_autoptr(Json) row = json_pack("{ss ss ss ss}", "first", first.text, "last", last.text,
                                        "id", id.text, "standing", standing);
        if (request->invocation->json)
            print_json(row);
        else
            print_line("%s to %s  %-12s %s", first.text, last.text, id.text, standing);
    }
    return !*error;
}

static bool abandon(void *context, GError **error)
{
    Request *request = context;
    const char *matter = NULL, *name = request->invocation->operands[1];
    if (!remark_or_none(request->reason))
        return invocation_refuse(request->invocation, error, "say why, with --reason");
    if (!matter_option_read(&request->matter, &matter, error) ||
        !(request->archive = invocation_open(request->invocation, error)) ||
        !production_abandon(request->archive, matter, name, request->reason, error))
        return false;
    g_autoptr(Json) object =
        json_pack("{so ss}", "name", json_of_bytes(name), "state", "abandoned");
    if (request->invocation->json)
        print_json(object);
    else
        print_line(
            "'%s' is abandoned. Its numbers stay spent, and its documents count as not produced.",
            name);
    return true;
}

static bool profile(void *context, GError **error)
{
    const Invocation *invocation = ((const Request *)context)->invocation;
    const char *name = invocation->count > 1 ? invocation->operands[1] : "default";
    g_autofree char *text = profile_text(name, error);
    g_autoptr(Profile) sound = text ? profile_parse(text, name, error) : NULL;
    if (!sound)
        return false;
    g_autoptr(Json) object = json_pack("{so}", "profile", json_of_bytes(text));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; !invocation->json && *line; line++)
        print_line("%s", *line);
    if (invocation->json)
        print_json(object);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why a production is abandoned"),
        OPTIONS_MATTER(&request.matter),
        {0}};
    static const Verb verbs[] = {
        {"list", 0, 0, "matter no-matter", list},
        {"show", 1, 1, "matter no-matter", show},
        {"abandon", 1, 1, "matter no-matter reason", abandon},
        {"profile", 0, 1, "", profile},
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    return verb && verb->run(&request, error);
}

const Command command_productions = {
    "productions", "list | show NAME | abandon NAME | profile [WHICH]",
    "The productions so far and their Bates numbers; and the profiles to start from", run};
