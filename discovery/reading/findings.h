/* Gathers what one assignment finds, and adds it to the ledger as extraction events. */
#pragma once
#include "archive/writer.h"
#include "discovery/reading/assignment.h"

typedef struct {
    const Assignment *assignment; /* borrowed, like the next two */
    Writer *writer;
    const char *cause; /* NULL for a new record */
    uint64_t last_number;
    GString *items, *retired, *scratch; /* not yet in an event */
} Findings;

Findings findings_start(const Assignment *assignment, Writer *writer, const char *cause);

/* Counts a new item of that size, and gives it a number that none of the record has had. */
uint64_t findings_count_new(Findings *findings, uint64_t size);

/* Describes an item, in place of any earlier description. */
bool findings_describe(Findings *findings, const ItemDetail *item, GError **error);

/* Supersedes an item that was found before, and all inside it that nobody attached. */
bool findings_supersede(Findings *findings, uint64_t number, GError **error);

bool findings_finish(Findings *findings, GError **error);

void findings_clear(Findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)
