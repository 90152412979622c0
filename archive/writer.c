#include "archive/writer.h"

#include "archive/catalog/objects.h"
#include "base/digest_table.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/random_pool.h"
#include "base/wire.h"

enum { DUE_EVENTS = 2048, DUE_BYTES = 64 * 1000 * 1000, DUE_AGE = G_USEC_PER_SEC };

/* A commit with more objects, as for a huge container, may store some of them twice. */
enum { KEPT_MOST = 250 * 1000 };

struct Writer {
    Archive *archive;
    Catalog *catalog;
    Volumes volumes;
    Packer *packer;
    Objects *objects;
    Batch *batch;
    const Keys *signer;
    RandomPool salts;
    GHashTable *kept; /* since the last commit: address by its first bytes, the content's hash */
    uint64_t bytes;   /* stored since the last commit */
    bool unsettled;   /* packs may hold bytes that no commit covers */
    bool broken;      /* a commit has failed */
    GString *message, *address;
};

/* Takes the write lock, under which the head stays as it is read here. */
static const Inventory *lock_head(void *context, WriteLock *lock, GError **error)
{
    Archive *archive = ((Writer *)context)->archive;
    lock->file = archive_lock(archive, LOCK_COMMIT, LOCK_BRIEF, error);
    if (lock->file >= 0)
        lock->folder = lock_take_folder(ledger_folder(archive->ledger), LOCK_BRIEF, error);
    if (lock->folder < 0 || !ledger_refresh(archive->ledger, error) ||
        !archive_writable(archive, error))
        return NULL;
    if (!slice_equal(head_lineage(ledger_head(archive->ledger)), keys_lineage(archive->keys))) {
        fault_set(error, FAULT_FAILED, "the signing key has just been changed; run this again");
        return NULL;
    }
    ((Writer *)context)->volumes.cap = ledger_head(archive->ledger)->cap;
    return &ledger_head(archive->ledger)->inventory;
}

static bool sweep(Writer *writer, GError **error)
{
    g_auto(WriteLock) lock = WRITE_LOCK_NONE;
    const Inventory *inventory = lock_head(writer, &lock, error);
    const Ledger *ledger = writer->archive->ledger;

    /* The last writer may have died before its head was durable, and this one may add nothing. */
    return inventory && file_sync(lock.folder, ledger_folder(ledger), error) &&
           ledger_check_newest(ledger, error) && volumes_sweep(&writer->volumes, inventory, error);
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, true);
}

Writer *writer_open(Catalog *catalog, GError **error)
{
    Archive *archive = catalog_archive(catalog);
    g_autoptr(Writer) writer = g_new(Writer, 1);
    *writer =
        (Writer){.archive = archive,
                 .catalog = catalog,
                 .volumes = {archive->volumes, ledger_head(archive->ledger)->cap, archive->keys},
                 .batch = batch_new(),
                 .signer = archive->keys,
                 .kept = digest_table_new(NULL, free_buffer),
                 .message = g_string_new(NULL),
                 .address = g_string_new(NULL)};
    writer->packer = packer_new(&writer->volumes, lock_head, writer);
    writer->objects = objects_new(writer->packer, archive->store, archive->keys);
    return sweep(writer, error) ? g_steal_pointer(&writer) : NULL;
}

static bool discard_unless_stopped(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Slice bytes,
                                   GError **error)
{
    return interrupt_check(error);
}

/* Leaves `address` empty unless the archive has these bytes and can give them back. */
static bool find_copy(Writer *writer, const Digest *sha256, GString *address, GError **error)
{
    if (!catalog_object(writer->catalog, sha256, address, error))
        return false;
    if (address->len && !store_read(writer->archive->store, slice_of_buffer(address),
                                    (Sink){discard_unless_stopped, NULL}, NULL)) {
        g_string_truncate(address, 0);
        return interrupt_check(error);
    }
    return true;
}

bool writer_keep(Writer *writer, const Blob *blob, Slice base, GString *address, GError **error)
{
    const GString *known = g_hash_table_lookup(writer->kept, &blob->sha256);
    if (known) {
        buffer_append(g_string_truncate(address, 0), slice_of_buffer(known));
        return true;
    }
    if (!find_copy(writer, &blob->sha256, address, error))
        return false;
    if (address->len == 0) {
        writer->unsettled = true;
        writer->bytes += blob->size;
        if (!objects_put(writer->objects, VOLUME_CONTENT, blob, base, address, error))
            return false;
    }
    if (g_hash_table_size(writer->kept) == KEPT_MOST)
        g_hash_table_remove_all(writer->kept);
    GString *copy = g_string_new_len(address->str, (gssize)address->len);
    g_hash_table_insert(writer->kept, copy->str, copy);
    return true;
}

bool writer_keep_text(Writer *writer, const Spool *text, const TwinObject *twin, GString *address,
                      GError **error)
{
    writer->unsettled = true;
    writer->bytes += spool_size(text);
    if (twin)
        return objects_put_twin(writer->objects, VOLUME_REGISTER, text, twin, address, error);
    Blob blob;
    return blob_of_spool(&blob, text, error) &&
           objects_put(writer->objects, VOLUME_REGISTER, &blob, (Slice){0}, address, error);
}

bool writer_flush(Writer *writer, GError **error)
{
    return packer_flush(writer->packer, error);
}

