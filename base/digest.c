#include "base/digest.h"

#include <openssl/evp.h>
#include <sodium.h>

struct Hasher {
    EVP_MD_CTX *context;
};

/* These calls fail only without memory or without the algorithm, and nothing can go on then. */
static void require(bool done)
{
    if (!done)
        g_error("OpenSSL cannot compute a hash");
}

/* Looking an algorithm up costs more than hashing a short message, so it is done once. */
static const EVP_MD *algorithm(HashKind kind)
{
    static const char *const names[] = {"SHA256", "SHA1", "MD5"};
    static EVP_MD *fetched[G_N_ELEMENTS(names)];
    if (g_once_init_enter(&fetched[kind])) {
        EVP_MD *found = EVP_MD_fetch(NULL, names[kind], NULL);
        require(found);
        g_once_init_leave(&fetched[kind], found);
    }
    return fetched[kind];
}

static void free_context(void *context)
{
    EVP_MD_CTX_free(context);
}

static EVP_MD_CTX *thread_context(void)
{
    static GPrivate slot = G_PRIVATE_INIT(free_context);
    if (!g_private_get(&slot))
        g_private_set(&slot, EVP_MD_CTX_new());
    return g_private_get(&slot);
}

Digest digest_of_pair(Slice first, Slice second)
{
    EVP_MD_CTX *context = thread_context();
    Digest digest;
    require(EVP_DigestInit_ex2(context, algorithm(HASH_SHA256), NULL) &&
            EVP_DigestUpdate(context, first.data, first.size) &&
            EVP_DigestUpdate(context, second.data, second.size) &&
            EVP_DigestFinal_ex(context, digest.bytes, NULL));
    return digest;
}

Digest digest_of(Slice bytes)
{
    return digest_of_pair(bytes, (Slice){0});
}

DigestHex digest_hex(const Digest *digest)
{
    DigestHex hex;
    sodium_bin2hex(hex.text, sizeof hex.text, digest->bytes, DIGEST_SIZE);
    return hex;
}

bool hash_parse(Digest *digest, HashKind kind, const char *hex)
{
    *digest = (Digest){0};
    size_t length = strlen(hex);
    return length == 2 * hash_size(kind) &&
           sodium_hex2bin(digest->bytes, DIGEST_SIZE, hex, length, NULL, NULL, NULL) == 0;
}

bool digest_parse(Digest *digest, const char *hex)
{
    return hash_parse(digest, HASH_SHA256, hex);
}

Hasher *hasher_new(HashKind kind)
{
    Hasher *hasher = g_new(Hasher, 1);
    hasher->context = EVP_MD_CTX_new();
    require(EVP_DigestInit_ex2(hasher->context, algorithm(kind), NULL));
    return hasher;
}

void hasher_add(Hasher *hasher, Slice bytes)
{
    require(EVP_DigestUpdate(hasher->context, bytes.data, bytes.size));
}

static bool write_hashed(void *hasher, Slice bytes, G_GNUC_UNUSED GError **error)
{
    hasher_add(hasher, bytes);
    return true;
}

Sink hasher_sink(Hasher *hasher)
{
    return (Sink){write_hashed, hasher};
}

Digest hasher_digest(const Hasher *hasher)
{
    EVP_MD_CTX *copy = thread_context();
    Digest digest = {0};
    require(EVP_MD_CTX_copy_ex(copy, hasher->context) &&
            EVP_DigestFinal_ex(copy, digest.bytes, NULL));
    return digest;
}

void hasher_free(Hasher *hasher)
{
    EVP_MD_CTX_free(hasher->context);
    g_free(hasher);
}
