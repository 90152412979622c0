#include "ingest/bars.h"

#include "archive/destroyed.h"
#include "archive/essence.h"

/* The hashes that stand in for that of the bytes. Only the first that a version has counts. */
static const struct {
    const char *property;
    bool (*find)(Slice properties, Digest *hash);
    bool shared; /* versions may have the same one */
} STAND_INS[] = {
    {PROPERTY_ESSENCE, essence_find, false},
    {PROPERTY_OUTLINE, outline_find, true},
};

/* With `anywhere`, a current version is kept out as a past one is, whatever its path is now. */
static bool try_hash(Graveyard *graveyard, const Candidate *candidate, const Digest *hash,
                     bool anywhere, Bar *bar, uint64_t *barring, GError **error)
{
    Bar own = {0};
    g_autofree char *place = candidate->version && (anywhere || !candidate->current)
                                 ? tombstone_place(candidate->identity, candidate->version)
                                 : tombstone_folder(candidate->space, candidate->path);
    if (!graveyard_find(graveyard, candidate->space, candidate->path, hash, bar, error) ||
        (place && !graveyard_find(graveyard, candidate->space, place, hash, &own, error)))
        return false;
    bar->here = place && !candidate->current ? 0 : bar->here;
    *barring = own.here ? own.here : (bar->here ? bar->here : bar->anywhere);
    return true;
}

bool bars_find(Graveyard *graveyard, const Candidate *candidate, Bar *bar, uint64_t *barring,
               GError **error)
{
    if (!try_hash(graveyard, candidate, &candidate->content, false, bar, barring, error))
        return false;
    for (size_t i = 0; !*barring && i < G_N_ELEMENTS(STAND_INS); i++) {
        Digest hash;
        bool shared = STAND_INS[i].shared;
        if ((candidate->none_left || !shared) && STAND_INS[i].find(candidate->properties, &hash))
            return try_hash(graveyard, candidate, &hash, candidate->none_left && !shared, bar,
                            barring, error);
    }
    return true;
}

static void inherit(Slice theirs, const char *name, GString *properties)
{
    Slice own = slice_of_buffer(properties);
    if (!property_detail_find(&own, name))
        property_detail_append(properties, name, property_detail_find(&theirs, name));
}

void bars_inherit(Slice theirs, GString *properties)
{
    inherit(theirs, PROPERTY_MADE_FROM, properties);
    for (size_t i = 0; i < G_N_ELEMENTS(STAND_INS); i++)
        inherit(theirs, STAND_INS[i].property, properties);
}
