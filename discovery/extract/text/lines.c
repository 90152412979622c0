#include "discovery/extract/text/lines.h"

static void give_held(Lines *lines)
{
    lines->take(lines->context, slice_of_buffer(lines->held));
    g_string_truncate(lines->held, 0);
}

static bool split(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Lines *lines = context;
    for (size_t i = 0; i < bytes.size; i++) {
        char c = (char)bytes.data[i];
        /* CR CR LF, which a second conversion of line ends leaves, is one end too. */
        if (c != '\r' && c != '\n')
            g_string_append_c(lines->held, c);
        else if (!lines->after_cr)
            give_held(lines);
        lines->after_cr = c == '\r';
    }
    return true;
}

Sink lines_sink(Lines *lines)
{
    lines->held = g_string_new(NULL);
    return (Sink){split, lines};
}

void lines_finish(Lines *lines)
{
    if (lines->held->len)
        give_held(lines);
    g_string_free(g_steal_pointer(&lines->held), true);
}
