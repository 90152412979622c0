#include "discovery/query/spans.h"

#include "base/fault.h"
#include "discovery/index/words.h"

#include <stdlib.h>

/* A proximity may have this many matches, beyond a few for each match of its sides. */
enum { PAIRS_MOST = 8 * 1000 * 1000, PAIRS_EACH = 4 };

static void reserve(Spans *spans, size_t more)
{
    if (spans->count + more > spans->room) {
        spans->room = MAX(spans->count + more, MAX(2 * spans->room, 8));
        spans->at = g_renew(Span, spans->at, spans->room);
    }
}

void spans_add(Spans *spans, Span span)
{
    reserve(spans, 1);
    spans->at[spans->count++] = span;
}

void spans_clear(Spans *spans)
{
    g_free(spans->at);
    *spans = (Spans){0};
}

static int compare_spans(const void *first, const void *second)
{
    const Span *a = first, *b = second;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->last > b->last) - (a->last < b->last);
}

static void put_in_order(Spans *spans)
{
    size_t ordered = 1;
    while (ordered < spans->count &&
           compare_spans(&spans->at[ordered - 1], &spans->at[ordered]) < 0)
        ordered++;
    if (ordered >= spans->count)
        return;
    qsort(spans->at, spans->count, sizeof(Span), compare_spans);
    size_t kept = 1;
    for (size_t i = 1; i < spans->count; i++)
        if (compare_spans(&spans->at[kept - 1], &spans->at[i]) != 0)
            spans->at[kept++] = spans->at[i];
    spans->count = kept;
}

/* The index of the first span that starts after `position`. */
static size_t index_after(const Spans *spans, uint64_t position)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spans->at[middle].first > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The nearest span that starts at most `distance` after `span` ends, or NULL. */
static const Span *follower(const Spans *spans, Span span, uint32_t distance)
{
    size_t next = index_after(spans, span.last);
    return next < spans->count && spans->at[next].first - span.last <= distance ? &spans->at[next]
                                                                                : NULL;
}

/* Counting from the text's end turns a search for what comes before into one for a follower. */
static Span mirrored(Span span)
{
    return (Span){UINT32_MAX - span.last, UINT32_MAX - span.first};
}

static Spans mirror_of(const Spans *spans)
{
    Spans mirror = {0};
    reserve(&mirror, spans->count);
    for (size_t i = spans->count; i > 0; i--)
        spans_add(&mirror, mirrored(spans->at[i - 1]));
    put_in_order(&mirror);
    return mirror;
}

static bool find_phrase(const Node *node, PositionSource source, Spans *out, GError **error)
{
    Positions positions;
    if (!source.find(source.context, node->terms[0], &positions, error))
        return false;
    reserve(out, positions.count);
    for (size_t i = 0; i < positions.count; i++)
        out->at[out->count++] = (Span){positions.at[i], positions.at[i]};

    for (size_t word = 1; word < node->count && out->count; word++) {
        if (!source.find(source.context, node->terms[word], &positions, error))
            return false;
        if (word_is_marker(node->terms[word]->text)) {
            out->count = MIN(out->count, positions.count);
            for (size_t i = 0; i < out->count; i++)
                out->at[i].last = positions.at[i];
            break;
        }
        size_t kept = 0, next = 0;
        for (size_t i = 0; i < out->count; i++) {
            Span span = out->at[i];
            while (next < positions.count && positions.at[next] <= span.last)
                next++;
            if (next < positions.count && positions.at[next] - span.last == 1)
                out->at[kept++] = (Span){span.first, span.last + 1};
        }
        out->count = kept;
    }
    return true;
}

static bool find_either(const Node *node, PositionSource source, Need need, Spans *out,
                        GError **error)
{
    size_t tidy = 0;
    for (size_t i = 0; i < node->count && !(need == NEED_ANY && out->count); i++) {
        g_auto(Spans) part = {0};
        if (!spans_find(node->children[i], source, need, &part, error))
            return false;
        for (size_t j = 0; j < part.count; j++)
            spans_add(out, part.at[j]);
        /* Many alternatives may match the same words. */
        if (out->count > 2 * tidy + PAIRS_MOST / 8) {
            put_in_order(out);
            tidy = out->count;
        }
    }
    put_in_order(out);
    return true;
}

static void pair_nearest(const Spans *earlier, const Spans *later, uint32_t distance, Need need,
                         Spans *out)
{
    for (size_t i = 0; i < earlier->count && !(need == NEED_ANY && out->count); i++) {
        const Span *next = follower(later, earlier->at[i], distance);
        if (next)
            spans_add(out, (Span){earlier->at[i].first, next->last});
    }
    if (need == NEED_ANY)
        return;
    g_auto(Spans) backwards = mirror_of(earlier);
    for (size_t i = 0; i < later->count; i++) {
        const Span *previous = follower(&backwards, mirrored(later->at[i]), distance);
        if (previous)
            spans_add(out, (Span){mirrored(*previous).first, later->at[i].last});
    }
}

