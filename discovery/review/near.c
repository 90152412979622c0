#include "discovery/review/near.h"

#include "base/fault.h"
#include "base/size.h"
#include "discovery/review/principals.h"
#include "discovery/review/texts.h"

/* What is learnt of one text. */
typedef struct {
    uint32_t shingles;
    bool too_long;
    bool leads; /* a group of more than its own copies */
    uint8_t percent;
    uint32_t principal; /* a slot; set with `percent` */
} Finding;

static Finding finding_of(const Shingles *shingles)
{
    return (Finding){.shingles = (uint32_t)shingles->count, .too_long = shingles->too_long};
}

static int compare_likenesses(const void *first, const void *second, void *roster)
{
    const Likeness *a = first, *b = second;
    if (a->principal != b->principal)
        return roster_compare(roster, a->principal, b->principal);
    if ((a->slot == a->principal) != (b->slot == b->principal))
        return a->slot == a->principal ? -1 : 1;
    if (a->percent != b->percent)
        return a->percent > b->percent ? -1 : 1;
    return roster_compare(roster, a->slot, b->slot);
}

static void conclude(Searcher *searcher, const ItemSet *items, const Texts *texts,
                     const Finding *findings, Nearness *near)
{
    near->likenesses = g_array_new(false, false, sizeof(Likeness));
    near->wordless = itemset_count(items) - texts->items->len;
    for (uint32_t text = 0; text < texts->count; text++) {
        const Finding *finding = &findings[text];
        uint32_t count = 0;
        const TextItem *item = texts_items(texts, text, &count);
        if (finding->shingles == 0)
            *(finding->too_long ? &near->too_long : &near->wordless) += count;
        bool alone = count == 1 && finding->principal == item->slot && !finding->leads;
        for (uint32_t i = 0; finding->percent && !alone && i < count; i++) {
            Likeness like = {item[i].slot, finding->principal, finding->percent};
            g_array_append_val(near->likenesses, like);
        }
    }
    g_array_sort_with_data(near->likenesses, compare_likenesses,
                           (void *)searcher_roster(searcher, NULL));
}

typedef struct {
    Shingles own;
    uint32_t slot;
    unsigned percent;
    size_t shared_least;
    Finding *findings;
} Comparing;

static void compare_with_own(void *context, uint32_t text, const Shingles *shingles)
{
    const Comparing *comparing = context;
    Finding *finding = &comparing->findings[text];
    *finding = finding_of(shingles);
    finding->principal = comparing->slot;
    unsigned percent = shingles->count && shingles->count >= comparing->shared_least
                           ? shingles_percent(&comparing->own, shingles)
                           : 0;
    finding->percent = percent >= comparing->percent ? (uint8_t)percent : 0;
}

static bool read_own(Searcher *searcher, const ItemSet *alone, Shingles *own, GError **error)
{
    g_autoptr(Texts) texts = texts_gather(searcher, alone, error);
    if (!texts || (texts->count && !texts_read(texts, 0, own, error)))
        return false;
    if (own->too_long)
        return fail(error, FAULT_REFUSED, "its text has more than %s words, too many to compare",
                    count_text(SHINGLED_WORDS_MOST).text);
    return own->count || fail(error, FAULT_REFUSED, "it has no text of its own to compare");
}

bool near_similar(Searcher *searcher, uint32_t slot, const ItemSet *items, unsigned percent,
                  Nearness *near, GError **error)
{
    g_autoptr(ItemSet) alone = itemset_new(items->bound);
    g_autoptr(ItemSet) others = itemset_copy(items);
    itemset_add(alone, slot);
    itemset_remove(others, slot);
    g_auto(Shingles) own = {0};
    g_autoptr(Texts) texts =
        read_own(searcher, alone, &own, error) ? texts_gather(searcher, others, error) : NULL;
    if (!texts)
        return false;
    g_autofree Finding *findings = g_new(Finding, texts->count + 1);
    for (uint32_t i = 0; i < texts->count; i++)
        findings[i] = (Finding){.shingles = 1};
    /* A text has no more shingles than bytes, so a short one need not be read. */
    Comparing comparing = {own, slot, percent, shingles_distinct(&own) * percent / 100, findings};
    if (!texts_each(texts, comparing.shared_least, compare_with_own, &comparing, error))
        return false;
    conclude(searcher, others, texts, findings, near);
    return true;
}

typedef struct {
    const Texts *texts;
    const Roster *roster;
    unsigned percent;
    Finding *findings;
    Sketch *sketches;
} Grouping;

static void sketch_text(void *context, uint32_t text, const Shingles *shingles)
{
    const Grouping *grouping = context;
    grouping->findings[text] = finding_of(shingles);
    grouping->sketches[text] = shingles_sketch(shingles);
}

static uint32_t first_slot(const Grouping *grouping, uint32_t text)
{
    return texts_items(grouping->texts, text, &(uint32_t){0})->slot;
}

static int longest_first(const void *first, const void *second, void *context)
{
    const Grouping *grouping = context;
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    uint32_t of_a = grouping->findings[a].shingles, of_b = grouping->findings[b].shingles;
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    return roster_compare(grouping->roster, first_slot(grouping, a), first_slot(grouping, b));
}

/* Puts a text into the group of a longer one, or else makes it a principal. */
static bool place(const Grouping *grouping, Principals *principals, uint32_t text, GError **error)
{
    Finding *finding = &grouping->findings[text];
    uint32_t candidates[CANDIDATES_MOST];
    size_t count = principals_near(principals, text, candidates);
    g_auto(Shingles) own = {0};
    g_auto(Shingles) other = {0};
    if (count && !texts_read(grouping->texts, text, &own, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!texts_read(grouping->texts, candidates[i], &other, error))
            return false;
        unsigned percent = shingles_percent(&own, &other);
        if (percent >= grouping->percent) {
            finding->percent = (uint8_t)percent;
            finding->principal = first_slot(grouping, candidates[i]);
            grouping->findings[candidates[i]].leads = true;
            return true;
        }
    }
    finding->percent = 100;
    finding->principal = first_slot(grouping, text);
    principals_add(principals, text);
    return true;
}

bool near_groups(Searcher *searcher, const ItemSet *items, unsigned percent, Nearness *near,
                 GError **error)
{
    g_autoptr(Texts) texts = texts_gather(searcher, items, error);
    if (!texts)
        return false;
    g_autofree Finding *findings = g_new0(Finding, texts->count + 1);
    g_autofree Sketch *sketches = g_new(Sketch, texts->count + 1);
    Grouping grouping = {texts, searcher_roster(searcher, NULL), percent, findings, sketches};
    if (!texts_each(texts, 0, sketch_text, &grouping, error))
        return false;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t text = 0; text < texts->count; text++)
        if (findings[text].shingles)
            g_array_append_val(order, text);
    g_array_sort_with_data(order, longest_first, &grouping);
    g_autoptr(Principals) principals = principals_new(sketches, texts->count, percent);
    for (unsigned i = 0; i < order->len; i++)
        if (!place(&grouping, principals, g_array_index(order, uint32_t, i), error))
            return false;
    conclude(searcher, items, texts, findings, near);
    return true;
}

void nearness_clear(Nearness *near)
{
    g_clear_pointer(&near->likenesses, g_array_unref);
}