static bool add_detailed(Writer *writer, Entry entry, const Member *members, const void *message,
                         Original original, GError **error)
{
    uint8_t salts[2][SALT_SIZE];
    random_pool_take(&writer->salts, salts, sizeof salts);
    Capture salted;
    Digest commitment;
    if (entry.action == ACTION_CAPTURED) {
        salted = *(const Capture *)message;
        salted.content_salt = slice_of(salts[1], SALT_SIZE);
        message = &salted;
        Address content;
        if (!address_parse(&content, salted.content, error))
            return false;
        commitment = entry_commitment(salted.content_salt, &content.sha256);
        entry.commitment = digest_slice(&commitment);
        entry.precedes = salted.precedes;
    }
    wire_put_bytes(writer->message, DETAIL_SALT_FIELD, slice_of(salts[0], SALT_SIZE));
    message_encode(members, message, writer->message);
    message_encode(ORIGINAL_MEMBERS, &original, writer->message);
    Blob blob = blob_of_memory(slice_of_buffer(writer->message));
    writer->unsettled = true;
    if (!objects_put(writer->objects, VOLUME_REGISTER, &blob, (Slice){0}, writer->address, error))
        return false;
    entry.detail = slice_of_buffer(writer->address);
    batch_add(writer->batch, &entry);
    return true;
}

bool writer_add(Writer *writer, Action action, uint64_t subject, const void *message,
                GError **error)
{
    return writer_add_as(writer, action, subject, action_members(action), message, error);
}

static bool add(Writer *writer, Entry entry, const Member *members, const void *message,
                Original original, GError **error)
{
    g_string_truncate(writer->message, 0);
    if (!action_is_public(entry.action))
        return add_detailed(writer, entry, members, message, original, error);
    message_encode(members, message, writer->message);
    entry.body = slice_of_buffer(writer->message);
    batch_add(writer->batch, &entry);
    return true;
}

bool writer_add_as(Writer *writer, Action action, uint64_t subject, const Member *members,
                   const void *message, GError **error)
{
    return add(writer, (Entry){.action = action, .subject = subject}, members, message,
               (Original){0}, error);
}

bool writer_add_collected(Writer *writer, Entry entry, const void *message, Original original,
                          GError **error)
{
    return add(writer, entry, action_members(entry.action), message, original, error);
}

size_t writer_waiting(const Writer *writer)
{
    return batch_count(writer->batch);
}

bool writer_due(const Writer *writer)
{
    return writer_waiting(writer) >= DUE_EVENTS || writer->bytes >= DUE_BYTES ||
           batch_age(writer->batch) >= DUE_AGE;
}

bool writer_add_seals(Writer *writer, const GArray *sealed, GError **error)
{
    for (unsigned i = 0; i < sealed->len; i++) {
        const SealedVolume *volume = &g_array_index(sealed, SealedVolume, i);
        StoreName name = volume_name(volume->volume);
        Seal seal = {name.text, digest_slice(&volume->manifest)};
        if (!writer_add(writer, ACTION_VOLUME_SEALED, 0, &seal, error))
            return false;
    }
    return true;
}

static bool seal_full_volumes(Writer *writer, Head *next, GError **error)
{
    writer->volumes.cap = next->cap;
    g_autoptr(GArray) sealed = g_array_new(false, false, sizeof(SealedVolume));
    return volumes_seal_full(&writer->volumes, &next->inventory, sealed, error) &&
           writer_add_seals(writer, sealed, error);
}

static bool commit_locked(Writer *writer, CommitFunc *last_word, void *context, uint64_t *first,
                          GError **error)
{
    g_auto(WriteLock) lock = WRITE_LOCK_NONE;
    if (!lock_head(writer, &lock, error))
        return false;
    Ledger *ledger = writer->archive->ledger;
    g_autoptr(Head) next = head_copy(ledger_head(ledger));
    if (!packer_publish(writer->packer, &next->inventory, error) ||
        (last_word && !last_word(context, next, error)) || !seal_full_volumes(writer, next, error))
        return false;
    if (first)
        *first = ledger_size(ledger);
    g_autoptr(GString) entries = batch_take(writer->batch, next);
    return ledger_append(ledger, slice_of_buffer(entries), next, writer->signer, error);
}

bool writer_commit(Writer *writer, uint64_t *first, GError **error)
{
    return writer_commit_with(writer, NULL, NULL, first, error);
}

bool writer_commit_with(Writer *writer, CommitFunc *last_word, void *context, uint64_t *first,
                        GError **error)
{
    /* A second sync succeeds even if the first one's failure has lost the bytes. */
    if (writer->broken)
        return fail(error, FAULT_FAILED, "an earlier commit failed");
    if (writer_waiting(writer) == 0 && !last_word)
        return true;
    writer->broken = !packer_sync(writer->packer, error) ||
                     !commit_locked(writer, last_word, context, first, error);
    if (writer->broken)
        return false;
    writer->unsettled = false;
    writer->bytes = 0;
    g_hash_table_remove_all(writer->kept);
    return catalog_follow(writer->catalog, NULL, error);
}

void writer_sign_with(Writer *writer, const Keys *successor)
{
    writer->signer = successor;
}

bool writer_record(Catalog *catalog, Action action, uint64_t subject, const void *message,
                   uint64_t *entry, GError **error)
{
    g_autoptr(Writer) writer = writer_open(catalog, error);
    return writer && writer_add(writer, action, subject, message, error) &&
           writer_commit(writer, entry, error);
}

void writer_free(Writer *writer)
{
    objects_free(writer->objects);
    packer_free(writer->packer);
    if (writer->unsettled)
        sweep(writer, NULL);
    batch_free(writer->batch);
    g_hash_table_unref(writer->kept);
    free_buffer(writer->message);
    free_buffer(writer->address);
    g_free(writer);
}
