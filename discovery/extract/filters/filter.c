#include "discovery/extract/filters/filter.h"

#include "base/fault.h"
#include "discovery/extract/charset.h"
#include "discovery/extract/ole/summary.h"
#include "discovery/worker/utf8.h"

enum { JUDGED_MOST = 8 * 1024 * 1024 };

typedef struct {
    Program *program;
    Output *output;
    Slice start; /* already read from the program */
    bool has_text;
} Printout;

static bool stream_printout(const void *context, Sink sink, GError **error)
{
    const Printout *printout = context;
    for (Slice bytes = printout->start; bytes.size && !output_is_full(printout->output);
         bytes = program_read(printout->program, SIZE_MAX))
        if (!sink_write(sink, bytes, error))
            return false;
    return true;
}

static bool write_text(void *context, Slice text, G_GNUC_UNUSED GError **error)
{
    Printout *printout = context;
    for (size_t i = 0; i < text.size && !printout->has_text; i++)
        printout->has_text = !g_ascii_isspace(text.data[i]);
    output_text(printout->output, text);
    return true;
}

bool filter_read_text(Program *program, Output *output, GError **error)
{
    g_autoptr(GString) start = g_string_new(NULL);
    for (Slice bytes; start->len < JUDGED_MOST && (bytes = program_read(program, SIZE_MAX)).size;)
        buffer_append(start, bytes);
    Printout printout = {program, output, slice_of_buffer(start), false};
    Slice judged = text_first(printout.start, JUDGED_MOST - 1);
    Charset charset;
    if (!charset_detect(source_of_slice(&judged), NULL, &charset, error))
        return false;
    charset.exact &= start->len < JUDGED_MOST;
    return charset_decode((Source){stream_printout, &printout}, &charset,
                          (Sink){write_text, &printout}, output, error) &&
           (printout.has_text || fail(error, FAULT_MISSING, "it printed no text"));
}

void filter_run(const Input *input, unsigned command, FilterReader reader, Output *output)
{
    g_autoptr(Program) program = program_new(input);
    program_keep_time(program, output);
    program_start(program, command, NULL, (Slice){0});
    g_autofree char *name = g_path_get_basename(program_name(program));
    output_tool(output, name);
    g_autoptr(GError) error = NULL;
    reader(program, output, &error);
    Outcome outcome = program_finish(program);
    if (outcome.reason)
        output_reason(output, outcome.reason, "%s", outcome.message);
    else if (fault_is(error, FAULT_MISSING))
        output_reason(output, REASON_UNSUPPORTED, "%s printed no text", program_name(program));
    else if (error)
        output_reason(output, REASON_CORRUPT, "%s", error->message);
}

bool filter_run_compound(const Input *input, unsigned command, FilterReader reader, Output *output,
                         GError **error)
{
    g_autoptr(GsfInfile) root = compound_open_whole(input, output, error);
    if (!root)
        return false;
    g_autoptr(GsfInput) protection = compound_child(root, "\6DataSpaces");
    if (protection)
        output_reason(output, REASON_ENCRYPTED, "it is under rights management");
    else
        filter_run(input, command, reader, output);
    summary_put(root, output);
    return true;
}
