/*
 * Adds to an archive. Nothing is evidence until writer_commit returns true. Several writers may
 * work at once, each on one thread with an Archive and a Catalog of its own.
 */
#pragma once
#include "archive/batch.h"
#include "archive/catalog/catalog.h"
#include "archive/store/objects.h"

typedef struct Writer Writer;

/*
 * Clears away what killed writers left. It takes a writable catalog, borrowed for its life, whose
 * opening has shown that the ledger was not rolled back.
 */
Writer *writer_open(Catalog *catalog, GError **error);

/*
 * Gives the address of a document's bytes: of a copy that is there and reads back whole, else of
 * a new object, as objects_put makes it and with its failures.
 */
bool writer_keep(Writer *writer, const Blob *blob, Slice base, GString *address, GError **error);

/* Stores extracted text in the register. `twin` may be NULL. */
bool writer_keep_text(Writer *writer, const Spool *text, const TwinObject *twin, GString *address,
                      GError **error);

/* Lets the archive's store read the objects that are not yet committed. */
bool writer_flush(Writer *writer, GError **error);

/* `message` is the member of EventMessage that goes with the action. A capture gets its salt here.
 */
bool writer_add(Writer *writer, Action action, uint64_t subject, const void *message,
                GError **error);

/* The same for an action whose message a higher layer defines. It may hold no address. */
bool writer_add_as(Writer *writer, Action action, uint64_t subject, const Member *members,
                   const void *message, GError **error);

/* writer_add for what a collector did. Of `entry` it takes the action, the subject and the last
 * three. */
bool writer_add_collected(Writer *writer, Entry entry, const void *message, Original original,
                          GError **error);

/* Adds a `volume-sealed` event for each of an array of SealedVolume. */
bool writer_add_seals(Writer *writer, const GArray *sealed, GError **error);

/* How many events wait. The next one added will be that many entries after the commit's first. */
size_t writer_waiting(const Writer *writer);

/* What stands for the number of the next event added, until the commit. */
static inline uint64_t writer_next(const Writer *writer)
{
    return ENTRY_WAITING | writer_waiting(writer);
}

/* Whether enough has gathered, or for long enough, that it is time to commit. */
bool writer_due(const Writer *writer);

/*
 * Makes all that was added durable, and brings the catalog up to it. `first`, if not NULL, gets
 * the number of the first entry. After a failure it is either all in the ledger or not at all,
 * and the writer is good only for freeing.
 */
bool writer_commit(Writer *writer, uint64_t *first, GError **error);

/*
 * Runs under the write lock, when the archive's ledger is the newest, and may change the head to
 * be and add public events. False calls the commit off.
 */
typedef bool CommitFunc(void *context, Head *next, GError **error);

/* writer_commit, with a last word for the caller. */
bool writer_commit_with(Writer *writer, CommitFunc *last_word, void *context, uint64_t *first,
                        GError **error);

/* For a last word: has this commit, the writer's last, signed by keys that it borrows. */
void writer_sign_with(Writer *writer, const Keys *successor);

/* Commits one event with a writer of its own. `entry` may be NULL. */
bool writer_record(Catalog *catalog, Action action, uint64_t subject, const void *message,
                   uint64_t *entry, GError **error);

/* Drops what was not committed, and gives its space back. */
void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)
