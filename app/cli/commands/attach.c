#include "app/cli/commands.h"
#include "app/cli/rereading.h"
#include "base/file.h"
#include "base/path.h"
#include "discovery/reading/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static Spool *load_copy(const char *path, const char *scratch, GError **error)
{
    g_auto(Fd) file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0) {
        fault_set(error, FAULT_REFUSED, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        fault_set(error, FAULT_REFUSED, "%s is empty or is not a file; give the copy itself", path);
        return NULL;
    }
    g_autoptr(Spool) content = spool_new(scratch);
    return file_stream(file, (uint64_t)status.st_size, spool_sink(content), path, error)
               ? g_steal_pointer(&content)
               : NULL;
}

static GArray *assign(Catalog *catalog, const char *operand, Id *id, GError **error)
{
    g_autoptr(Outline) outline = NULL;
    g_auto(Record) record = {0};
    if (!rereading_operand(catalog, operand, id, &outline, error) ||
        !catalog_record(catalog, id->entry, &record, error))
        return NULL;
    GArray *assignments = assignments_new();
    assignments_add(assignments, &record, outline, id->item);
    return assignments;
}

/* Gives the id of the copy. */
static bool attach(const Pipeline *pipeline, const char *operand, const Copy *copy, Id *id,
                   GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open_writable(pipeline->archive, NULL, error);
    g_autoptr(GArray) assignments = catalog ? assign(catalog, operand, id, error) : NULL;
    g_autoptr(Writer) writer = assignments ? writer_open(catalog, error) : NULL;
    if (!writer)
        return false;
    ReadOptions options = pipeline_read_options(pipeline, CAUSE_ATTACH, false);
    g_autoptr(Unpacker) unpacker = unpacker_new(writer, catalog, &options);
    return unpacker_attach(unpacker, (const Assignment *)assignments->data, copy, &id->item,
                           error) &&
           writer_commit(writer, NULL, error);
}

static void report(const Invocation *invocation, Id id)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "id", json_string(id_text(id).text));
    if (invocation->json)
        print_json(object);
    else
        print_line("Attached %s as %s; 'muniment show %s' says what was read from it.",
                   invocation->operands[1], id_text(id).text, id_text(id).text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(PipelineCommand) command = {0};
    g_autofree char *reason = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "TEXT", "How the copy was made, for the ledger"),
        OPTIONS_PIPELINE(&command),
        {0},
    };
    if (!invocation_parse(invocation, options, 2, 2, error))
        return false;
    if (!reason || !*g_strstrip(reason) || !g_utf8_validate(reason, -1, NULL))
        return invocation_refuse(invocation, error, "say how the copy was made, with --reason");
    if (!rereading_begin(&command, invocation, error))
        return false;
    const Pipeline *pipeline = &command.pipeline;
    const char *path = invocation->operands[1];
    g_autoptr(Spool) content = load_copy(path, pipeline->archive->scratch, error);
    Id id;
    if (!content ||
        !attach(pipeline, invocation->operands[0], &(Copy){content, path_name(path), reason}, &id,
                error) ||
        !pipeline_run(pipeline, NULL, false, NULL, error) || !pipeline_ocr_new(pipeline, error))
        return false;
    pipeline_command_stop_meter(&command);
    report(invocation, id);
    return true;
}

const Command command_attach = {"attach", "ID|PATH FILE --reason TEXT",
                                "Add a decrypted or repaired copy to an item, as its child", run};
