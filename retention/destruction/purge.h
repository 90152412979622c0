/* Takes destroyed records out of all that is derived from the evidence. */
#pragma once
#include "archive/archive.h"

/*
 * For the holder of the ingest lock, once the `destroyed` entries are committed. True means that
 * no file under index/ or state/, or in the cluster, holds a word, name or hash that only those
 * records had, in free pages and logs too, and that this is durable. It may be repeated after a
 * kill at any point.
 */
bool purge_derived(Archive *archive, GError **error);
