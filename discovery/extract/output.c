#include "discovery/extract/output.h"

#include "base/file.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "base/wire.h"
#include "discovery/extract/sample.h"
#include "discovery/worker/protocol.h"
#include "discovery/worker/utf8.h"

#include <signal.h>
#include <stdio.h>

enum { PIECE = 64 * 1024 };

static const char REPLACEMENT[] = "\xef\xbf\xbd";

struct Output {
    int socket;
    uint64_t text_limit;
    GString *frames;
    GString *text; /* gathered, since extractors give it in crumbs */
    const OutputTap *tap;
    const OutputWatcher *watcher;
    struct {
        bool open;      /* it has a frame */
        bool announced; /* and one has been sent */
        bool full;
        uint64_t text_size;
        Sample sample;
        unsigned hidden;   /* a bit for each kind */
        unsigned unplaced; /* children */
        char extractor[256];
        const char *reason;
        char *message;
    } job;
};

Output *output_new(int socket, uint64_t text_limit)
{
    Output *output = g_new(Output, 1);
    *output = (Output){.socket = socket, .text_limit = text_limit};
    output->frames = g_string_new(NULL);
    output->text = g_string_new(NULL);
    return output;
}

static void frame_text(Output *output)
{
    if (output->text->len)
        frame_put(output->frames, FRAME_TEXT, slice_of_buffer(output->text));
    g_string_truncate(output->text, 0);
}

void output_flush(Output *output)
{
    frame_text(output);
    if (output->socket >= 0 &&
        !file_write(output->socket, slice_of_buffer(output->frames), "the socket", NULL))
        raise(SIGPIPE);
    g_string_truncate(output->frames, 0);
    output->job.announced = output->job.open;
}

static void flush_if_large(Output *output)
{
    if (output->frames->len + output->text->len >= PIECE)
        output_flush(output);
}

static size_t open_facts(Output *output)
{
    output->job.open = true;
    return frame_open(output->frames, FRAME_FACTS);
}

static void put_number(Output *output, FactField field, uint64_t number)
{
    size_t start = open_facts(output);
    wire_put_number(output->frames, field, number);
    frame_close(output->frames, start);
}

/* With a second text, that is the next field. */
static void put_texts(Output *output, FactField field, const char *first, const char *second)
{
    size_t start = open_facts(output);
    wire_put_text(output->frames, field, first);
    wire_put_text(output->frames, field + 1, second);
    frame_close(output->frames, start);
}

void output_announce(Output *output)
{
    if (output->job.announced)
        return;
    frame_close(output->frames, open_facts(output));
    output_flush(output);
}

void output_type(Output *output, const char *type)
{
    put_texts(output, FACT_TYPE, type, NULL);
}

void output_extractor(Output *output, const char *name, unsigned version)
{
    char label[64];
    snprintf(label, sizeof label, "%s/%u", name, version);
    output_tool(output, label);
    /* Such a job is blamed if the reader crashes, and must be known by its type even then. */
    if (output->job.announced)
        output_flush(output);
}

void output_tool(Output *output, const char *label)
{
    char *all = output->job.extractor;
    if (strstr(all, label))
        return;
    if (*all)
        g_strlcat(all, "+", sizeof output->job.extractor);
    g_strlcat(all, label, sizeof output->job.extractor);
    g_autofree char *valid = g_utf8_make_valid(all, -1);
    put_texts(output, FACT_EXTRACTOR, valid, NULL);
}

void output_progress(Output *output)
{
    put_number(output, FACT_PROGRESS, 1);
    output_flush(output);
}

static uint64_t microseconds_of(GDateTime *date)
{
    return (uint64_t)(g_date_time_to_unix(date) * G_USEC_PER_SEC);
}

void output_date(Output *output, GDateTime *date)
{
    if (date)
        put_number(output, FACT_DATE, microseconds_of(date));
}

