#include "ingest/collect/bookmark.h"

#include "base/fault.h"

#include <inttypes.h>

static bool turn_to(Bookmark *bookmark, uint64_t entry, GError **error)
{
    if (!voucher_read(&bookmark->last, catalog_archive(bookmark->catalog), entry, error))
        return false;
    bookmark->position = bookmark->last.is.end;
    bookmark->accepted = bookmark->last.checkpoint;
    bookmark->rewound = false;
    return true;
}

bool bookmark_load(Bookmark *bookmark, Catalog *catalog, const char *public_key, GError **error)
{
    bookmark->catalog = catalog;
    if (!verifier_parse(&bookmark->pinned, public_key, error))
        return false;

    /* A lost instalment would be taken in a second time. */
    if (catalog_totals(catalog)->gaps)
        return fail(error, FAULT_DAMAGED,
                    "part of this archive's ledger could not be read, so what it has of the "
                    "collector is not known; run 'muniment verify'");
    const GArray *all = bookmark->tranches =
        catalog_tranches(catalog, bookmark->pinned.name, error);
    return all &&
           (!all->len || turn_to(bookmark, g_array_index(all, Tranche, all->len - 1).entry, error));
}

/* The root over so many of the collector's entries, all of which have been taken in. */
static bool root_at(const Bookmark *bookmark, uint64_t size, Digest *root, GError **error)
{
    const Tranche *tranche = tranches_find(bookmark->tranches, size - 1);
    g_auto(Voucher) voucher = {0};
    *root = (Digest){0};
    if (tranche &&
        !voucher_read(&voucher, catalog_archive(bookmark->catalog), tranche->entry, error))
        return false;
    if (tranche)
        cover_root(voucher.cover, size, root);
    return true;
}

static bool fail_fork(uint64_t size, GError **error)
{
    return fail(error, FAULT_DAMAGED,
                "the collector's first %" PRIu64
                " entries are not those that it signed before: its history was rewritten, or an "
                "older copy of it has been running",
                size);
}

/* The entry that brought in the first key that the last checkpoint did not know; else UINT64_MAX.
 */
static uint64_t first_new_key(const Bookmark *bookmark, const Preface *preface, Slice known)
{
    Slice lineage = slice_of_bytes(preface->lineage);
    for (size_t place = 1; place < lineage_count(lineage); place++) {
        Verifier key = lineage_key(lineage, &bookmark->pinned, place);
        if (!lineage_has(known, &key))
            return lineage_since(lineage, place);
    }
    return UINT64_MAX;
}

/* A key that began before the last checkpoint, and that this does not know, is a restore's. */
static bool follow_keys(Bookmark *bookmark, const Preface *preface, GError **error)
{
    const Voucher *last = &bookmark->last;
    g_autoptr(GBytes) bytes = lineage_trusted(&last->key, last->is.checkpoint);
    Slice known = slice_of_bytes(bytes);
    Verifier founder = lineage_key(known, &last->key, 0),
             signer = lineage_signer(known, &last->key);
    uint64_t since = first_new_key(bookmark, preface, known);
    bool restored = since < last->checkpoint.size;
    if (!checkpoint_open(&(Checkpoint){0}, restored ? &founder : &signer, preface->note, NULL))
        return fail(error, FAULT_DAMAGED,
                    "it is signed by a key that the collector has retired, or never endorsed: it "
                    "is forged, or from an older copy of the collector");
    if (!restored || bookmark->rewound)
        return true;
    if (verifier_equal(&bookmark->pinned, &founder) || lineage_has(known, &bookmark->pinned))
        return fail(error, FAULT_DAMAGED,
                    "the collector was restored from a copy with %" PRIu64
                    " entries, and had signed %" PRIu64
                    "; to go on from there, make what 'muniment public-key --current' prints at "
                    "the collector the source's public key",
                    since, last->checkpoint.size);
    bookmark->rewound = true;
    bookmark->accepted.size = bookmark->position = MIN(since, bookmark->position);
    return root_at(bookmark, bookmark->position, &bookmark->accepted.root, error);
}

/* It is judged before its signature, since the source may by now pin a later key. */
static bool is_old(const Bookmark *bookmark, const Preface *preface, bool *old, GError **error)
{
    const Checkpoint *theirs = &preface->checkpoint;
    const Voucher *last = &bookmark->last;
    Digest root;
    if (!last->cover || preface->issued > last->is.issued)
        return true;
    if (theirs->size > last->is.end) {
        *old = theirs->size < last->checkpoint.size;
        return true;
    }
    if (!root_at(bookmark, theirs->size, &root, error))
        return false;
    *old = digest_equal(&root, &theirs->root);
    return true;
}

bool bookmark_judge(Bookmark *bookmark, Preface *preface, bool live, bool *old, GError **error)
{
    *old = false;
    if (!live && !is_old(bookmark, preface, old, error))
        return false;
    if (*old)
        return true;
    if (!preface_check(preface, &bookmark->pinned, error) ||
        (bookmark->last.cover && !follow_keys(bookmark, preface, error)))
        return false;
    const Checkpoint *ours = &bookmark->accepted;
    if (preface->checkpoint.size < ours->size)
        return fail(error, FAULT_DAMAGED,
                    "the collector has %" PRIu64 " entries, and had signed %" PRIu64
                    ": it was rolled back, or is an older copy",
                    preface->checkpoint.size, ours->size);
    Digest root;
    return !ours->size || !cover_root(preface->cover, ours->size, &root) ||
           digest_equal(&root, &ours->root) || fail_fork(ours->size, error);
}

bool bookmark_check_extension(const Bookmark *bookmark, const Preface *preface, const Cover *cover,
                              GError **error)
{
    const Checkpoint *ours = &bookmark->accepted;
    Digest root;
    if (!cover_root(preface->cover, ours->size, &root) && !cover_root(cover, ours->size, &root))
        return fail(error, FAULT_DAMAGED,
                    "it does not show that it extends the collector's last checkpoint; run "
                    "'muniment hand-over --from %s' there",
                    place_text(bookmark_place(bookmark)).text);
    return !ours->size || digest_equal(&root, &ours->root) || fail_fork(ours->size, error);
}

bool bookmark_advance(Bookmark *bookmark, uint64_t entry, GError **error)
{
    if (!turn_to(bookmark, entry, error))
        return false;
    tranches_add(bookmark->tranches,
                 (Tranche){entry, bookmark->last.is.first, bookmark->position, false});
    return true;
}

bool bookmark_echo(const Bookmark *bookmark, uint64_t original, Echo *echo, GError **error)
{
    const Tranche *tranche =
        original < bookmark->position ? tranches_find(bookmark->tranches, original) : NULL;
    *echo = (Echo){0};
    return !tranche || catalog_echo(bookmark->catalog, tranche->entry, original, echo, error);
}

void bookmark_clear(Bookmark *bookmark)
{
    g_clear_pointer(&bookmark->tranches, g_array_unref);
    voucher_clear(&bookmark->last);
}
