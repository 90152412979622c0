/*
 * 7-Zip prints the members one after another, and a bad one at whatever length it came to. So it
 * is given a ZIP made for the purpose, in which a random divider follows each member.
 */
#include "discovery/extract/containers/zip_batch.h"

#include "base/fault.h"
#include "discovery/extract/containers/zip_member.h"
#include "discovery/extract/filters/program.h"

#include <sys/random.h>
#include <zlib.h>

enum { COUNT_MOST = 10000, BYTES_MOST = 256 * 1024 * 1024, DIVIDER_SIZE = 16 };

typedef struct {
    ZipMember member; /* its path is `path` */
    GBytes *path;
    bool opens; /* with the password being tried */
    bool done;
} Waiting;

struct ZipBatch {
    Members *members;
    const GPtrArray *passwords;
    GArray *waiting;
    uint64_t bytes;
    uint8_t divider[DIVIDER_SIZE];
    Program *program;
    GString *printed; /* and not yet passed on */
};

static void waiting_clear(void *waiting)
{
    g_bytes_unref(((Waiting *)waiting)->path);
}

ZipBatch *zip_batch_new(Members *members, const GPtrArray *passwords)
{
    ZipBatch *batch = g_new(ZipBatch, 1);
    *batch = (ZipBatch){members, passwords, g_array_new(false, false, sizeof(Waiting)),
                        .printed = g_string_new(NULL)};
    g_array_set_clear_func(batch->waiting, waiting_clear);
    return batch;
}

static Waiting *waiting_at(const ZipBatch *batch, unsigned index)
{
    return &g_array_index(batch->waiting, Waiting, index);
}

static bool write_member(const ZipMember *member, Window data, GString *directory, Tally *tally,
                         GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    zip_put_header(header, member);
    zip_put_record(directory, member, tally->size);
    Feed feed = feed_of_window(&data);
    return sink_write(tally_sink(tally), slice_of_buffer(header), error) &&
           source_stream(source_of_feed(&feed), tally_sink(tally), error);
}

static bool stream_zip(const void *context, Sink sink, GError **error)
{
    const ZipBatch *batch = context;
    const Input *input = batch->members->input;
    g_auto(View) view = {.input = input};
    g_autoptr(GString) directory = g_string_new(NULL);
    Tally tally = {.next = sink};
    Window dividing = {.prefix = slice_of(batch->divider, DIVIDER_SIZE)};
    ZipMember divider = {.packed_size = DIVIDER_SIZE,
                         .size = DIVIDER_SIZE,
                         .crc = (uint32_t)crc32_z(0, batch->divider, DIVIDER_SIZE)};
    for (unsigned i = 0; i < batch->waiting->len; i++) {
        ZipMember member = waiting_at(batch, i)->member;
        member.packed_size = MIN(member.packed_size, input->size - MIN(input->size, member.data));
        Window data = {.view = &view, .at = member.data, .end = member.data + member.packed_size};
        if (!write_member(&member, data, directory, &tally, error) ||
            !write_member(&divider, dividing, directory, &tally, error))
            return false;
    }
    zip_put_end(directory, 2 * batch->waiting->len, tally.size);
    return sink_write(sink, slice_of_buffer(directory), error);
}

/* Reads on until the divider is in sight, or else much is. Returns how much comes before it. */
static size_t look_ahead(ZipBatch *batch, bool *last)
{
    GString *printed = batch->printed;
    for (;;) {
        const char *divider = memmem(printed->str, printed->len, batch->divider, DIVIDER_SIZE);
        *last = divider;
        if (divider)
            return (size_t)(divider - printed->str);
        if (printed->len > DIVIDER_SIZE)
            return printed->len - DIVIDER_SIZE;
        Slice more = program_read(batch->program, 16 * 1024);
        *last = !more.size;
        if (*last)
            return printed->len;
        buffer_append(printed, more);
    }
}

typedef struct {
    ZipBatch *batch;
    const ZipMember *member;
} Printed;

