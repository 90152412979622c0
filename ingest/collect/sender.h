/* Writes a collector's records, texts and proofs into pouches. It changes nothing in the archive.
 */
#pragma once
#include "archive/catalog/catalog.h"
#include "ingest/collect/contents.h"
#include "ingest/collect/pouch.h"

/* Start with the members above the line. Each pouch goes on from the one before. */
typedef struct {
    Catalog *catalog; /* whose archive's volumes are shared */
    ReceivingKey receiver;
    Place place;
    bool pass_over; /* what is offline or damaged; otherwise it stops there */
    Progress *progress;

    int64_t issued;
    uint64_t ready; /* the entries that can be handed over; later ones wait for their text */
    uint64_t records, destroyed, passed_over;
    GError *obstacle; /* why it cannot get to `ready` */
} Sender;

/* It ends the pouch with the instalment that takes it past `most` bytes, before compression. */
bool sender_write(Sender *sender, uint64_t most, Sink out, GError **error);

static inline bool sender_has_more(const Sender *sender)
{
    return sender->place.position < sender->ready && !sender->obstacle;
}

static inline void sender_clear(Sender *sender)
{
    g_clear_error(&sender->obstacle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sender, sender_clear)
