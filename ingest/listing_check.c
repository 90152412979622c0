#include "ingest/listing_check.h"

static const struct {
    const char *name;
    int digits;
} KINDS[HASH_KINDS] = {
    [HASH_SHA256] = {"sha256", 64},
    [HASH_SHA1] = {"sha1", 40},
    [HASH_MD5] = {"md5", 32},
};

static bool hash_as(HashKind kind, const Blob *blob, Digest *digest, GError **error)
{
    *digest = blob->sha256;
    if (kind == HASH_SHA256)
        return true;
    g_autoptr(Hasher) hasher = hasher_new(kind);
    if (!blob_reread(blob, hasher_sink(hasher), error))
        return false;
    *digest = hasher_digest(hasher);
    return true;
}

bool listing_check(const Listing *listing, const Blob *blob, char **matched, char **mismatch,
                   GError **error)
{
    for (HashKind kind = 0; kind < (HashKind)HASH_KINDS && !*mismatch; kind++) {
        Digest found;
        if (!listing->has_hash[kind])
            continue;
        if (!hash_as(kind, blob, &found, error))
            return false;
        int digits = KINDS[kind].digits;
        if (!digest_equal(&found, &listing->hashes[kind]))
            *mismatch =
                g_strdup_printf("its %s is %.*s, and line %u of the manifest expects %.*s",
                                KINDS[kind].name, digits, digest_hex(&found).text, listing->line,
                                digits, digest_hex(&listing->hashes[kind]).text);
        else if (!*matched)
            *matched =
                g_strdup_printf("%s:%.*s", KINDS[kind].name, digits, digest_hex(&found).text);
    }
    return true;
}
