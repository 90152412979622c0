/* A part of a query that the index cannot judge, and so hands to its caller. */
#pragma once
#include "discovery/index/itemset.h"
#include "discovery/query/query.h"

typedef struct {
    const Query *query;
    const Field *field;
    /* One of these is set. */
    const struct Node *words;
    char *whole; /* as condition_whole_text gives it, with its `*` and `?` */
    int64_t low, high;
} Condition;

/* Any bytes as name_folded gives them, with plain dashes, and spaces for quotes. */
char *condition_whole_text(const char *text);

/* For a field of words or names. NULL, for no value, does not pass. */
bool condition_passes_text(const Condition *condition, const char *value);

typedef struct Judge Judge;

struct Judge {
    /* Gives those of `among` that pass. It runs on the caller's thread, and may search too. */
    ItemSet *(*select)(const Judge *judge, const Condition *condition, const ItemSet *among,
                       GError **error);
    void *context;
    bool undated_pass; /* an unknown time is within every range */
};

/* Whether a number or a time of `field`, which may be TIMESTAMP_UNKNOWN, is within a range. */
bool judge_in_range(const Judge *judge, const Field *field, int64_t value, int64_t low,
                    int64_t high);

static inline bool condition_passes_number(const Condition *condition, const Judge *judge,
                                           int64_t value)
{
    return judge_in_range(judge, condition->field, value, condition->low, condition->high);
}
