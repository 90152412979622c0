/* A pouch: a stream of bytes, compressed and sealed to the one archive that may take it in. */
#pragma once
#include "archive/keys.h"
#include "base/spool.h"

#define POUCH_ENDING ".pouch"

/* What a pouch is sealed to. It comes from the storage key, and so lasts for the archive's life. */
typedef struct {
    uint8_t bytes[32];
} ReceivingKey;

ReceivingKey receiving_key_of(const Keys *keys);
char *receiving_key_text(const ReceivingKey *key);

/* White space around it is passed over. FAULT_REFUSED if it is none, or is mistyped. */
bool receiving_key_parse(ReceivingKey *key, const char *text, GError **error);

typedef struct PouchWriter PouchWriter;

PouchWriter *pouch_writer_new(const ReceivingKey *receiver, Sink out, GError **error);

/* The hash of the pouch's own key. Whoever signs it vouches for all that the pouch holds. */
Digest pouch_writer_mark(const PouchWriter *pouch);

Sink pouch_sink(PouchWriter *pouch);

/* With their length before them. */
bool pouch_put(PouchWriter *pouch, Slice bytes, GError **error);

bool pouch_writer_finish(PouchWriter *pouch, GError **error);

void pouch_writer_free(PouchWriter *pouch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PouchWriter, pouch_writer_free)

/* Each call gives only bytes that are as they were sealed, or fails with FAULT_DAMAGED. */
typedef struct PouchReader PouchReader;

/* The spool is borrowed for the reader's life. */
PouchReader *pouch_open_spool(const Keys *keys, const Spool *spool, GError **error);
PouchReader *pouch_open_file(const Keys *keys, const char *path, GError **error);

Digest pouch_reader_mark(const PouchReader *pouch);

/* Sends the next `size` bytes to `out`, or with NULL passes over them. */
bool pouch_read(PouchReader *pouch, uint64_t size, const Sink *out, GError **error);

/* Replaces `bytes` with what pouch_put was given, which may have so many megabytes at most. */
bool pouch_take(PouchReader *pouch, unsigned megabytes, GString *bytes, GError **error);

void pouch_reader_free(PouchReader *pouch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PouchReader, pouch_reader_free)
