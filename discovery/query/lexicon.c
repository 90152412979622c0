#include "discovery/query/lexicon.h"

const Field *lexicon_field(G_GNUC_UNUSED const Lexicon *lexicon, const char *name, GError **error)
{
    return field_find(name, error);
}

bool lexicon_is_noise(G_GNUC_UNUSED const Lexicon *lexicon, G_GNUC_UNUSED Slice word)
{
    return false;
}
