/* The verbs of `source` that ask its servers, and store nothing. */
#include "app/cli/outfile.h"
#include "app/cli/output/audit_report.h"
#include "app/cli/output/drill_report.h"
#include "app/net/source_request.h"
#include "archive/statement.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "base/url.h"
#include "discovery/worker/links.h"
#include "ingest/collect/receiver.h"
#include "ingest/remote/audit.h"
#include "ingest/remote/outing.h"
#include "ingest/sources/address.h"
#include "ingest/sources/secret.h"
#include "ingest/survey.h"

#include <sys/statvfs.h>

static char *probe_folder(const char *address, GPtrArray *warnings, GError **error)
{
    if (g_file_test(address, G_FILE_TEST_IS_REGULAR) && access(address, R_OK) == 0)
        return g_strdup("a single file");
    g_autoptr(GPtrArray) names = folder_list(address, error);
    if (names && !names->len)
        g_ptr_array_add(warnings, g_strdup("it is empty; is it mounted?"));
    return names ? g_strdup_printf("a folder with %s", counted(names->len, "name", "names").text)
                 : NULL;
}

static void warn_of_login(const Source *source, const char *address, GPtrArray *warnings)
{
    const char *server = source_server(source, address);
    const Login *login = url_has_scheme(server) ? source_login(source, server) : NULL;
    g_autofree char *host = url_host(server);
    bool local = g_str_equal(host, "localhost") || g_str_has_prefix(host, "127.") ||
                 g_str_equal(host, "::1");
    if (login && login->password && login->method != METHOD_NTLM &&
        login->method != METHOD_DIGEST && !local && g_str_has_prefix(server, "http:"))
        g_ptr_array_add(
            warnings,
            g_strdup("the address is not HTTPS, so the login may cross the network in the clear"));
}

static void warn_of_secret(const Source *source, const char *address, GPtrArray *warnings)
{
    const Login *login = source_login(source, source_server(source, address));
    g_autoptr(Secret) secret =
        login && login->password ? secret_fetch(login->password, NULL) : NULL;
    if (secret && (g_ascii_isspace(*secret) || g_ascii_isspace(secret[strlen(secret) - 1])))
        g_ptr_array_add(warnings,
                        g_strdup("the password begins or ends with a space, which counts"));
}

static bool test_start(const SourceRequest *request, const Source *source, Outing *outing,
                       const char *address)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    warn_of_login(source, address, warnings);
    g_autofree char *found =
        outing ? outing->connector->probe(outing->connection, address, warnings, &cause)
        : source->kind == KIND_COLLECTOR ? receiver_probe(request->archive, source, &cause)
                                         : probe_folder(address, warnings, &cause);
    if (cause && strstr(cause->message, "login was refused"))
        warn_of_secret(source, address, warnings);
    for (unsigned i = 0; found && i < source->budgets->len; i++) {
        const char *place = g_array_index(source->budgets, Mapping, i).from;
        g_autoptr(GError) unmeasured = NULL;
        if (outing && place_is_within(place, address) &&
            !outing->connector->steward->measure(outing->connection, place, &(SourceSize){0},
                                                 &unmeasured))
            g_ptr_array_add(warnings, g_strdup_printf("the size of %s cannot be had: %s", place,
                                                      unmeasured->message));
    }
    g_autoptr(Json) row = json_pack("{so sb so so so}", "address", json_of_bytes(address), "works",
                                    found != NULL, "found", json_of_bytes(found), "trouble",
                                    json_of_bytes(cause ? cause->message : NULL), "warnings",
                                    json_of_texts(warnings));
    if (request->invocation->json) {
        print_json(row);
        return found;
    }
    print_line("%s %s: %s", address, cause ? "fails" : "works", cause ? cause->message : found);
    for (unsigned i = 0; i < warnings->len; i++)
        print_line("  Warning: %s", (const char *)warnings->pdata[i]);
    return found;
}

