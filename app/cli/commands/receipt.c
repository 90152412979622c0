#include "discovery/review/receipt.h"
#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/narrate/narrate.h"
#include "app/cli/outfile.h"
#include "app/cli/output/rerun_output.h"
#include "app/cli/visitor.h"
#include "archive/catalog/acts.h"
#include "base/encoding.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/text.h"
#include "discovery/search/inquiry_parts.h"

#include <inttypes.h>

enum { STATEMENT_MOST = 20 * 1000 * 1000 };

typedef struct {
    const Invocation *invocation;
    InquiryOptions asked;
    Listing listing;
    char *output, *key;
    gboolean ids;
    uint64_t matter; /* that the person works in */
    uint64_t entry;  /* of the receipt that is named */
} Request;

static void request_clear(Request *request)
{
    listing_clear(&request->listing);
    inquiry_options_clear(&request->asked);
    g_free(request->output);
    g_free(request->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static void print_claims(Json *claims, uint64_t entry, const char *statement)
{
    json_put(claims, "id", json_string(receipt_id(entry).text));
    json_put(claims, "statement", json_of_bytes(statement));
    print_json(claims);
}

static bool hand_out(Request *request, Outfile *file, const char *statement, GError **error)
{
    bool json = request->invocation->json;
    g_autoptr(Json) claims = receipt_open(statement, &request->asked.archive->verifier, error);
    if (!claims || ((request->output || !json) &&
                    !(sink_write(outfile_sink(file), slice_of_text(statement), error) &&
                      outfile_sync(file, error))))
        return false;
    outfile_keep(file);
    if (json)
        print_claims(claims, request->entry, statement);
    return true;
}

static bool issue(Request *request, GError **error)
{
    InquiryOptions *asked = &request->asked;
    g_autoptr(Result) result = result_find(asked->searcher, &asked->inquiry, error);
    g_autoptr(Outfile) file = result ? outfile_create(request->output, error) : NULL;
    g_autoptr(Catalog) catalog = file ? catalog_open_writable(asked->archive, NULL, error) : NULL;
    g_autoptr(Writer) writer = catalog ? writer_open(catalog, error) : NULL;
    g_autofree char *statement =
        writer ? receipt_issue(writer, &asked->inquiry, result, error) : NULL;
    if (!statement || !writer_commit(writer, &request->entry, error))
        return false;
    print_warnings(result->scope);
    print_tally(result);
    notice("this is receipt %s", receipt_id(request->entry).text);
    return hand_out(request, file, statement, error);
}

static bool list_receipt(void *context, const Event *event, GError **error)
{
    const Request *request = context;
    const char *statement = event->as.receipt.statement;
    if (event->as.receipt.matter != request->matter ||
        (!request->matter && visitor_must_not_read(request->asked.archive, statement)))
        return true;
    g_autoptr(Json) claims = receipt_open(statement, &request->asked.archive->verifier, error);
    if (!claims)
        return false;
    g_autofree char *actor = narrate_actor(&event->entry);
    json_put(claims, "actor", json_of_bytes(event->entry.actor));
    uint64_t results = (uint64_t)json_integer_value(json_object_get(claims, "results"));
    if (request->invocation->json)
        print_claims(claims, event->entry.number, statement);
    else
        print_line("%-8s %s  %s  %s  %s", receipt_id(event->entry.number).text,
                   json_string_value(json_object_get(claims, "issued")), actor,
                   counted(results, "result", "results").text,
                   json_string_value(json_object_get(claims, "reading")));
    return output_check(error);
}

static bool list(Request *request, GError **error)
{
    return catalog_each_act(searcher_catalog(request->asked.searcher), ACTION_RECEIPT_ISSUED,
                            list_receipt, request, error);
}

static bool show(Request *request, GError **error)
{
    g_auto(Event) event = {0};
    if (!receipt_read(request->asked.archive, request->entry, &event, error))
        return false;
    g_autoptr(Outfile) file = outfile_create(request->output, error);
    if (!file || !request->ids)
        return file && hand_out(request, file, event.as.receipt.statement, error);
    if (!receipt_list_ids(request->asked.archive, event.as.receipt.ids, outfile_sink(file),
                          error) ||
        !outfile_sync(file, error))
        return false;
    outfile_keep(file);
    return true;
}

static bool rerun(Request *request, GError **error)
{
    g_autoptr(Rerun) again = rerun_receipt(request->asked.archive, request->entry, error);
    return again && print_rerun(again, request->invocation->json, error) &&
           check_rerun(again, error);
}

static bool hits(Request *request, GError **error)
{
    /* It runs on the archive as it stood, where a field such as bates tells of every matter. */
    if (request->listing.fields && visitor_is_discreet())
        return fail(error, FAULT_REFUSED, "your role cannot choose the fields of a receipt's hits");
    g_autoptr(Rerun) again = rerun_receipt(request->asked.archive, request->entry, error);
    return again && print_rerun_hits(again, &request->listing, request->invocation, error) &&
           check_rerun(again, error) && listing_end(&request->listing, error);
}

static Json *open_file(const char *path, const Verifier *verifier, GError **error)
{
    g_autofree char *text = text_load(path, STATEMENT_MOST, error);
    Json *claims = text ? receipt_open(text, verifier, error) : NULL;
    if (text && !claims)
        g_prefix_error(error, "%s: ", path);
    return claims;
}

static bool check(const Request *request, GError **error)
{
    const Invocation *invocation = request->invocation;
    Verifier verifier;
    if (!request->key)
        return invocation_refuse(invocation, error, "give --public-key, a key that you trust");
    g_autoptr(Json) claims = public_key_load(&verifier, request->key, error)
                                 ? open_file(invocation->operands[1], &verifier, error)
                                 : NULL;
    if (claims && invocation->json)
        print_json(claims);
    else if (claims)
        print_line("The receipt is as %s signed it at %s.", verifier.name,
                   json_string_value(json_object_get(claims, "issued")));
    return claims != NULL;
}

/* Whoever has a receipt's file has seen its query, and need not name its matter. */
static bool find_receipt(Request *request, const char *operand, GError **error)
{
    Archive *archive = request->asked.archive;
    bool by_id = g_ascii_toupper(*operand) == 'R' && decimal_parse(operand + 1, &request->entry);
    g_autoptr(Json) claims = by_id ? NULL : open_file(operand, &archive->verifier, error);
    if (!by_id && !(claims && receipt_find(searcher_catalog(request->asked.searcher), claims,
                                           &request->entry, error)))
        return false;
    g_auto(Event) event = {0};
    if (!receipt_read(archive, request->entry, &event, error))
        return false;
    uint64_t own = event.as.receipt.matter;
    if (own ? !visitor_knows(own) : visitor_must_not_read(archive, event.as.receipt.statement))
        return fail_no_receipt(request->entry, error);
    return !own || own == request->matter || (!by_id && !request->matter) ||
           fail(error, FAULT_REFUSED, "receipt %s belongs to %s matter; name that with --matter",
                receipt_id(request->entry).text, request->matter ? "another" : "a");
}

static bool check_options(const Request *request, const char *verb, GError **error)
{
    const Listing *listing = &request->listing;
    bool issues = g_str_equal(verb, "issue"), shows = g_str_equal(verb, "show");
    const char *needless =
        !issues && inquiry_has_options(&request->asked.inquiry)           ? "options of a search"
        : !issues && !shows && request->output                            ? "--output"
        : !shows && request->ids                                          ? "--ids"
        : request->key                                                    ? "--public-key"
        : !g_str_equal(verb, "hits") && (listing->csv || listing->fields) ? "--csv or --fields"
                                                                          : NULL;
    return !needless || invocation_refuse(request->invocation, error, "'receipt %s' takes no %s",
                                          verb, needless);
}

static bool run(Invocation *invocation, GError **error)
{
    static const struct {
        const char *name;
        bool (*run)(Request *request, GError **error);
        unsigned operands;
    } verbs[] = {{"issue", issue, 0}, {"list", list, 1},   {"show", show, 2},
                 {"hits", hits, 2},   {"rerun", rerun, 2}, {"check", NULL, 2}};
    g_auto(Request) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTIONS_INQUIRY(&request.asked),
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
         "Write to this new file, not to standard output", "FILE"},
        OPTION_FLAG("ids", &request.ids, "Show the ids whose SHA-256 the receipt gives"),
        OPTION_TEXT("public-key", &request.key, "KEY", "The key to check by, or a file of it"),
        OPTIONS_LISTING(&request.listing),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, UINT_MAX, error))
        return false;
    size_t verb = 0;
    while (verb < G_N_ELEMENTS(verbs) && !g_str_equal(verbs[verb].name, invocation->operands[0]))
        verb++;
    if (verb == G_N_ELEMENTS(verbs))
        return invocation_refuse(invocation, error, "there is no 'receipt %s'",
                                 invocation->operands[0]);
    unsigned operands = verbs[verb].operands;
    if (operands && invocation->count != operands)
        return invocation_refuse(invocation, error, "'receipt %s' takes %s", verbs[verb].name,
                                 operands == 1 ? "no argument" : "one receipt");
    if (!verbs[verb].run)
        return check(&request, error);
    InquiryOptions *asked = &request.asked;
    return visitor_check_whole("use receipts", error) &&
           inquiry_open(asked, invocation, operands ? NULL : invocation->operands + 1, error) &&
           check_options(&request, verbs[verb].name, error) &&
           matter_option_number(&asked->matter, searcher_catalog(asked->searcher), &request.matter,
                                error) &&
           (operands < 2 || find_receipt(&request, invocation->operands[1], error)) &&
           verbs[verb].run(&request, error);
}

const Command command_receipt = {
    "receipt", "issue|list|show|hits|rerun|check [QUERY|RECEIPT]",
    "Sign a search, so that it can be shown and run again years later\n\n"
    "  issue QUERY     Search, and write a signed receipt; the ledger keeps it with the hits' ids\n"
    "  list            List the receipts of a --matter, or those made outside any\n"
    "  show RECEIPT    Write a receipt again. RECEIPT is its id, such as R57, or its file\n"
    "  rerun RECEIPT   Search the archive as it stood then, and say what has changed since\n"
    "  hits RECEIPT    The same, listing the results\n"
    "  check FILE      Check a receipt's signature, without the archive",
    run};
