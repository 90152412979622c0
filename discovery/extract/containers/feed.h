/* Reading an archive's bytes a piece at a time, so that its size does not matter. */
#pragma once
#include "discovery/extract/bytes.h"
#include "discovery/extract/input.h"

/* Bytes that the reader asks for. Each piece lasts until the next, and the last is empty. */
typedef struct {
    bool (*next)(void *context, Slice *bytes, GError **error);
    void *context;
} Feed;

static inline bool feed_next(Feed feed, Slice *bytes, GError **error)
{
    return feed.next(feed.context, bytes, error);
}

/* All that is left of the feed, which it borrows. It can be streamed only once. */
Source source_of_feed(const Feed *feed);

/* Any part of an input. Start it as {.input = input}. */
typedef struct {
    const Input *input;
    GBytes *held;
    uint64_t start; /* of what is held */
} View;

/* Fewer than `size` bytes where the input ends or cannot be read. They last until the next call. */
Slice view_at(View *view, uint64_t offset, size_t size);

/* Where `mark` first starts in [from, end), or else `end`. */
uint64_t view_find(View *view, uint64_t from, uint64_t end, Slice mark);

void view_clear(View *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, view_clear)

/* `prefix`, and then the input from `at` to `end`. */
typedef struct {
    Slice prefix;
    View *view;
    uint64_t at, end;
} Window;

Feed feed_of_window(Window *window);

#define MARK(literal) slice_of(literal, sizeof(literal) - 1)

static inline bool has_mark(Slice bytes, size_t offset, Slice mark)
{
    return slice_equal(bytes_at(bytes, offset, mark.size), mark);
}
