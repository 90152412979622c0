#include "discovery/query/condition.h"

#include "base/name.h"
#include "base/timestamp.h"
#include "discovery/query/scan.h"
#include "discovery/query/tidy.h"

char *condition_whole_text(const char *text)
{
    g_autofree char *folded = name_folded(text);
    g_autofree char *tidy = tidy_text(folded);
    return name_folded(g_strdelimit(tidy, "\"", ' '));
}

bool condition_passes_text(const Condition *condition, const char *value)
{
    if (!value)
        return false;
    if (condition->whole) {
        g_autofree char *folded = condition_whole_text(value);
        return g_pattern_match_simple(condition->whole, folded);
    }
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
