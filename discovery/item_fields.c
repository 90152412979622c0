#include "discovery/item_fields.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "discovery/worker/reading.h"

#include <inttypes.h>

/* The properties that are searched by range. */
static const char *const MEASURED[MEASURES] = {[MEASURE_CREATED] = "created",
                                               [MEASURE_SAVED] = "saved",
                                               [MEASURE_RECEIVED] = "received",
                                               [MEASURE_PAGES] = "pages"};

Measure measure_named(const char *property)
{
    Measure measure = 0;
    while (measure < MEASURES && g_strcmp0(MEASURED[measure], property) != 0)
        measure++;
    return measure;
}

static bool add_field(FieldTaker taker, const char *field, const char *value, GError **error)
{
    Sink sink;
    return !value || (taker.begin(taker.context, field, &sink, error) &&
                      sink_write(sink, slice_of_text(value), error));
}

static int compare_properties(const void *a, const void *b)
{
    return strcmp(((const PropertyDetail *)a)->name, ((const PropertyDetail *)b)->name);
}

/* A name's values are joined in one field. None may pose as a field that the archive fills. */
static bool add_properties(FieldTaker taker, Slice list, GError **error)
{
    static const char *const own[] = {"text",   "name",   "path",      "type", "ext",
                                      "reason", "folder", "extractor", NULL};
    if (list.size == 0)
        return true;
    g_autoptr(GArray) properties = g_array_new(false, false, sizeof(PropertyDetail));
    for (PropertyDetail property; property_detail_take(&list, &property);)
        if (!g_strv_contains(own, property.name) && measure_named(property.name) == MEASURES)
            g_array_append_val(properties, property);
    g_array_sort(properties, compare_properties);
    Sink sink = {0};
    for (unsigned i = 0; i < properties->len; i++) {
        const PropertyDetail *property = &g_array_index(properties, PropertyDetail, i);
        bool first = i == 0 || compare_properties(property - 1, property) != 0;
        if (!(first ? taker.begin(taker.context, property->name, &sink, error)
                    : sink_write(sink, slice_of_text("\n"), error)) ||
            !sink_write(sink, slice_of_text(property->value), error))
            return false;
    }
    return true;
}

/* A hold or a rule that names where a source used to be must take in what arrives after a move. */
static bool add_paths(FieldTaker taker, const Capture *capture, GError **error)
{
    Slice rest = capture->properties;
    for (const char *path = capture->path; path;
         path = property_detail_find(&rest, PROPERTY_FORMER_PATH))
        if (!add_field(taker, "path", path, error))
            return false;
    return true;
}

bool item_fields_give(const Capture *capture, const ItemDetail *detail, const char *reason,
                      FieldTaker taker, GError **error)
{
    const char *name = detail->number ? detail->name : path_name(capture->path);
    const char *dot = strrchr(name, '.');
    return add_field(taker, "name", name, error) && add_paths(taker, capture, error) &&
           add_field(taker, "type", detail->type, error) &&
           add_field(taker, "ext", dot ? dot + 1 : NULL, error) &&
           add_field(taker, "reason", reason, error) &&
           add_field(taker, "folder", detail->folder, error) &&
           add_field(taker, "extractor", detail->extractor, error) &&
           add_properties(taker, detail->properties, error);
}

typedef struct {
    Archive *archive;
    Event extraction, capture;
    uint64_t loaded; /* the number of `extraction`, or 0 */
    Slice later;     /* its items after the one last read */
} Reader;

static void *open_reader(void *archive)
{
    Reader *reader = g_new0(Reader, 1);
    reader->archive = archive_copy(archive);
    return reader;
}

static bool load(Reader *reader, uint64_t entry, GError **error)
{
    if (reader->loaded == entry)
        return true;
    reader->loaded = 0;
    if (!archive_event(reader->archive, entry, &reader->extraction, error) ||
        !archive_event(reader->archive, reader->extraction.entry.subject, &reader->capture, error))
        return false;
    reader->loaded = entry;
    reader->later = (Slice){0};
    return true;
}

bool item_detail_seek(const Event *extraction, Slice *later, uint64_t number, ItemDetail *detail,
                      GError **error)
{
    for (int pass = 0; pass < 2; pass++) {
        while (item_detail_take(later, detail))
            if (detail->number == number)
                return true;
        *later = extraction->as.extraction.items;
    }
    return fail(error, FAULT_DAMAGED, "the index has an item that ledger entry %" PRIu64 " lacks",
                extraction->entry.number);
}

static bool write_unless_stopped(void *sink, Slice bytes, GError **error)
{
    return interrupt_check(error) && sink_write(*(Sink *)sink, bytes, error);
}

bool item_text_stream(Store *store, Slice text, Sink sink, GError **error)
{
    return store_read(store, text, (Sink){write_unless_stopped, &sink}, error);
}

static bool give_all(Reader *reader, const ItemLead *item, bool with_text, FieldTaker taker,
                     GError **error)
{
    ItemDetail detail;
    if (!load(reader, item->extraction, error) ||
        !item_detail_seek(&reader->extraction, &reader->later, item->number, &detail, error) ||
        !item_fields_give(&reader->capture.as.capture, &detail, item->reason, taker, error))
        return false;
    if (!with_text || detail.text.size == 0)
        return true;
    /* The indexer gives that reason to an item whose text it cannot read. */
    g_autoptr(GError) loss = NULL;
    if (g_strcmp0(item->reason, REASON_DAMAGED) == 0 &&
        !store_check(reader->archive->store, detail.text, &loss))
        return store_fault_is_loss(loss) || fail_with(error, &loss);
    Sink sink;
    return taker.begin(taker.context, "text", &sink, error) &&
           item_text_stream(reader->archive->store, detail.text, sink, error);
}

static bool read_item(void *reader, const ItemLead *item, bool with_text, FieldTaker taker,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (give_all(reader, item, with_text, taker, &cause))
        return true;
    if (fault_is(cause, FAULT_DESTROYED))
        return fail(error, FAULT_FAILED, "records were destroyed while this ran; run it again");
    if (store_fault_is_loss(cause))
        fault_recast(&cause, FAULT_DAMAGED, "an item cannot be read; see 'muniment verify': ");
    return fail_with(error, &cause);
}

static void close_reader(void *data)
{
    Reader *reader = data;
    event_clear(&reader->extraction);
    event_clear(&reader->capture);
    archive_free(reader->archive);
    g_free(reader);
}

FieldSource item_fields_source(const Archive *archive, const SiteWords *site)
{
    return (FieldSource){open_reader, read_item, close_reader, (void *)archive, site};
}