static bool stream_printed(const void *context, Sink sink, GError **error)
{
    const Printed *next = context;
    GString *printed = next->batch->printed;
    Tally tally = {.next = sink};
    for (bool last = false; !last;) {
        size_t size = look_ahead(next->batch, &last);
        if (size && !sink_write(tally_sink(&tally), slice_of(printed->str, size), error))
            return false;
        g_string_erase(printed, 0, (gssize)MIN(printed->len, size + (last ? DIVIDER_SIZE : 0)));
    }
    return zip_member_check(next->member, &tally, error);
}

static bool skip_printed(ZipBatch *batch, const ZipMember *member)
{
    return stream_printed(&(Printed){batch, member}, (Sink){0}, NULL);
}

static void start(ZipBatch *batch, const char *password)
{
    g_string_truncate(batch->printed, 0);
    program_start(batch->program, COMMAND_ZIP_UNPACK, password, (Slice){0});
}

/* Marks the members that the password opens, and says whether there are any. */
static bool try_password(ZipBatch *batch, const char *password)
{
    bool any = false;
    start(batch, password);
    for (unsigned i = 0; i < batch->waiting->len; i++) {
        Waiting *each = waiting_at(batch, i);
        each->opens =
            skip_printed(batch, &each->member) && !each->done && each->member.flags & ZIP_ENCRYPTED;
        any |= each->opens;
    }
    program_finish(batch->program);
    return any;
}

static Outcome put_opened(ZipBatch *batch, const char *password)
{
    start(batch, password);
    for (unsigned i = 0; i < batch->waiting->len; i++) {
        Waiting *each = waiting_at(batch, i);
        bool last = false;
        if (each->opens && (look_ahead(batch, &last) || !each->member.size)) {
            members_file(batch->members, &each->member.entry,
                         (Source){stream_printed, &(Printed){batch, &each->member}});
            each->done = true;
        } else {
            skip_printed(batch, &each->member);
        }
    }
    return program_finish(batch->program);
}

static bool has_locked(const ZipBatch *batch)
{
    for (unsigned i = 0; i < batch->waiting->len; i++)
        if (!waiting_at(batch, i)->done && waiting_at(batch, i)->member.flags & ZIP_ENCRYPTED)
            return true;
    return false;
}

void zip_batch_flush(ZipBatch *batch)
{
    if (!batch->waiting->len)
        return;
    if (getrandom(batch->divider, DIVIDER_SIZE, 0) != DIVIDER_SIZE)
        g_error("the kernel gives no random bytes");
    g_autoptr(Program) program = program_new_on(batch->members->input, (Source){stream_zip, batch});
    batch->program = program;
    Outcome outcome = put_opened(batch, NULL);
    for (unsigned i = 0; outcome.ran && i < batch->passwords->len && has_locked(batch); i++)
        if (try_password(batch, batch->passwords->pdata[i]))
            put_opened(batch, batch->passwords->pdata[i]);

    for (unsigned i = 0; i < batch->waiting->len; i++) {
        const Waiting *each = waiting_at(batch, i);
        const Entry *entry = &each->member.entry;
        if (each->done)
            continue;
        if (!outcome.ran)
            members_unread(batch->members, entry, outcome.reason, outcome.message);
        else if (each->member.flags & ZIP_ENCRYPTED)
            members_locked(batch->members, entry);
        else
            members_unread(batch->members, entry, REASON_UNSUPPORTED,
                           "its method is unknown, or it is damaged from its start");
    }
    g_array_set_size(batch->waiting, 0);
    batch->bytes = 0;
}

void zip_batch_add(ZipBatch *batch, const ZipMember *member)
{
    Waiting waiting = {*member, g_bytes_new(member->entry.path.data, member->entry.path.size),
                       .opens = !(member->flags & ZIP_ENCRYPTED)};
    waiting.member.entry.path = slice_of_bytes(waiting.path);
    g_array_append_val(batch->waiting, waiting);
    batch->bytes += MIN(member->packed_size, BYTES_MOST) + member->entry.path.size;
    if (batch->waiting->len == COUNT_MOST || batch->bytes >= BYTES_MOST)
        zip_batch_flush(batch);
}

void zip_batch_free(ZipBatch *batch)
{
    g_array_unref(batch->waiting);
    g_string_free(batch->printed, true);
    g_free(batch);
}
