#include "discovery/extract/office/cipher.h"

enum { PIECE = 1024 * 1024 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD, EVP_MD_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

static Hash hash_with(EVP_MD_CTX *state, const EVP_MD *kind, Slice first, Slice second)
{
    Hash hash = {0};
    if (!EVP_DigestInit_ex(state, kind, NULL) || !EVP_DigestUpdate(state, first.data, first.size) ||
        !EVP_DigestUpdate(state, second.data, second.size) ||
        !EVP_DigestFinal_ex(state, hash.bytes, &hash.size))
        g_error("libcrypto cannot hash");
    return hash;
}

Hash cipher_hash(const EVP_MD *kind, Slice first, Slice second)
{
    g_autoptr(EVP_MD_CTX) state = EVP_MD_CTX_new();
    return hash_with(state, kind, first, second);
}

Hash cipher_stretch(const EVP_MD *kind, Slice salt, const char *password, uint32_t rounds)
{
    /* Else libcrypto would look it up in every round. */
    g_autoptr(EVP_MD) fetched = EVP_MD_fetch(NULL, EVP_MD_get0_name(kind), NULL);
    g_autoptr(EVP_MD_CTX) state = EVP_MD_CTX_new();
    long count = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(password, -1, NULL, &count, NULL);
    for (long i = 0; i < count; i++)
        units[i] = GUINT16_TO_LE(units[i]);
    Hash hash = hash_with(state, fetched, salt, slice_of(units, (size_t)count * sizeof *units));
    for (uint32_t i = 0; i < rounds; i++) {
        uint32_t round = GUINT32_TO_LE(i);
        hash = hash_with(state, fetched, slice_of(&round, sizeof round), hash_slice(&hash));
    }
    return hash;
}

static const EVP_CIPHER *aes_for(Slice key, bool chained)
{
    switch (key.size * CHAR_BIT) {
    case 128:
        return chained ? EVP_aes_128_cbc() : EVP_aes_128_ecb();
    case 192:
        return chained ? EVP_aes_192_cbc() : EVP_aes_192_ecb();
    case 256:
        return chained ? EVP_aes_256_cbc() : EVP_aes_256_ecb();
    default:
        return NULL;
    }
}

bool cipher_decrypt(Slice key, const uint8_t *vector, uint8_t *bytes, size_t size)
{
    const EVP_CIPHER *aes = aes_for(key, vector != NULL);
    g_autoptr(EVP_CIPHER_CTX) state = EVP_CIPHER_CTX_new();
    if (!aes || !EVP_DecryptInit_ex(state, aes, NULL, key.data, vector))
        return false;
    EVP_CIPHER_CTX_set_padding(state, 0);
    size -= size % CIPHER_BLOCK;
    int made = 0;
    for (size_t at = 0; at < size; at += PIECE)
        if (!EVP_DecryptUpdate(state, bytes + at, &made, bytes + at, (int)MIN(size - at, PIECE)))
            return false;
    return true;
}

GBytes *cipher_parse_base64(Slice text)
{
    g_autofree char *copy = slice_dup_text(text);
    size_t size = 0;
    uint8_t *bytes = g_base64_decode(copy, &size);
    return g_bytes_new_take(bytes, size);
}
