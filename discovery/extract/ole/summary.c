/* libgsf's reader of property sets leaks, and gives up at the first flaw, on malformed ones. */
#include "discovery/extract/ole/summary.h"

#include "discovery/extract/ole/reader.h"

#include <inttypes.h>

/* The start of each set's id. Any other set has custom properties. */
static const uint32_t SUMMARY = 0xf29f85e0, DOCUMENT_SUMMARY = 0xd5cdd502;

enum { NAMES, CODE_PAGE, TITLE, SUBJECT, AUTHOR, KEYWORDS, COMMENTS, SAVED_BY = 8 };
enum { CREATED = 12, SAVED, PAGES, PRESENTATION_FORMAT = 3 };
enum { INTEGER = 3, REAL = 5, NARROW_TEXT = 30, WIDE_TEXT = 31, TIME = 64 };

typedef struct {
    Output *output;
    Slice bytes;
    uint32_t count;
    unsigned code_page;
    size_t room; /* properties that share their bytes could else swell without end */
    bool flawed;
} Set;

static uint32_t id_at(const Set *set, uint32_t index)
{
    return u32_at(set->bytes, 8 + UINT64_C(8) * index);
}

static Slice value_at(const Set *set, uint32_t index)
{
    return rest_at(set->bytes, u32_at(set->bytes, 12 + UINT64_C(8) * index));
}

static Slice find(const Set *set, uint32_t id)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (id_at(set, i) == id)
            return value_at(set, i);
    return (Slice){0};
}

static char *decode(Set *set, unsigned code_page, Slice bytes)
{
    bytes = cursor_terminated(&(Cursor){.rest = slice_first(bytes, set->room)},
                              code_page == CODE_PAGE_UTF16 ? 2 : 1);
    set->room -= bytes.size;
    set->flawed |= set->room == 0;
    GString *text = g_string_new(NULL);
    code_page_decode(code_page, bytes, text);
    return g_strstrip(g_string_free(text, false));
}

/* NULL if the value is no text. */
static char *text_of(Set *set, Slice value)
{
    uint32_t type = u16_at(value, 0);
    if (type != NARROW_TEXT && type != WIDE_TEXT)
        return NULL;
    Cursor cursor = cursor_at(value, 4);
    Slice bytes = cursor_counted(&cursor, 4, type == WIDE_TEXT ? 2 : 1);
    set->flawed |= cursor.overrun;
    return decode(set, type == WIDE_TEXT ? CODE_PAGE_UTF16 : set->code_page, bytes);
}

/* A time that was never set is zero, which is in 1601. */
static GDateTime *time_of(Slice value)
{
    uint64_t ticks = (uint64_t)u32_at(value, 8) << 32 | u32_at(value, 4);
    int64_t seconds = (int64_t)(ticks / 10000000) - INT64_C(11644473600);
    return u16_at(value, 0) == TIME && seconds > 0 ? g_date_time_new_from_unix_utc(seconds) : NULL;
}

static char *words_of(Set *set, Slice value)
{
    g_autoptr(GDateTime) time = time_of(value);
    if (time)
        return g_date_time_format(time, "%F");
    if (u16_at(value, 0) == INTEGER)
        return g_strdup_printf("%" PRId32, (int32_t)u32_at(value, 4));
    if (u16_at(value, 0) == REAL)
        return g_strdup_printf("%.15g", double_at(value, 4));
    return text_of(set, value);
}

static void put_summary(Set *set)
{
    g_autofree char *title = text_of(set, find(set, TITLE));
    g_autofree char *subject = text_of(set, find(set, SUBJECT));
    g_autofree char *author = text_of(set, find(set, AUTHOR));
    g_autofree char *saved_by = text_of(set, find(set, SAVED_BY));
    output_property(set->output, "title", title);
    output_property(set->output, "subject", subject);
    output_property(set->output, "author", author);
    output_property(set->output, "author", g_strcmp0(author, saved_by) ? saved_by : NULL);
    g_autofree char *pages =
        (int32_t)u32_at(find(set, PAGES), 4) > 0 ? words_of(set, find(set, PAGES)) : NULL;
    output_property(set->output, "pages", pages);
    g_autoptr(GDateTime) created = time_of(find(set, CREATED));
    g_autoptr(GDateTime) saved = time_of(find(set, SAVED));
    output_document_times(set->output, created, saved);
    for (uint32_t id = KEYWORDS; id <= COMMENTS; id++) {
        g_autofree char *text = text_of(set, find(set, id));
        output_line(set->output, text);
    }
}

