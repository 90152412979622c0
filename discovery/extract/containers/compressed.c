/* One file in a compressor. A tar archive there gives its members directly. */
#include "base/fault.h"
#include "discovery/extract/containers/archives.h"
#include "discovery/extract/containers/gzip.h"
#include "discovery/extract/extractor.h"

static const char GZIP[] = "application/gzip";

/* It has no mark: the usual settings, a dictionary's size, its own size if known, and a zero. */
static bool is_lzma(Slice head)
{
    uint64_t dictionary = number_at(head, 1, 4), size = number_at(head, 5, 8);
    return has_mark(head, 0, MARK("\x5d\0")) && has_mark(head, 13, MARK("\0")) &&
           dictionary >= 4096 && __builtin_popcountll(dictionary) <= 2 &&
           (size == UINT64_MAX || (size && size >> 40 == 0));
}

static const char *identify_compressed(const Input *input)
{
    enum { ZSTD_SKIPPABLE = 0x184d2a5 };
    Slice head = input->head;
    if (has_mark(head, 0, MARK("\x1f\x8b\x08")))
        return GZIP;
    if (slice_starts(head, "BZh") &&
        (has_mark(head, 4, MARK("1AY&SY")) || has_mark(head, 4, MARK("\x17rE8P\x90"))))
        return "application/x-bzip2";
    if (has_mark(head, 0, MARK("\3757zXZ\0")))
        return "application/x-xz";
    if (slice_starts(head, "\x28\xb5\x2f\xfd") || number_at(head, 0, 4) >> 4 == ZSTD_SKIPPABLE)
        return "application/zstd";
    if (slice_starts(head, "\x04\x22\x4d\x18") || slice_starts(head, "\x02\x21\x4c\x18"))
        return "application/x-lz4";
    if (slice_starts(head, "LZIP\1"))
        return "application/x-lzip";
    if (is_lzma(head))
        return "application/x-lzma";
    return slice_starts(head, "\x1f\x9d") ? "application/x-compress" : NULL;
}

static Match match_compressed(const Input *input)
{
    return identify_compressed(input) ? MATCH_CONTAINER : MATCH_NONE;
}

/* `stored` is what the compressor recorded, and may be empty. */
static char *inner_name(const char *outer, const char *stored)
{
    static const char *const endings[][2] = {
        {".gz", ""},       {".gzip", ""},    {".bz2", ""},      {".xz", ""},      {".zst", ""},
        {".lz4", ""},      {".lz", ""},      {".lzma", ""},     {".z", ""},       {".tgz", ".tar"},
        {".tbz2", ".tar"}, {".txz", ".tar"}, {".svgz", ".svg"}, {".emz", ".emf"}, {".wmz", ".wmf"},
    };
    g_autofree char *base = g_path_get_basename(outer && *outer ? outer : "content");
    size_t length = strlen(base);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t ending = strlen(endings[i][0]);
        if (length > ending && g_ascii_strcasecmp(base + length - ending, endings[i][0]) == 0)
            return g_strdup_printf("%.*s%s", (int)(length - ending), base, endings[i][1]);
    }
    return *stored ? g_strdup(stored) : g_steal_pointer(&base);
}

/* The content, of which the first piece has been looked at. */
typedef struct {
    Slice first;
    Feed rest;
    uint64_t room; /* the parent counts only what becomes a child, and a tar's padding does not */
    Output *output;
} Content;

static bool next_content(void *context, Slice *bytes, GError **error)
{
    Content *content = context;
    *bytes = content->first;
    content->first = (Slice){0};
    g_autoptr(GError) cause = NULL;
    if (!bytes->size && !feed_next(content->rest, bytes, &cause)) {
        /* A tar's reader takes a failure after its last member for the end. */
        output_reason(content->output, REASON_CORRUPT, "%s", cause->message);
        return fail_with(error, &cause);
    }
    if (bytes->size > content->room) {
        output_reason(content->output, REASON_LIMIT, "it unpacks to too much (extract.expansion)");
        return fail(error, FAULT_REFUSED, "it is too large");
    }
    content->room -= bytes->size;
    return true;
}

static bool put_content(Members *members, Feed unpacked, const Gzip *gzip, GError **error)
{
    const Input *input = members->input;
    Content content = {.rest = unpacked,
                       .room = setup_unpacked_most(input->setup, input->size),
                       .output = members->output};
    if (!feed_next(unpacked, &content.first, error))
        return false;
    Feed feed = {next_content, &content};
    const char *stored = gzip ? gzip_name(gzip) : "";
    if (gzip)
        members_comment(members, slice_of_text(gzip_comment(gzip)));
    if (archive_is_tar(content.first)) {
        g_autoptr(Unpacking) tar = unpacking_new(PACKING_TAR, feed, NULL);
        unpacking_put_all(tar, members);
        return true;
    }
    g_autofree char *name = inner_name(input->name, stored);
    if (!g_str_equal(name, stored))
        members_comment(members, slice_of_text(stored));
    Entry entry = {slice_of_text(name), 1, gzip ? gzip_time(gzip) : 0};
    members_file(members, &entry, source_of_feed(&feed));
    return true;
}

static bool extract_compressed(const Input *input, Output *output, GError **error)
{
    g_auto(Members) members = members_begin(input, output);
    g_auto(View) view = {.input = input};
    Window window = {.view = &view, .end = input->size};
    if (identify_compressed(input) == GZIP) {
        g_autoptr(Gzip) gzip = gzip_new(feed_of_window(&window));
        return put_content(&members, gzip_content(gzip), gzip, error);
    }
    g_autoptr(Unpacking) stream = unpacking_new(PACKING_STREAM, feed_of_window(&window), NULL);
    Step step = unpacking_step(stream, &(Entry){0});
    if (step == STEP_END)
        return put_content(&members, feed_of_window(&(Window){0}), NULL, error);
    if (step != STEP_ENTRY)
        return fail(error, FAULT_DAMAGED, "%s", unpacking_message(stream));
    if (!put_content(&members, unpacking_content(stream), NULL, error))
        return false;
    /* libarchive stops without a word at whatever is not a further stream. */
    uint64_t end = unpacking_consumed(stream);
    for (Slice rest; (rest = view_at(&view, end, INPUT_HEAD)).size; end += rest.size)
        if (rest.data[0] || memcmp(rest.data, rest.data + 1, rest.size - 1) != 0)
            return fail(error, FAULT_DAMAGED, "what follows its compressed data cannot be read");
    return true;
}

const Extractor extractor_compressed = {
    .name = "compressed",
    .version = 2,
    .type = GZIP,
    .match = match_compressed,
    .identify = identify_compressed,
    .extract = extract_compressed,
};
