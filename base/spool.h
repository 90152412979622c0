/* Bytes of any amount: in memory while they are few, then in a file that has no name. */
#pragma once
#include "base/slice.h"

enum { SPOOL_MEMORY = 1024 * 1024 };

typedef struct Spool Spool;

/* `scratch`, the folder for the file, is borrowed for the spool's life. */
Spool *spool_new(const char *scratch);

bool spool_write(Spool *spool, Slice bytes, GError **error);
Sink spool_sink(Spool *spool);
uint64_t spool_size(const Spool *spool);

/* The file that holds all the bytes, or -1 while they are in memory. */
int spool_fd(const Spool *spool);

/* All the bytes, while spool_fd is -1. */
Slice spool_memory(const Spool *spool);

bool spool_read_at(const Spool *spool, void *into, size_t size, uint64_t offset, GError **error);

/* Sends all the bytes to `sink`. May be repeated. */
bool spool_stream(const Spool *spool, Sink sink, GError **error);

void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)
