#include "discovery/query/condition.h"

#include "base/name.h"
#include "base/timestamp.h"
#include "discovery/query/people.h"
#include "discovery/query/scan.h"
#include "discovery/query/tidy.h"

char *condition_whole_text(const char *text)
{
    g_autofree char *folded = name_folded(text);
    g_autofree char *tidy = tidy_text(folded);
    return name_folded(g_strdelimit(tidy, "\"", ' '));
}

static bool is_whole(const Condition *condition, const char *value)
{
    g_autofree char *folded = condition_whole_text(value);
    return g_pattern_match_simple(condition->whole, folded);
}

static bool names_a_person(const Condition *condition, const char *list)
{
    g_autoptr(GPtrArray) forms = people_names_and_addresses(list);
    for (unsigned i = 0; i < forms->len; i++)
        if (is_whole(condition, forms->pdata[i]))
            return true;
    /* A star would run from one person into the next. */
    return !strchr(condition->whole, '*') && is_whole(condition, list);
}

bool condition_passes_text(const Condition *condition, const char *value)
{
    if (!value)
        return false;
    if (condition->whole)
        return (condition->field->people ? names_a_person : is_whole)(condition, value);
    g_autoptr(Scan) scan = scan_new(condition->query, NULL);
    const SiteWords *site = lexicon_words(condition->query->dialect.lexicon);
    bool passes = false;
    /* Only a value of thousands of words can be too much to judge, and then doubt is a hit. */
    return !words_split(slice_of_text(value), WORDS_WITH_MARKERS, site, scan_take_word, scan,
                        NULL) ||
           !scan_judge(scan, condition->words, &passes, NULL) || passes;
}

bool judge_in_range(const Judge *judge, const Field *field, int64_t value, int64_t low,
                    int64_t high)
{
    if (value == TIMESTAMP_UNKNOWN)
        return judge->undated_pass && field->kind == VALUE_TIME;
    return value >= low && value <= high;
}
