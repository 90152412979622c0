#include "discovery/search/periods.h"

#include "base/order.h"

#include <string.h>

static const char *const KINDS[][2] = {[BY_DAY] = {"day", "2019-03-15"},
                                       [BY_MONTH] = {"month", "2019-03"},
                                       [BY_YEAR] = {"year", "2019"}};

typedef struct {
    int64_t first, last;
    uint64_t count;
    TimestampText label;
} Stretch;

struct Periods {
    PeriodKind kind;
    GTimeZone *zone;
    GTree *stretches; /* each is its own key */
    Stretch *recent;
    uint64_t unknown;
};

const char *period_kind_name(PeriodKind kind)
{
    return KINDS[kind][0];
}

static int compare_stretches(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return COMPARE(((const Stretch *)a)->first, ((const Stretch *)b)->first);
}

Periods *periods_new(PeriodKind kind, GTimeZone *zone)
{
    Periods *periods = g_new(Periods, 1);
    *periods =
        (Periods){kind, zone, .stretches = g_tree_new_full(compare_stretches, NULL, g_free, NULL)};
    return periods;
}

static int side_of(const void *key, const void *time)
{
    const Stretch *stretch = key;
    return (*(const int64_t *)time > stretch->last) - (*(const int64_t *)time < stretch->first);
}

/* Where clocks go back at midnight, a time can lie outside its own day. It then stands alone. */
static Stretch *add_stretch(Periods *periods, int64_t time)
{
    Stretch *stretch = g_new(Stretch, 1);
    *stretch = (Stretch){.label = timestamp_text_in(time, periods->zone)};
    stretch->label.text[strlen(KINDS[periods->kind][1])] = '\0';
    if (!timestamp_parse_in(stretch->label.text, periods->zone, &stretch->first, &stretch->last,
                            NULL) ||
        side_of(stretch, &time) != 0 || g_tree_lookup(periods->stretches, stretch))
        stretch->first = stretch->last = time;
    g_tree_insert(periods->stretches, stretch, stretch);
    return stretch;
}

void periods_count(Periods *periods, int64_t time)
{
    if (time == TIMESTAMP_UNKNOWN) {
        periods->unknown++;
        return;
    }
    if (!periods->recent || side_of(periods->recent, &time) != 0)
        periods->recent = g_tree_search(periods->stretches, side_of, &time);
    if (!periods->recent)
        periods->recent = add_stretch(periods, time);
    periods->recent->count++;
}

void periods_each(const Periods *periods, PeriodFunc *each, void *context)
{
    uint64_t count = 0;
    for (GTreeNode *at = g_tree_node_first(periods->stretches); at;) {
        const Stretch *stretch = g_tree_node_key(at);
        count += stretch->count;
        at = g_tree_node_next(at);
        if (!at ||
            !g_str_equal(stretch->label.text, ((Stretch *)g_tree_node_key(at))->label.text)) {
            each(context, stretch->label.text, count);
            count = 0;
        }
    }
}

uint64_t periods_unknown(const Periods *periods)
{
    return periods->unknown;
}

void periods_free(Periods *periods)
{
    g_tree_unref(periods->stretches);
    g_free(periods);
}
