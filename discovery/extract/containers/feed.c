#include "discovery/extract/containers/feed.h"

enum { PIECE = 64 * 1024 };

static bool stream_feed(const void *context, Sink sink, GError **error)
{
    const Feed *feed = context;
    for (Slice bytes; feed_next(*feed, &bytes, error);) {
        if (!bytes.size)
            return true;
        if (!sink_write(sink, bytes, error))
            break;
    }
    return false;
}

Source source_of_feed(const Feed *feed)
{
    return (Source){stream_feed, feed};
}

Slice view_at(View *view, uint64_t offset, size_t size)
{
    const Input *input = view->input;
    if (offset >= input->size)
        return slice_of_text("");
    size = MIN(size, input->size - offset);
    if (!view->held || offset < view->start ||
        offset + size > view->start + g_bytes_get_size(view->held)) {
        view_clear(view);
        view->held = input_load(input, offset, MIN(MAX(size, PIECE), input->size - offset), NULL);
        view->start = offset;
    }
    return view->held ? bytes_at(slice_of_bytes(view->held), offset - view->start, size)
                      : slice_of_text("");
}

uint64_t view_find(View *view, uint64_t from, uint64_t end, Slice mark)
{
    enum { STEP = 4096 };
    for (; from < end; from += STEP) {
        Slice bytes = view_at(view, from, STEP + mark.size - 1);
        const uint8_t *found = memmem(bytes.data, bytes.size, mark.data, mark.size);
        if (found)
            return MIN(end, from + (size_t)(found - bytes.data));
    }
    return end;
}

void view_clear(View *view)
{
    g_clear_pointer(&view->held, g_bytes_unref);
}

static bool next_of_window(void *context, Slice *bytes, G_GNUC_UNUSED GError **error)
{
    Window *window = context;
    *bytes = window->prefix;
    window->prefix = (Slice){0};
    if (!bytes->size && window->at < window->end) {
        *bytes = view_at(window->view, window->at, MIN(PIECE, window->end - window->at));
        window->at += bytes->size;
    }
    return true;
}

Feed feed_of_window(Window *window)
{
    return (Feed){next_of_window, window};
}
