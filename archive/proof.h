/* A small file that shows one record to be in the ledger, and tells nothing of any other. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

/*
 * An item inside the record. The entry that describes it describes others too, so that is not
 * disclosed: the archive signs a statement of this one instead.
 */
typedef struct {
    uint64_t number;
    Digest sha256;
    uint64_t described; /* that entry */
    bool attached;      /* it is a copy that a person added */
} ProvenItem;

/*
 * The proof, as JSON, of a capture that archive_record has read. It discloses the content's hash;
 * `with_detail` adds the path, the custodian and all else that was recorded. `item` may be NULL.
 */
char *proof_make(Archive *archive, const Event *capture, const ProvenItem *item, bool with_detail,
                 GError **error);

/*
 * For such a capture that was taken in from a collector, sets `collected`: the collector's own
 * proof of it and its key, in a statement that this archive signs. It does nothing for any other.
 */
bool proof_put_collected(Json *object, Archive *archive, const Event *capture, bool with_detail,
                         GError **error);

/* What a sound proof shows. */
typedef struct Proven {
    Event event; /* `as` is set only with `has_detail` */
    bool has_detail;
    Digest sha256;
    ProvenItem item; /* its number is 0 if the proof is of the whole record */
    Checkpoint checkpoint;
    struct Proven *original; /* what the collector's proof shows, if it came from one */
    Verifier collector;
} Proven;

/* FAULT_REFUSED: the text is no proof. FAULT_DAMAGED: it is one, and does not hold. */
bool proof_check(const char *text, const Verifier *verifier, Proven *proven, GError **error);

/* Checks such a statement about a capture with `proven->sha256`, and fills in the last two members.
 */
bool proof_check_collected(const char *statement, const Verifier *verifier, const Entry *capture,
                           Proven *proven, GError **error);

/* Of a proof with an `original`: its `public_key`, `id`, `captured` and `actor` there; else null.
 */
Json *proven_collector_json(const Proven *proven);

void proven_clear(Proven *proven);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proven, proven_clear)

/* For other files that prove entries. */

/* Sets `entry` and `path`, which leads to the checkpoint of the archive's head. */
bool proof_put_inclusion(Json *object, Archive *archive, const Event *event, GError **error);

/* Sets `checkpoint` to that one. */
void proof_put_checkpoint(Json *object, const Archive *archive);

/* FAULT_DAMAGED unless such a `path` leads from the event's entry to the checkpoint. */
bool proof_check_path(const Json *hashes, const Event *event, const Checkpoint *checkpoint,
                      GError **error);