void output_container(Output *output)
{
    put_number(output, FACT_CONTAINER, 1);
}

/* Valid UTF-8 of at most `most` bytes. */
static char *fit(Output *output, const char *text, size_t most)
{
    char *valid = g_utf8_make_valid(text, -1);
    if (strlen(valid) > most) {
        valid[text_first(slice_of_text(valid), most).size] = '\0';
        output_reason(output, REASON_LIMIT, "a name or property in it is longer than %s",
                      size_text(most).text);
    }
    return valid;
}

void output_property(Output *output, const char *name, const char *value)
{
    Slice text = slice_of_text(value);
    if (text.size == 0)
        return;
    bool fits = text.size <= PROPERTY_MOST && text_is_clean(text);
    g_autofree char *valid = fits ? NULL : fit(output, value, PROPERTY_MOST);
    put_texts(output, FACT_NAME, name, fits ? value : valid);
    flush_if_large(output);
}

void output_time(Output *output, TimeKind kind, GDateTime *time)
{
    static const char *const names[] = {"created", "saved", "received"};
    if (time)
        output_property(output, names[kind], timestamp_text((int64_t)microseconds_of(time)).text);
}

void output_document_times(Output *output, GDateTime *created, GDateTime *saved)
{
    output_time(output, TIME_CREATED, created);
    output_time(output, TIME_SAVED, saved);
    output_date(output, saved ? saved : created);
}

void output_hidden(Output *output, Hidden kind)
{
    static const char *const names[] = {
        [HIDDEN_COMMENTS] = "comments", [HIDDEN_CHANGES] = "changes", [HIDDEN_NOTES] = "notes",
        [HIDDEN_TEXT] = "text",         [HIDDEN_SHEETS] = "sheets",   [HIDDEN_CELLS] = "cells",
        [HIDDEN_SLIDES] = "slides",     [HIDDEN_MACROS] = "macros",   [HIDDEN_FILES] = "files",
    };
    if (!(output->job.hidden & 1U << kind))
        output_property(output, "hidden", names[kind]);
    output->job.hidden |= 1U << kind;
}

/* OCR is done only for what has that reason, and gives the other reason again if it still holds. */
static int rank(const char *reason)
{
    if (!reason)
        return 0;
    if (g_str_equal(reason, REASON_LIMIT))
        return 3;
    return g_str_equal(reason, REASON_NEEDS_OCR) ? 2 : 1;
}

