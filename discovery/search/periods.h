/* Counts times by year, month or day. */
#pragma once
#include "base/timestamp.h"

typedef enum { BY_DAY, BY_MONTH, BY_YEAR } PeriodKind;

/* "day", "month" or "year". */
const char *period_kind_name(PeriodKind kind);

typedef struct Periods Periods;

/* Borrows `zone`, which is NULL for UTC. */
Periods *periods_new(PeriodKind kind, GTimeZone *zone);

/* It is quickest when neighbours are close. TIMESTAMP_UNKNOWN counts too. */
void periods_count(Periods *periods, int64_t time);

/* The periods that have a time, such as "2019-03", in order. */
typedef void PeriodFunc(void *context, const char *label, uint64_t count);
void periods_each(const Periods *periods, PeriodFunc *each, void *context);

uint64_t periods_unknown(const Periods *periods);

void periods_free(Periods *periods);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Periods, periods_free)
