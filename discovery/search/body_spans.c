#include "discovery/search/body_spans.h"

static GArray *parse_spans(const char *text)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(BodySpan));
    for (BodySpan span = {0}; *text;) {
        char *end = NULL;
        uint64_t least = span.end;
        span.start = g_ascii_strtoull(text, &end, 10);
        if (*end != '-')
            return NULL;
        span.end = g_ascii_strtoull(end + 1, &end, 10);
        if (span.start < least || span.end <= span.start)
            return NULL;
        g_array_append_val(spans, span);
        text = end;
    }
    return spans->len ? g_steal_pointer(&spans) : NULL;
}

GArray *body_spans(Slice properties)
{
    for (PropertyDetail property; property_detail_take(&properties, &property);)
        if (g_str_equal(property.name, "bodyspan"))
            return parse_spans(property.value);
    return NULL;
}