void output_reason(Output *output, const char *reason, const char *format, ...)
{
    if (rank(reason) <= rank(output->job.reason))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Libraries quote the document in their messages. */
    for (char *c = message; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    g_free(output->job.message);
    output->job.message = g_utf8_make_valid(message, (gssize)MIN(strlen(message), LABEL_MOST / 4));
    output->job.reason = reason;
}

static void put_clean_text(Output *output, Slice text)
{
    uint64_t room = output->text_limit - output->job.text_size;
    if (text.size > room) {
        text = text_first(text, room);
        output->job.full = true;
        output_reason(output, REASON_LIMIT, "it has more than %s of text (extract.text)",
                      size_text(output->text_limit).text);
    }
    output->job.open = true;
    output->job.text_size += text.size;
    if (output->tap)
        output->tap->text(output->tap->context, text);
    sample_add(&output->job.sample, text);
    buffer_append(output->text, text);
    flush_if_large(output);
}

void output_text(Output *output, Slice text)
{
    while (text.size && !output->job.full) {
        size_t clean = clean_text_size(text_first(text, PIECE));
        if (clean)
            put_clean_text(output, slice_first(text, clean));
        else
            put_clean_text(output, slice_of_text(text.data[0] ? REPLACEMENT : " "));
        text = slice_from(text, MAX(clean, 1));
    }
}

static bool write_text(void *output, Slice text, G_GNUC_UNUSED GError **error)
{
    output_text(output, text);
    return true;
}

Sink output_text_sink(Output *output)
{
    return (Sink){write_text, output};
}

void output_line(Output *output, const char *text)
{
    if (!text || !*text)
        return;
    output_text(output, slice_of_text(text));
    output_text(output, slice_of_text("\n"));
}

bool output_is_full(const Output *output)
{
    return output->job.full;
}

bool output_verbatim(Output *output, const Input *input)
{
    g_assert(output->job.text_size == 0);
    if (input->size > output->text_limit)
        return false;
    sample_glance(&output->job.sample, input->head);
    put_number(output, FACT_VERBATIM, 1);
    return true;
}

static bool write_child(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Output *output = context;
    while (bytes.size) {
        Slice piece = slice_first(bytes, PIECE);
        if (output->tap)
            output->tap->child_bytes(output->tap->context, piece);
        frame_put(output->frames, FRAME_CHILD_BYTES, piece);
        flush_if_large(output);
        bytes = slice_from(bytes, piece.size);
    }
    return true;
}

void output_child(Output *output, const Child *child, Source content)
{
    if (output->watcher) {
        output->watcher->child(output->watcher->context, child, content);
        return;
    }
    g_autofree char *place = child->place ? fit(output, child->place, LABEL_MOST)
                                          : g_strdup_printf("inline-%u", ++output->job.unplaced);
    g_autofree char *invented = g_strconcat("attachment-", place, child->suffix, NULL);
    g_autofree char *name =
        fit(output, child->name && *child->name ? child->name : invented, LABEL_MOST);
    g_autofree char *charset =
        child->charset && *child->charset ? fit(output, child->charset, LABEL_MOST) : NULL;
    g_autofree char *folder =
        child->folder && *child->folder ? fit(output, child->folder, LABEL_MOST) : NULL;

    output->job.open = true;
    if (output->tap)
        output->tap->child(output->tap->context, child->name);
    size_t start = frame_open(output->frames, FRAME_CHILD);
    wire_put_text(output->frames, CHILD_NAME, name);
    wire_put_text(output->frames, CHILD_PLACE, place);
    wire_put_text(output->frames, CHILD_CHARSET, charset);
    wire_put_text(output->frames, CHILD_FOLDER, folder);
    if (child->date)
        wire_put_number(output->frames, CHILD_DATE, microseconds_of(child->date));
    frame_close(output->frames, start);

    g_autoptr(GError) error = NULL;
    if (!source_stream(content, (Sink){write_child, output}, &error))
        output_reason(output, REASON_CORRUPT, "cannot unpack %s: %s", name, error->message);
    frame_put(output->frames, FRAME_CHILD_END, (Slice){0});
    if (child->quick)
        flush_if_large(output);
    else
        output_flush(output);
}

void output_tap(Output *output, const OutputTap *tap)
{
    output->tap = tap;
}

void output_watch(Output *output, const OutputWatcher *watcher)
{
    output->watcher = watcher;
}

void output_html(Output *output, Slice page)
{
    if (output->watcher)
        output->watcher->html(output->watcher->context, page);
}

uint64_t output_text_size(const Output *output)
{
    return output->job.text_size;
}

bool output_has_reason(const Output *output)
{
    return output->job.reason != NULL;
}

void output_done(Output *output)
{
    if (output->job.sample.size)
        output_property(output, "language", sample_language(&output->job.sample));
    frame_text(output);
    if (output->job.reason)
        put_texts(output, FACT_REASON, output->job.reason, output->job.message);
    frame_put(output->frames, FRAME_DONE, (Slice){0});
    bool announced = output->job.announced;
    g_free(output->job.message);
    memset(&output->job, 0, sizeof output->job);
    if (announced)
        output_flush(output);
    else
        flush_if_large(output);
}

void output_free(Output *output)
{
    g_string_free(output->frames, true);
    g_string_free(output->text, true);
    g_free(output->job.message);
    g_free(output);
}