/* Such as the company, the manager and the category. */
static void put_document_summary(Set *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t id = id_at(set, i);
        g_autofree char *text =
            id > CODE_PAGE && id != PRESENTATION_FORMAT ? text_of(set, value_at(set, i)) : NULL;
        output_line(set->output, text);
    }
}

static void put_custom(Set *set)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Cursor cursor = {.rest = find(set, NAMES)};
    bool wide = set->code_page == CODE_PAGE_UTF16;
    for (uint32_t left = cursor_number(&cursor, 4); left && cursor.rest.size; left--) {
        uint32_t id = cursor_number(&cursor, 4);
        Slice name = cursor_counted(&cursor, 4, wide ? 2 : 1);
        cursor_bytes(&cursor, wide ? name.size % 4 : 0);
        g_hash_table_insert(names, GUINT_TO_POINTER(id), decode(set, set->code_page, name));
    }
    for (uint32_t i = 0; i < set->count; i++) {
        void *id = GUINT_TO_POINTER(id_at(set, i));
        const char *name = g_hash_table_lookup(names, id);
        /* Names with an underscore are Office's own, and only their texts mean anything. */
        bool own = !name || *name == '_';
        g_autofree char *value =
            id_at(set, i) > CODE_PAGE ? (own ? text_of : words_of)(set, value_at(set, i)) : NULL;
        g_autofree char *line =
            value && *value && !own ? g_strconcat(name, ": ", value, NULL) : NULL;
        output_line(set->output, line ? line : value);
        g_hash_table_remove(names, id);
    }
}

static bool put_set(uint32_t kind, Slice bytes, Output *output)
{
    Set set = {.output = output, .bytes = bytes, .room = 2 * bytes.size + 1};
    set.count = (uint32_t)MIN(u32_at(bytes, 4), bytes.size / 8);
    set.flawed = bytes.size < 8 || set.count < u32_at(bytes, 4);
    set.code_page = u16_at(find(&set, CODE_PAGE), 4);
    set.code_page = set.code_page ? set.code_page : CODE_PAGE_WESTERN;
    (kind == SUMMARY            ? put_summary
     : kind == DOCUMENT_SUMMARY ? put_document_summary
                                : put_custom)(&set);
    return !set.flawed;
}

void summary_put_streams(const Slice streams[2], Output *output)
{
    enum { BYTE_ORDER_MARK = 0xfffe, SETS_MOST = 2, SET_ENTRY = 20 };
    for (const Slice *stream = streams; stream < streams + 2; stream++) {
        bool marked = u16_at(*stream, 0) == BYTE_ORDER_MARK, sound = marked || !u16_at(*stream, 0);
        for (uint32_t i = 0; marked && i < MIN(u32_at(*stream, 24), SETS_MOST); i++) {
            Slice entry = bytes_at(*stream, 28 + SET_ENTRY * i, SET_ENTRY);
            sound &= put_set(u32_at(entry, 0), rest_at(*stream, u32_at(entry, 16)), output);
        }
        if (!sound)
            output_reason(output, REASON_CORRUPT, "its summary is cut short or malformed");
    }
}

static GString *load(GsfInfile *storage, const char *name, Output *output)
{
    GString *bytes = g_string_new(NULL);
    g_autoptr(GsfInput) stream = compound_child(storage, name);
    if (stream ? !source_stream(source_of_gsf(stream), buffer_sink(bytes), NULL)
               : compound_lists(storage, name))
        output_reason(output, REASON_CORRUPT, "its summary cannot be read");
    return bytes;
}

void summary_put(GsfInfile *storage, Output *output)
{
    g_autoptr(GString) first = load(storage, "\5SummaryInformation", output);
    g_autoptr(GString) second = load(storage, "\5DocumentSummaryInformation", output);
    summary_put_streams((Slice[]){slice_of_buffer(first), slice_of_buffer(second)}, output);
}