bool source_test(void *context, GError **error)
{
    const SourceRequest *request = context;
    const Source *source = requested_source(request, error);
    g_autoptr(LinkFinder) links = link_finder_new();
    bool remote = source && source->kind != KIND_FILES && source->kind != KIND_COLLECTOR;
    g_autoptr(Outing) outing =
        remote ? outing_open(request->archive, source, link_finder_reader(links), error) : NULL;
    if (!source || (remote && !outing))
        return false;
    interrupt_catch_signals();
    uint64_t failures = 0;
    for (unsigned i = 0; i < source->starts->len && !interrupt_requested(); i++)
        failures += !test_start(request, source, outing, source->starts->pdata[i]);
    return interrupt_check(error) &&
           (!failures ||
            fail(error, FAULT_FAILED, "%s",
                 counted(failures, "start address fails", "start addresses fail").text));
}

bool source_survey(void *context, GError **error)
{
    const SourceRequest *request = context;
    const Source *source = requested_source(request, error);
    g_autoptr(LinkFinder) links = link_finder_new();
    Survey survey;
    interrupt_catch_signals();
    if (!source ||
        !survey_take(request->archive, source, link_finder_reader(links), &survey, error))
        return false;
    struct statvfs disk;
    uint64_t room = statvfs(request->archive->volumes, &disk) == 0
                        ? (uint64_t)disk.f_bavail * disk.f_frsize
                        : 0;
    g_autoptr(Json) object = json_pack(
        "{so so so so so so so so sf}", "source", json_of_bytes(source->name), "documents",
        json_of_count(survey.documents), "versions", json_of_count(survey.versions), "excluded",
        json_of_count(survey.excluded), "failed", json_of_count(survey.failed), "bytes",
        json_of_count(survey.bytes), "disk", json_of_count(survey.packed), "free",
        json_of_count(room), "seconds", survey.seconds);
    if (request->invocation->json) {
        print_json(object);
        return true;
    }
    print_line("%s has %s in %s, %s in all. Rules leave out %s, and %s could not be looked at.",
               source->name, counted(survey.documents, "document", "documents").text,
               counted(survey.versions, "version", "versions").text, size_text(survey.bytes).text,
               count_text(survey.excluded).text, count_text(survey.failed).text);
    print_line("Compressed, that is about %s, and less where versions are alike; text and index "
               "come on top. The disk has %s free.",
               size_text(survey.packed).text, size_text(room).text);
    print_line("Fetching it would take about %s. Reading its text may take longer.",
               duration_text(survey.seconds).text);
    return true;
}

static bool narrow(Source *source, const char *typed, GError **error)
{
    g_autofree char *address = source_resolve(source->kind, typed, error);
    if (!address || source_start_of(source, address) < 0)
        return address && fail(error, FAULT_REFUSED,
                               "%s is not within a start address of the source", address);
    g_ptr_array_set_size(source->starts, 0);
    g_ptr_array_add(source->starts, g_string_chunk_insert(source->strings, address));
    return true;
}

bool source_audit(void *context, GError **error)
{
    const SourceRequest *request = context;
    Source *source = requested_source(request, error);
    if (source && source->kind != KIND_SHAREPOINT && source->kind != KIND_GRAPH)
        return fail(error, FAULT_REFUSED,
                    "an audit compares SharePoint's versions with the archive's, and this source "
                    "is not of SharePoint");
    if (!source || (request->invocation->count > 2 &&
                    !narrow(source, request->invocation->operands[2], error)))
        return false;
    g_autoptr(Outfile) file = request->out ? outfile_create(request->out, error) : NULL;
    g_autoptr(LinkFinder) links = link_finder_new();
    g_autoptr(Catalog) catalog =
        file || !request->out ? catalog_open(request->archive, error) : NULL;
    interrupt_catch_signals();
    g_autoptr(Json) claims =
        catalog ? audit_take(catalog, source, link_finder_reader(links), request->read, error)
                : NULL;
    g_autofree char *statement =
        claims ? statement_sign(AUDIT_TITLE, claims, request->archive->keys) : NULL;
    if (!statement || (file && !(sink_write(outfile_sink(file), slice_of_text(statement), error) &&
                                 outfile_sync(file, error))))
        return false;
    if (file)
        outfile_keep(file);
    if (request->invocation->json)
        print_json(claims);
    else
        print_audit(claims);
    uint64_t open = json_count_of(claims, "missing") + json_count_of(claims, "different") +
                    json_count_of(claims, "unreadable");
    return !open || fail(error, FAULT_FAILED, "%s that a full crawl, or more rights, may close",
                         counted(open, "gap is left", "gaps are left").text);
}
