#include "discovery/extract/ole/summary.h"

static const struct {
    const char *name;
    const char *field;
} FIELDS[] = {
    {GSF_META_NAME_TITLE, "title"},
    {GSF_META_NAME_SUBJECT, "subject"},
    {GSF_META_NAME_CREATOR, "author"},
    {GSF_META_NAME_LAST_SAVED_BY, "author"},
};

/* They tell of the program, or repeat headings that are read anyway. */
static const char *const UNWANTED[] = {
    GSF_META_NAME_GENERATOR,
    GSF_META_NAME_REVISION_COUNT,
    GSF_META_NAME_TEMPLATE,
    GSF_META_NAME_HEADING_PAIRS,
    GSF_META_NAME_DOCUMENT_PARTS,
    GSF_META_NAME_PRESENTATION_FORMAT,
    "_PID_GUID",
    NULL,
};

static const GValue *value_of(GsfDocMetaData *all, const char *name)
{
    GsfDocProp *property = gsf_doc_meta_data_lookup(all, name);
    return property ? gsf_doc_prop_get_val(property) : NULL;
}

static GDateTime *time_of(GsfDocMetaData *all, const char *name)
{
    const GValue *value = value_of(all, name);
    const GsfTimestamp *stamp =
        value && G_VALUE_HOLDS(value, GSF_TIMESTAMP_TYPE) ? g_value_get_boxed(value) : NULL;
    /* A time that was never set is stored as zero, which is in 1601. */
    return stamp && (int64_t)stamp->timet > 0 ? g_date_time_new_from_unix_utc((int64_t)stamp->timet)
                                              : NULL;
}

static void put_property(void *name, void *property, void *output)
{
    const GValue *value = gsf_doc_prop_get_val(property);
    if (!value || g_strv_contains(UNWANTED, name))
        return;
    bool custom = !strchr(name, ':') && *(char *)name != '_';
    g_autofree char *number = NULL;
    if (custom && (G_VALUE_HOLDS_INT(value) || G_VALUE_HOLDS_DOUBLE(value)))
        number = G_VALUE_HOLDS_INT(value) ? g_strdup_printf("%d", g_value_get_int(value))
                                          : g_strdup_printf("%.15g", g_value_get_double(value));
    const char *text = G_VALUE_HOLDS_STRING(value) ? g_value_get_string(value) : number;
    if (!text || !*text)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        if (g_str_equal(name, FIELDS[i].name))
            return;
    g_autofree char *line = custom ? g_strconcat(name, ": ", text, NULL) : g_strdup(text);
    output_line(output, line);
}

void summary_put_streams(const Slice streams[2], Output *output)
{
    GsfDocMetaData *all = gsf_doc_meta_data_new();
    for (size_t i = 0; i < 2; i++) {
        g_autoptr(GsfInput) stream =
            gsf_input_memory_new(streams[i].data, (gsf_off_t)streams[i].size, false);
        g_autoptr(GError) error =
            streams[i].size ? gsf_doc_meta_data_read_from_msole(all, stream) : NULL;
        if (error)
            output_reason(output, REASON_CORRUPT, "its summary is malformed: %s", error->message);
    }
    const char *before = "";
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
        const GValue *value = value_of(all, FIELDS[i].name);
        const char *text = value && G_VALUE_HOLDS_STRING(value) ? g_value_get_string(value) : NULL;
        if (g_strcmp0(text, before) != 0)
            output_property(output, FIELDS[i].field, text);
        before = g_str_equal(FIELDS[i].field, "author") ? text : "";
    }
    g_autoptr(GDateTime) created = time_of(all, GSF_META_NAME_DATE_CREATED);
    g_autoptr(GDateTime) saved = time_of(all, GSF_META_NAME_DATE_MODIFIED);
    output_document_times(output, created, saved);
    const GValue *pages = value_of(all, GSF_META_NAME_PAGE_COUNT);
    if (pages && G_VALUE_HOLDS_INT(pages) && g_value_get_int(pages) > 0) {
        g_autofree char *count = g_strdup_printf("%d", g_value_get_int(pages));
        output_property(output, "pages", count);
    }
    gsf_doc_meta_data_foreach(all, put_property, output);
    g_object_unref(all);
}

static GString *load(GsfInfile *storage, const char *name)
{
    GString *bytes = g_string_new(NULL);
    g_autoptr(GsfInput) stream = compound_child(storage, name);
    if (stream)
        source_stream(source_of_gsf(stream), buffer_sink(bytes), NULL);
    return bytes;
}

void summary_put(GsfInfile *storage, Output *output)
{
    g_autoptr(GString) first = load(storage, "\5SummaryInformation");
    g_autoptr(GString) second = load(storage, "\5DocumentSummaryInformation");
    summary_put_streams((Slice[]){slice_of_buffer(first), slice_of_buffer(second)}, output);
}
