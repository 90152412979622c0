/* The item that a command's operand names, with what the evidence says of it. */
#pragma once
#include "app/cli/invocation.h"
#include "archive/catalog/records.h"
#include "discovery/outline.h"

typedef struct {
    Archive *archive;
    Catalog *catalog;
    Id id;
    Record record;
    Outline *outline;
    Event extraction;
    ItemDetail item; /* borrows from `extraction` */
} Described;

/* `operand` is an id, or the path of a document for its newest record. */
bool described_open(Described *described, const Invocation *invocation, const char *operand,
                    GError **error);

void described_clear(Described *described);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Described, described_clear)
