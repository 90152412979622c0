#include "discovery/index/markers.h"

static const struct {
    const char *name;
    char markers[2][WORD_READABLE];
} NAMES[SHAPES] = {
    [SHAPE_CARD] = {"card", {"\2card(", "\2card)"}},
    [SHAPE_IBAN] = {"iban", {"\2iban(", "\2iban)"}},
    [SHAPE_SSN] = {"ssn", {"\2ssn(", "\2ssn)"}},
    [SHAPE_EMAIL] = {"email", {"\2email(", "\2email)"}},
};

const char *shape_name(Shape shape)
{
    return NAMES[shape].name;
}

Slice shape_marker(Shape shape, bool last)
{
    return slice_of_text(NAMES[shape].markers[last]);
}

static bool mark(Marking *marking, Shape shape, uint32_t first, uint32_t last, GError **error)
{
    if (first <= marking->ended[shape])
        return true;
    marking->ended[shape] = last;
    return marking->each(marking->context, &(Word){shape_marker(shape, false), .position = first},
                         error) &&
           marking->each(marking->context, &(Word){shape_marker(shape, true), .position = last},
                         error);
}

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* The separator before a word, if there is just one; else 0. */
static char lone_gap(const char *before)
{
    char last = before[WORD_BEFORE - 1];
    return (char)(is_letter(before[WORD_BEFORE - 2]) && !is_letter(last) ? last : 0);
}

static bool joins_mailbox(char c)
{
    return c && strchr(".-+'%&", c);
}

static void open_address(Marking *marking, const Word *word)
{
    const char *end = word->before + WORD_BEFORE;
    if (end[-1] != '@' || !(is_letter(end[-2]) || (joins_mailbox(end[-2]) && is_letter(end[-3]))))
        return;
    uint32_t first = word->position - 1;
    while (first > marking->ended[SHAPE_EMAIL] + 1 && word->position - first < MARKING_RECALL &&
           joins_mailbox(lone_gap(marking->before[first % MARKING_RECALL])))
        first--;
    marking->address_first = first;
}

static bool close_address(Marking *marking, GError **error)
{
    uint32_t first = marking->address_first, last = marking->address_last;
    marking->address_first = marking->address_last = 0;
    return !last || mark(marking, SHAPE_EMAIL, first, last, error);
}

static bool can_end_domain(Slice label)
{
    for (size_t i = 0; i < label.size; i++)
        if (label.data[i] < 'a')
            return false;
    return label.size > 1;
}

static bool follow_address(Marking *marking, const Word *word, GError **error)
{
    char gap = lone_gap(word->before);
    bool two_hyphens = memcmp(word->before + WORD_BEFORE - 2, "--", 2) == 0;
    if (marking->address_first && (gap == '.' || gap == '-' || two_hyphens)) {
        if (gap == '.' && can_end_domain(word->text))
            marking->address_last = word->position;
        return true;
    }
    if (!close_address(marking, error))
        return false;
    open_address(marking, word);
    return true;
}

/* How a group follows the one before: after a dot, a hyphen, or spaces and line ends; else 0. */
static char group_gap(const char *before)
{
    if (lone_gap(before) == '.')
        return '.';
    char gap = 0;
    for (int at = WORD_BEFORE - 1; at >= 0; at--) {
        if (is_letter(before[at]))
            return gap;
        if (before[at] != '-' && !g_ascii_isspace(before[at]))
            return 0;
        gap = gap == '-' || before[at] == '-' ? '-' : ' ';
    }
    return 0;
}

static Slice run_from(const Marking *marking, size_t group)
{
    return slice_from(slice_of(marking->text, marking->size), marking->groups[group].at);
}

static size_t group_size(const Marking *marking, size_t group)
{
    size_t end = group + 1 < marking->count ? marking->groups[group + 1].at : marking->size;
    return end - marking->groups[group].at;
}

static void drop_first_group(Marking *marking)
{
    size_t size = group_size(marking, 0);
    marking->size -= size;
    marking->count--;
    memmove(marking->text, marking->text + size, marking->size);
    for (size_t i = 0; i < marking->count; i++) {
        marking->groups[i] = marking->groups[i + 1];
        marking->groups[i].at = (uint8_t)(marking->groups[i].at - size);
    }
}

