#include "app/cli/commands.h"
#include "app/cli/reasons.h"
#include "app/cli/rereading.h"
#include "discovery/reading/selection.h"
#include "discovery/worker/worker.h"

/* Reading an item again leaves the children that it had as they are. */
static void add_with_all_inside(GArray *keys, const Outline *outline, uint64_t number)
{
    unsigned next = keys->len;
    g_array_append_vals(keys, &(ItemKey){outline->record, number}, 1);
    for (; next < keys->len; next++)
        for (uint64_t child = outline->items[g_array_index(keys, ItemKey, next).number].first_child;
             child; child = outline->items[child].next_sibling)
            g_array_append_vals(keys, &(ItemKey){outline->record, child}, 1);
}

static GArray *named_items(Catalog *catalog, const Invocation *invocation, GError **error)
{
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(ItemKey));
    g_autoptr(Outline) outline = NULL;
    for (unsigned i = 0; i < invocation->count; i++) {
        Id id;
        if (!rereading_operand(catalog, invocation->operands[i], &id, &outline, error))
            return NULL;
        add_with_all_inside(keys, outline, id.item);
    }
    return g_steal_pointer(&keys);
}

static GArray *choose(const Pipeline *pipeline, const Invocation *invocation, Selection selection,
                      GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(pipeline->archive, error);
    if (!searcher)
        return NULL;
    if (invocation->count)
        return named_items(searcher_catalog(searcher), invocation, error);
    if (selection.query || selection.reason)
        return selection_find(searcher, &selection, error);
    ReadOptions options = pipeline_read_options(pipeline, NULL, false);
    WorkerSetup setup = read_options_setup(&options);
    g_autoptr(Worker) worker = worker_new(pipeline->archive->scratch, &setup);
    g_autofree char *extractors = worker_extractors(worker, error);
    selection.extractors = extractors;
    return extractors ? selection_find(searcher, &selection, error) : NULL;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(PipelineCommand) command = {0};
    g_autofree char *reason = NULL, *text = NULL;
    gboolean no_ocr = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "REASON", "Only the exceptions with this reason"),
        OPTION_TEXT("query", &text, "QUERY", "The items that this search finds"),
        OPTION_FLAG("no-ocr", &no_ocr, "Leave scans listed as needs-ocr, for 'muniment ocr'"),
        OPTIONS_PIPELINE(&command),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, G_MAXUINT, error) || !reason_check(reason, error))
        return false;
    if (invocation->count && (reason || text))
        return invocation_refuse(invocation, error, "name items, or choose them by options");
    if (!rereading_begin(&command, invocation, error))
        return false;
    const Pipeline *pipeline = &command.pipeline;
    GArray *keys = choose(pipeline, invocation, (Selection){text, .reason = reason}, error);
    return keys && pipeline_reread(pipeline, keys, CAUSE_REPROCESS, !no_ocr, error) &&
           (no_ocr || pipeline_ocr_new(pipeline, error)) &&
           rereading_report(&command, invocation, error);
}

const Command command_reprocess = {
    "reprocess", "[ID|PATH...]",
    "Read items again: the exceptions, and what an older extractor read\n\n"
    "An item that is named is read with all inside it. Ids stay the same, and a worse reading\n"
    "never replaces a better one.",
    run};
