/* The hashes and the cipher with which office documents are locked. */
#pragma once
#include "base/slice.h"

#include <openssl/evp.h>

enum { CIPHER_BLOCK = 16 };

typedef struct {
    uint8_t bytes[EVP_MAX_MD_SIZE];
    unsigned size;
} Hash;

static inline Slice hash_slice(const Hash *hash)
{
    return slice_of(hash->bytes, hash->size);
}

/* Of both, one after the other. */
Hash cipher_hash(const EVP_MD *kind, Slice first, Slice second);

/* Office's slow hash of a password: salted, in UTF-16, and hashed again so many times. */
Hash cipher_stretch(const EVP_MD *kind, Slice salt, const char *password, uint32_t rounds);

/*
 * AES in place, chained from `vector` unless that is NULL. What follows the last whole block is
 * left as it is. False if AES has no key of that size.
 */
bool cipher_decrypt(Slice key, const uint8_t *vector, uint8_t *bytes, size_t size);

GBytes *cipher_parse_base64(Slice text);
