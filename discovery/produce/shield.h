/*
 * What must not leave as it is: the privileged, the clawed back and the redacted, their copies,
 * what is part of them, and what encloses them. It is judged over the whole archive.
 */
#pragma once
#include "discovery/produce/profile.h"
#include "discovery/produce/redactions.h"

typedef enum {
    TREATMENT_CLEAR,
    TREATMENT_ENCLOSING, /* its bytes hold something shielded, so only its own text is shown */
    TREATMENT_REDACTED,
    TREATMENT_WITHHELD,
} Treatment;

/* Why an item is withheld or redacted. */
typedef struct {
    const char *basis, *description; /* the latter may be NULL */
    uint32_t origin;                 /* the item that a person has marked */
    bool by_descent;                 /* it is only a part of that, or of a copy */
} Ground;

typedef struct Shield Shield;

/* It borrows the searcher. Without a `profile` it is empty, as for a review export. */
Shield *shield_make(Searcher *searcher, uint64_t matter, const Profile *profile, GError **error);

Treatment shield_treatment(const Shield *shield, uint32_t slot);

/* Whether something in it is shielded in its own right, whatever its own treatment. */
bool shield_encloses(const Shield *shield, uint32_t slot);

/* The items that would be withheld or enclosing if these alone were withheld. */
ItemSet *shield_reach(Searcher *searcher, const ItemSet *items, GError **error);

/* NULL for one that is neither withheld nor redacted. */
const Ground *shield_ground(const Shield *shield, uint32_t slot);

/* An array of Redaction, or NULL. */
const GPtrArray *shield_redactions(const Shield *shield, uint32_t slot);

bool shield_has_box(const Shield *shield, uint32_t slot);

/* The items that are withheld or redacted. */
const ItemSet *shield_items(const Shield *shield);

/* FAULT_REFUSED if a later reading has replaced an item of that record that a person had marked. */
bool shield_check_record(const Shield *shield, Id id, GError **error);

/* A message, or a received document whose load file gives it a sender or a recipient. */
bool hit_is_mail(const Hit *hit);

/* For going through what is directly inside an item. Each gives SLOT_NONE at the end. */
uint32_t shield_first_child(const Shield *shield, uint32_t slot);
uint32_t shield_next_sibling(const Shield *shield, uint32_t slot);

/* The withheld and redacted members of an item's family, as uint32_t; NULL if there are none. */
const GArray *shield_kin(const Shield *shield, uint32_t slot);

/* It differs whenever anything here that bears on what is produced of the item does. */
uint64_t shield_mark(const Shield *shield, uint32_t slot);

/* Likewise for the whole archive. */
uint64_t shield_whole_mark(const Shield *shield);

void shield_free(Shield *shield);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shield, shield_free)

/* The ids that are clawed back now, in order: an array of ItemId with a reason. */
typedef struct {
    ItemId id;
    const char *reason;
} Clawed;
GArray *clawed_load(Catalog *catalog, GStringChunk *strings, GError **error);
