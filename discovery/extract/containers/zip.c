/* ZIP. Members that the directory lacks, or that have lost it, are found by their own headers. */
#include "discovery/extract/containers/stub.h"
#include "discovery/extract/containers/zip_batch.h"
#include "discovery/extract/containers/zip_member.h"
#include "discovery/extract/extractor.h"

enum {
    SHORT_REACH = 1024,
    LINK_MOST = 4096,
    HEADER_LEAST = 31,
};

typedef struct {
    uint64_t start, end;
} Span;

typedef struct {
    Members *members;
    View *headers, *data;
    GPtrArray *passwords; /* the last that fitted is first */
    ZipBatch *batch;
    GArray *spans; /* of the input, that are accounted for */
    uint64_t count;
    uint64_t first, last; /* the bounds of all that belongs to the archive */
} Zip;

static bool starts_as_zip(Slice head)
{
    return slice_starts(head, "PK\3\4") || slice_starts(head, "PK\5\6") ||
           slice_starts(head, "PK\7\10PK") || slice_starts(head, "PK00PK\3\4");
}

static Match match_zip(const Input *input)
{
    if (starts_as_zip(input->head))
        return MATCH_CONTAINER;
    g_auto(View) view = {.input = input};
    ZipDirectory directory;
    bool program = stub_is_program(input->head);
    return zip_find_directory(&view, program ? ZIP_REACH : SHORT_REACH, &directory) &&
                   directory.count &&
                   (program || directory.comment + directory.comment_size == input->size)
               ? MATCH_CONTAINER
               : MATCH_NONE;
}

/* A wrong password may pass the quick check, so only the whole content proves one. */
static bool find_password(Zip *zip, ZipContent *content)
{
    void **passwords = zip->passwords->pdata;
    for (unsigned i = 0; i < zip->passwords->len; i++) {
        content->password = passwords[i];
        if (source_stream(source_of_zip_content(content), (Sink){0}, NULL)) {
            passwords[i] = passwords[0];
            passwords[0] = (void *)content->password;
            return true;
        }
    }
    return false;
}

static bool write_target(void *target, Slice bytes, GError **error)
{
    return ((GString *)target)->len + bytes.size <= LINK_MOST &&
           buffer_sink_write(target, bytes, error);
}

static bool put_link(Zip *zip, const ZipContent *content)
{
    g_autoptr(GString) target = g_string_new(NULL);
    if (!source_stream(source_of_zip_content(content), (Sink){write_target, target}, NULL))
        return false;
    members_link(zip->members, &content->member->entry, slice_of_buffer(target));
    return true;
}

static int64_t seconds_of_dos_time(uint32_t time)
{
    int day = (int)(time >> 16), clock = (int)(time & UINT16_MAX);
    g_autoptr(GDateTime) date = g_date_time_new_utc(1980 + (day >> 9), day >> 5 & 15, day & 31,
                                                    clock >> 11, clock >> 5 & 63, (clock & 31) * 2);
    return date ? g_date_time_to_unix(date) : 0;
}

static void put_member(Zip *zip, ZipMember *member)
{
    if (!member->entry.time)
        member->entry.time = seconds_of_dos_time(member->dos_time);
    Members *members = zip->members;
    const Entry *entry = &member->entry;
    ZipContent content = {member, zip->data, NULL};
    uint8_t last = entry->path.size ? entry->path.data[entry->path.size - 1] : 0;
    zip->first = MIN(zip->first, member->header);
    zip->last = MAX(zip->last, zip_member_end(zip->data, member));
    if (!member->size && (last == '/' || last == '\\'))
        members_folder(members, entry);
    else if (member->flags & ZIP_STRONG_ENCRYPTION && member->flags & ZIP_ENCRYPTED)
        members_unread(members, entry, REASON_ENCRYPTED, "PKWARE's encryption cannot be opened");
    else if (member->packed_size && !zip_member_is_plain(member))
        zip_batch_add(zip->batch, member);
    else if (member->flags & ZIP_ENCRYPTED && !find_password(zip, &content))
        members_locked(members, entry);
    else if (!member->link || !put_link(zip, &content))
        members_file(members, entry, source_of_zip_content(&content));
}

