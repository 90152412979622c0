#include "app/cli/commands.h"
#include "app/cli/commands/ingest_load_file.h"
#include "app/cli/output/crawl_output.h"
#include "base/notice.h"
#include "base/path.h"
#include "ingest/sources/address.h"

/* What follows from the options. */
typedef struct {
    uint64_t failures_named; /* first, for print_omission */
    uint64_t unlisted_named;
    char *address, *archive_folder, *manifest_path;
    Collection *collection;
} Folder;

static void folder_clear(Folder *folder)
{
    g_free(folder->address);
    g_free(folder->archive_folder);
    g_free(folder->manifest_path);
    g_clear_pointer(&folder->collection, collection_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_clear)

static void on_unlisted(void *folder, const char *path)
{
    if (((Folder *)folder)->unlisted_named++ < NAMED_MOST)
        notice("not in the manifest: %s", path);
}

static bool load_collection(Folder *folder, const char *manifest, GError **error)
{
    if (!g_file_test(folder->address, G_FILE_TEST_IS_DIR))
        return fail(error, FAULT_REFUSED,
                    "%s is not a folder; give the one that the manifest lists", folder->address);
    folder->manifest_path = path_resolve(manifest);
    folder->collection = collection_load(manifest, folder->address, error);
    return folder->collection;
}

static bool make_request(const Invocation *invocation, const Archive *archive,
                         const IngestOptions *options, Folder *folder, CrawlRequest *request,
                         GError **error)
{
    folder->address = source_resolve(KIND_FILES, invocation->operands[0], error);
    if (!folder->address ||
        (options->manifest && !load_collection(folder, options->manifest, error)))
        return false;
    folder->archive_folder = path_resolve(archive->path);
    if (path_is_within(folder->address, folder->archive_folder))
        return fail(error, FAULT_REFUSED, "%s is part of the archive; give a folder of documents",
                    folder->address);
    const char *listed = folder->collection ? collection_medium(folder->collection) : NULL;
    *request = (CrawlRequest){
        .run = crawl_run,
        .connector = &connector_files,
        .source = {folder->address, folder->archive_folder, .follow_links = options->follow_links},
        .name = options->name ? options->name : (listed ? listed : options->medium),
        .manifest = folder->manifest_path,
        .collection = folder->collection,
        .custodian = options->custodian,
        .medium = options->medium,
        .delivered_by = options->delivered_by,
        .reread = options->reread,
        .readmit = options->readmit,
        .allow_empty = options->allow_empty,
        .omitted = print_omission,
        .unlisted = on_unlisted,
        .context = folder};
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(IngestOptions) options = {0};
    g_auto(Folder) folder = {0};
    g_auto(PipelineCommand) command = {0};
    CrawlRequest request;
    if (!ingest_options_parse(&options, invocation, &command, error))
        return false;
    if (options.production.load_file)
        return ingest_load_file(invocation, &options, &command, error);
    if (options.kind != KIND_FILES)
        return invocation->hand_over(invocation, error);
    if (!pipeline_command_open(&command, invocation, error) ||
        !make_request(invocation, command.archive, &options, &folder, &request, error) ||
        !pipeline_command_start(&command, error))
        return false;

    CrawlReport report = {0};
    PipelineOutcome outcome;
    bool done = pipeline_run(&command.pipeline, &request, command.meter, &report, error);
    const char *scans = done && !options.no_ocr ? folder.address : NULL;
    done = pipeline_conclude(&command.pipeline, scans, &outcome, done ? error : NULL) && done;
    pipeline_command_stop_meter(&command);
    const CrawlReport *crawl = &report;
    g_autoptr(Json) object = crawl_json(crawl, outcome.flawed, done);
    if (crawl->finished && invocation->json)
        print_json(object);
    else if (crawl->finished)
        print_crawl_report(crawl, KIND_FILES, outcome.flawed);
    if (command.password_list && crawl->unchanged && outcome.exceptions > outcome.flawed)
        notice("the passwords were not tried on unchanged files; for those, run 'muniment "
               "reprocess --passwords FILE'");
    if (crawl->other_properties)
        notice(
            "%s the properties first captured, and not the manifest's new ones; to have those too, "
            "capture a second copy with --source NAME",
            counted(crawl->other_properties, "unchanged file keeps", "unchanged files keep").text);
    if (crawl->other_custodian)
        notice(
            "%s another custodian than the one named; change that with 'muniment custodian "
            "correct', or capture a second copy with --source NAME",
            counted(crawl->other_custodian, "unchanged file keeps", "unchanged files keep").text);
    return done && crawl_check_whole(crawl, KIND_FILES, error);
}

const Command command_ingest = {
    "ingest", "ADDRESS",
    "Capture what is new or changed in a folder, a repository or a site, and make it searchable\n\n"
    "For schedules, rules and other logins, name it with 'muniment source add'.",
    run};