static bool pair_all(const Spans *earlier, const Spans *later, uint32_t distance, Spans *out,
                     GError **error)
{
    size_t most = PAIRS_MOST + PAIRS_EACH * (earlier->count + later->count), paired = 0;
    for (size_t i = 0; i < earlier->count; i++) {
        Span span = earlier->at[i];
        size_t next = index_after(later, span.last);
        /* A shorter span with the same start has already given those results. */
        if (i > 0 && earlier->at[i - 1].first == span.first)
            next = MAX(next, paired);
        for (; next < later->count && later->at[next].first - span.last <= distance; next++)
            spans_add(out, (Span){span.first, later->at[next].last});
        paired = next;
        if (out->count > most)
            return fail(error, FAULT_REFUSED,
                        "a nested proximity has more than %d million matches in one item; use "
                        "shorter distances or rarer words",
                        PAIRS_MOST / 1000000);
    }
    return true;
}

static bool find_sides(const Node *node, PositionSource source, Need left_need, Need right_need,
                       Spans *left, Spans *right, GError **error)
{
    return spans_find(node->children[0], source, left_need, left, error) &&
           (left->count == 0 || spans_find(node->children[1], source, right_need, right, error));
}

static bool find_near(const Node *node, PositionSource source, Need need, Spans *out,
                      GError **error)
{
    /* Whether a pair exists depends only on where one side ends and the other starts. */
    Need sides = need == NEED_ANY ? NEED_EDGES : NEED_ALL;
    g_auto(Spans) left = {0};
    g_auto(Spans) right = {0};
    if (!find_sides(node, source, sides, sides, &left, &right, error))
        return false;
    for (int turn = 0; right.count && turn < (node->ordered ? 1 : 2); turn++) {
        const Spans *earlier = turn ? &right : &left, *later = turn ? &left : &right;
        if (need != NEED_ALL)
            pair_nearest(earlier, later, node->distance, need, out);
        else if (!pair_all(earlier, later, node->distance, out, error))
            return false;
    }
    put_in_order(out);
    return true;
}

static bool find_not_near(const Node *node, PositionSource source, Spans *out, GError **error)
{
    g_auto(Spans) right = {0};
    if (!find_sides(node, source, NEED_ALL, NEED_EDGES, out, &right, error))
        return false;
    g_auto(Spans) backwards = node->ordered ? (Spans){0} : mirror_of(&right);
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (!follower(&right, out->at[i], node->distance) &&
            !follower(&backwards, mirrored(out->at[i]), node->distance))
            out->at[kept++] = out->at[i];
    out->count = kept;
    return true;
}

bool spans_find(const Node *node, PositionSource source, Need need, Spans *out, GError **error)
{
    g_assert(node->has_spans && out->count == 0);
    switch (node->kind) {
    case NODE_PHRASE:
        return find_phrase(node, source, out, error);
    case NODE_OR:
        return find_either(node, source, need, out, error);
    case NODE_NEAR:
        return find_near(node, source, need, out, error);
    default:
        return find_not_near(node, source, out, error);
    }
}

/* Adds the pairs that make up `match` to the two lists of parts. */
static void split_match(Span match, const Spans *earlier, const Spans *later, uint32_t distance,
                        Spans *earlier_parts, Spans *later_parts)
{
    for (size_t i = index_after(earlier, match.first - 1);
         i < earlier->count && earlier->at[i].first == match.first; i++) {
        Span start = earlier->at[i];
        uint64_t reach = MIN((uint64_t)start.last + distance, match.last);
        for (size_t j = index_after(later, start.last);
             j < later->count && later->at[j].first <= reach; j++) {
            if (later->at[j].last == match.last) {
                spans_add(earlier_parts, start);
                spans_add(later_parts, later->at[j]);
                break;
            }
        }
    }
}

static bool trace_near(const Node *node, PositionSource source, const Spans *matches, Spans *words,
                       GError **error)
{
    g_auto(Spans) left = {0};
    g_auto(Spans) right = {0};
    g_auto(Spans) left_parts = {0};
    g_auto(Spans) right_parts = {0};
    if (!find_sides(node, source, NEED_ALL, NEED_ALL, &left, &right, error))
        return false;
    for (size_t i = 0; i < matches->count; i++) {
        split_match(matches->at[i], &left, &right, node->distance, &left_parts, &right_parts);
        if (!node->ordered)
            split_match(matches->at[i], &right, &left, node->distance, &right_parts, &left_parts);
    }
    put_in_order(&left_parts);
    put_in_order(&right_parts);
    return spans_trace(node->children[0], source, &left_parts, words, error) &&
           spans_trace(node->children[1], source, &right_parts, words, error);
}

static bool trace_alternative(const Node *node, PositionSource source, const Spans *matches,
                              Spans *words, GError **error)
{
    g_auto(Spans) all = {0};
    g_auto(Spans) own = {0};
    if (!spans_find(node, source, NEED_ALL, &all, error))
        return false;
    for (size_t i = 0; all.count && i < matches->count; i++)
        if (bsearch(&matches->at[i], all.at, all.count, sizeof(Span), compare_spans))
            spans_add(&own, matches->at[i]);
    return spans_trace(node, source, &own, words, error);
}

bool spans_trace(const Node *node, PositionSource source, const Spans *matches, Spans *words,
                 GError **error)
{
    if (matches->count == 0)
        return true;
    switch (node->kind) {
    case NODE_PHRASE:
        for (size_t i = 0; i < matches->count; i++)
            spans_add(words, matches->at[i]);
        return true;
    case NODE_OR:
        for (size_t i = 0; i < node->count; i++)
            if (!trace_alternative(node->children[i], source, matches, words, error))
                return false;
        return true;
    case NODE_NEAR:
        return trace_near(node, source, matches, words, error);
    default:
        return spans_trace(node->children[0], source, matches, words, error);
    }
}