/* Whether a match could start at the first group, and end after the last. */
static bool first_group_is_open(const Marking *marking)
{
    if (marking->count == MARKING_GROUPS)
        return false;
    if (marking->groups->iban_length)
        return marking->size < marking->groups->iban_length;
    return marking->groups->is_number && marking->groups[marking->count - 1].is_number &&
           group_size(marking, 0) >= 3 && marking->size < CARD_MOST;
}

/* False if the word cannot be part of a number. */
static bool add_group(Marking *marking, const Word *word)
{
    Slice text = word->text;
    MarkingGroup group = {word->position, .gap = group_gap(word->before), .is_number = true};
    bool fits = text.size <= IBAN_MOST;
    for (size_t i = 0; fits && i < text.size; i++) {
        fits = g_ascii_isalnum(text.data[i]);
        group.is_number &= text.data[i] <= '9';
    }
    if (!fits || !group.gap)
        marking->count = marking->size = 0;
    if (!fits)
        return false;
    group.at = (uint8_t)marking->size;
    group.iban_length = (uint8_t)iban_length(text);
    marking->groups[marking->count++] = group;
    memcpy(marking->text + marking->size, text.data, text.size);
    marking->size += text.size;
    return true;
}

static bool is_fraction(const Marking *marking, const MarkingGroup *group)
{
    const char *before = marking->before[group->position % MARKING_RECALL];
    return lone_gap(before) == '.' && g_ascii_isdigit(before[WORD_BEFORE - 2]);
}

/* Whether the numbers from `first` on are grouped as cards are: 4 4 4 4, 4 6 5, 6 13 and so on. */
static bool is_card(const Marking *marking, size_t first)
{
    for (size_t i = first; i + 1 < marking->count; i++)
        if (group_size(marking, i) < 4 || group_size(marking, i) % 2)
            return false;
    return is_card_number(run_from(marking, first));
}

static bool is_ssn(const Marking *marking, size_t first)
{
    const MarkingGroup *groups = marking->groups + first;
    return marking->count - first == 3 && group_size(marking, first) == 3 &&
           group_size(marking, first + 1) == 2 && groups[1].gap == groups[2].gap &&
           is_social_security_number(run_from(marking, first));
}

/* What ends at the newest group, or SHAPES. */
static Shape shape_from(const Marking *marking, size_t first, bool all_numbers)
{
    const MarkingGroup *group = &marking->groups[first];
    Slice text = run_from(marking, first);
    if (group->iban_length == text.size && is_iban(text))
        return SHAPE_IBAN;
    if (!all_numbers || is_fraction(marking, group))
        return SHAPES;
    /* One IBAN in ten has groups that pass for a card's. */
    if (marking->size > marking->groups->iban_length && is_card(marking, first))
        return SHAPE_CARD;
    return is_ssn(marking, first) ? SHAPE_SSN : SHAPES;
}

static bool follow_numbers(Marking *marking, const Word *word, GError **error)
{
    if (!add_group(marking, word))
        return true;
    bool all_numbers = true;
    for (size_t first = marking->count; first-- && marking->size >= 9;) {
        all_numbers &= marking->groups[first].is_number;
        Shape shape = shape_from(marking, first, all_numbers);
        if (shape == SHAPES)
            continue;
        uint32_t position = marking->groups[first].position;
        marking->count = marking->size = 0;
        return mark(marking, shape, position, word->position, error);
    }
    while (marking->count && !first_group_is_open(marking))
        drop_first_group(marking);
    return true;
}

bool marking_examine(Marking *marking, const Word *word, GError **error)
{
    bool may_be_address = marking->address_first || word->before[WORD_BEFORE - 1] == '@';
    bool may_be_number = marking->count || word->text.size > 2;
    bool given = (!may_be_address || follow_address(marking, word, error)) &&
                 (!may_be_number || follow_numbers(marking, word, error));
    marking->busy = marking->count || marking->address_first;
    return given;
}

bool marking_finish(Marking *marking, GError **error)
{
    bool given = close_address(marking, error);
    marking->busy = false;
    marking->count = marking->size = 0;
    memset(marking->ended, 0, sizeof marking->ended);
    return given;
}