/* An archive that is cut short may end with the directory of another, which it stores. */
static bool is_inner(Zip *zip, const ZipDirectory *directory)
{
    if (!directory->shift || !starts_as_zip(zip->members->input->head))
        return false;
    ZipMember member;
    ZipSearch search = {0};
    while (zip_find_member(zip->headers, &search, zip->members->input->size, &member) &&
           member.header < directory->start)
        if (search.at > directory->end)
            return true;
    return false;
}

static void put_listed(Zip *zip, const ZipDirectory *directory)
{
    Members *members = zip->members;
    ZipMember member;
    for (uint64_t at = directory->start; zip_take_record(zip->headers, directory, &at, &member);)
        legacy_names_learn(&members->names, member.entry.path);
    members_comment(members, view_at(zip->headers, directory->comment, directory->comment_size));
    for (uint64_t at = directory->start; zip_take_record(zip->headers, directory, &at, &member);) {
        member.entry.number = ++zip->count;
        members_comment(members, member.comment);
        if (directory->split) {
            members_link(members, &member.entry, (Slice){0});
        } else if (zip_locate_data(zip->data, &member)) {
            g_array_append_vals(zip->spans,
                                &(Span){member.header, zip_member_end(zip->data, &member)}, 1);
            put_member(zip, &member);
        } else {
            members_unread(members, &member.entry, REASON_CORRUPT, "its header is damaged");
        }
    }
    if (!zip_count_is_right(directory, zip->count))
        output_reason(members->output, REASON_CORRUPT, "its directory is damaged");
    Span own = {directory->start, directory->comment + directory->comment_size};
    g_array_append_val(zip->spans, own);
    zip->first = MIN(zip->first, own.start);
    zip->last = MAX(zip->last, own.end);
}

static int compare_spans(const void *a, const void *b)
{
    uint64_t first = ((const Span *)a)->start, second = ((const Span *)b)->start;
    return (first > second) - (first < second);
}

static void put_unlisted(Zip *zip)
{
    uint64_t size = zip->members->input->size;
    ZipSearch search = {0};
    g_array_append_vals(zip->spans, &(Span){size, size}, 1);
    g_array_sort(zip->spans, compare_spans);
    for (unsigned i = 0; i < zip->spans->len; i++) {
        Span next = g_array_index(zip->spans, Span, i);
        ZipMember member;
        while (search.at + HEADER_LEAST <= next.start &&
               zip_find_member(zip->headers, &search, next.start, &member)) {
            member.entry.number = ++zip->count;
            put_member(zip, &member);
        }
        search.at = MAX(search.at, next.end);
    }
}

/* What stands before the archive may be a document itself. */
static void put_preamble(Zip *zip)
{
    const Input *input = zip->members->input;
    if (!zip->first || starts_as_zip(input->head) || stub_is_program(input->head))
        return;
    Window window = {.view = zip->data, .end = zip->first};
    Feed feed = feed_of_window(&window);
    output_child(zip->members->output, &(Child){.name = "preamble", .place = "0"},
                 source_of_feed(&feed));
}

static bool extract_zip(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    g_auto(Members) members = members_begin(input, output);
    members.backslashes = true;
    g_auto(View) headers = {.input = input};
    g_auto(View) data = {.input = input};
    g_autoptr(GPtrArray) passwords = zip_passwords(input);
    g_autoptr(ZipBatch) batch = zip_batch_new(&members, passwords);
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Span));
    Zip zip = {&members, &headers, &data, passwords, batch, spans, .first = input->size};

    ZipDirectory directory;
    bool found = zip_find_directory(&headers, ZIP_REACH, &directory) && !is_inner(&zip, &directory);
    if (found && directory.encrypted) {
        output_reason(output, REASON_ENCRYPTED, "PKWARE's encryption cannot be opened");
        return true;
    }
    if (found ? directory.split : slice_starts(input->head, "PK\7\10"))
        members_split(&members);
    if (found)
        put_listed(&zip, &directory);
    else
        output_reason(output, REASON_CORRUPT,
                      "its directory is missing: it is cut short, or one part of a split archive");
    put_unlisted(&zip);
    zip_batch_flush(batch);
    put_preamble(&zip);
    if (found && !stub_is_program(input->head))
        members_remainder(&members, zip.last);
    members_end(&members);
    return true;
}

const Extractor extractor_zip = {
    .name = "zip",
    .version = 2,
    .type = "application/zip",
    .match = match_zip,
    .extract = extract_zip,
};
