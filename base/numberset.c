#include "base/numberset.h"

#include "base/wire.h"

enum { PAGE_WORDS = 64, PAGE_NUMBERS = 64 * PAGE_WORDS };

typedef struct {
    uint64_t words[PAGE_WORDS];
} Page;

/* Stretches without a member mostly have no page, so a few high numbers take little room. */
struct NumberSet {
    Page **pages;
    size_t size;
};

static uint64_t bit(uint64_t number)
{
    return UINT64_C(1) << number % 64;
}

NumberSet *numberset_new(void)
{
    return g_new0(NumberSet, 1);
}

static Page *page_at(const NumberSet *set, uint64_t place)
{
    return place < set->size ? set->pages[place] : NULL;
}

static Page *add_page(NumberSet *set, uint64_t place)
{
    if (place >= set->size) {
        size_t size = place + 1 + set->size;
        set->pages = g_renew(Page *, set->pages, size);
        memset(set->pages + set->size, 0, (size - set->size) * sizeof(Page *));
        set->size = size;
    }
    return set->pages[place] = g_new0(Page, 1);
}

void numberset_add(NumberSet *set, uint64_t number)
{
    Page *page = page_at(set, number / PAGE_NUMBERS);
    page = page ? page : add_page(set, number / PAGE_NUMBERS);
    page->words[number / 64 % PAGE_WORDS] |= bit(number);
}

void numberset_remove(NumberSet *set, uint64_t number)
{
    Page *page = page_at(set, number / PAGE_NUMBERS);
    if (page)
        page->words[number / 64 % PAGE_WORDS] &= ~bit(number);
}

bool numberset_has(const NumberSet *set, uint64_t number)
{
    const Page *page = page_at(set, number / PAGE_NUMBERS);
    return page && (page->words[number / 64 % PAGE_WORDS] & bit(number));
}

uint64_t numberset_count(const NumberSet *set)
{
    uint64_t count = 0;
    for (size_t place = 0; place < set->size; place++)
        for (size_t i = 0; set->pages[place] && i < PAGE_WORDS; i++)
            count += (uint64_t)__builtin_popcountll(set->pages[place]->words[i]);
    return count;
}

bool numberset_meets(const NumberSet *set, const NumberSet *other)
{
    for (size_t place = 0; place < MIN(set->size, other->size); place++)
        for (size_t i = 0; set->pages[place] && other->pages[place] && i < PAGE_WORDS; i++)
            if (set->pages[place]->words[i] & other->pages[place]->words[i])
                return true;
    return false;
}

NumberSet *numberset_copy(const NumberSet *set)
{
    NumberSet *copy = numberset_new();
    numberset_unite(copy, set);
    return copy;
}

void numberset_unite(NumberSet *set, const NumberSet *other)
{
    for (size_t place = other->size; place--;) {
        if (!other->pages[place])
            continue;
        Page *page = page_at(set, place) ? set->pages[place] : add_page(set, place);
        for (size_t i = 0; i < PAGE_WORDS; i++)
            page->words[i] |= other->pages[place]->words[i];
    }
}

/* Keeps the members that `other` has; or, with all bits of `flip` set, those that it lacks. */
static void narrow(NumberSet *set, const NumberSet *other, uint64_t flip)
{
    for (size_t place = 0; place < set->size; place++) {
        Page *page = set->pages[place];
        const Page *mask = page_at(other, place);
        uint64_t left = mask ? 0 : flip;
        for (size_t i = 0; page && mask && i < PAGE_WORDS; i++)
            left |= page->words[i] &= mask->words[i] ^ flip;
        if (page && !left)
            g_clear_pointer(&set->pages[place], g_free);
    }
}

void numberset_intersect(NumberSet *set, const NumberSet *other)
{
    narrow(set, other, 0);
}

void numberset_subtract(NumberSet *set, const NumberSet *other)
{
    narrow(set, other, UINT64_MAX);
}

bool numberset_next(const NumberSet *set, uint64_t *number)
{
    for (uint64_t at = *number; at / PAGE_NUMBERS < set->size;) {
        const Page *page = set->pages[at / PAGE_NUMBERS];
        uint64_t rest = page ? page->words[at / 64 % PAGE_WORDS] >> at % 64 : 0;
        if (rest) {
            *number = at + (uint64_t)__builtin_ctzll(rest);
            return true;
        }
        at = (at | (page ? 63 : PAGE_NUMBERS - 1)) + 1;
    }
    return false;
}

void numberset_encode(const NumberSet *set, GString *out)
{
    uint64_t end = 0;
    for (uint64_t start = 0; numberset_next(set, &start); start = end) {
        varint_append(out, start - end);
        end = start;
        while (numberset_has(set, end))
            end++;
        varint_append(out, end - start);
    }
}

NumberSet *numberset_decode(Slice runs, uint64_t bound)
{
    g_autoptr(NumberSet) set = numberset_new();
    for (uint64_t at = 0; runs.size;) {
        uint64_t gap = 0, length = 0;
        if (!varint_take(&runs, &gap) || !varint_take(&runs, &length) || gap > bound - at ||
            length > bound - at - gap)
            return NULL;
        for (at += gap; length; length--)
            numberset_add(set, at++);
    }
    return g_steal_pointer(&set);
}

void numberset_free(NumberSet *set)
{
    for (size_t place = 0; place < set->size; place++)
        g_free(set->pages[place]);
    g_free(set->pages);
    g_free(set);
}
