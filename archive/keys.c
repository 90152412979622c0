#include "archive/keys.h"

#include "base/encoding.h"
#include "base/fault.h"

#include <sodium.h>
#include <stdio.h>

#define MAGIC "muniment-key-1"
#define RECOVERY_TITLE "MUNIMENT-RECOVERY"

/* The second choice of RFC 9106, which suits a cost that is paid at every command. */
enum { ARGON_PASSES = 3, ARGON_MEMORY = 64 * 1024 * 1024 };

struct Keys {
    gatomicrefcount references;
    Verifier verifier;
    GBytes *lineage; /* NULL until it has its signer */
    uint8_t storage[KEY_SIZE], seed[KEY_SIZE];
    uint8_t signing[crypto_sign_SECRETKEYBYTES];
    uint8_t objects[KEY_SIZE], objects_id[KEY_SIZE], fingerprints[KEY_SIZE], seed_seal[KEY_SIZE];
    uint8_t tombstones[KEY_SIZE];
    uint8_t wrapping[KEY_SIZE]; /* a recovery key, or what a passphrase gives */
};

typedef struct {
    uint8_t nonce[crypto_aead_xchacha20poly1305_ietf_NPUBBYTES];
    uint8_t box[KEY_SIZE + crypto_aead_xchacha20poly1305_ietf_ABYTES];
} SealedKey;

static Keys *keys_new(void)
{
    Keys *keys = sodium_init() < 0 ? NULL : sodium_malloc(sizeof *keys);
    if (!keys)
        g_error("libsodium cannot start");
    sodium_memzero(keys, sizeof *keys);
    g_atomic_ref_count_init(&keys->references);
    return keys;
}

static void derive(uint8_t *out, const Keys *keys, const char *label)
{
    crypto_auth_hmacsha256(out, (const uint8_t *)label, strlen(label), keys->storage);
}

static void derive_all(Keys *keys)
{
    derive(keys->objects, keys, "muniment objects");
    derive(keys->objects_id, keys, "muniment key id");
    derive(keys->fingerprints, keys, "muniment fingerprints");
    derive(keys->tombstones, keys, "muniment tombstones");
    derive(keys->seed_seal, keys, "muniment signing key");
}

static void make_signer(Keys *keys, Verifier *signer)
{
    randombytes_buf(keys->seed, KEY_SIZE);
    crypto_sign_seed_keypair(signer->key, keys->signing, keys->seed);
}

Keys *keys_generate(void)
{
    Keys *keys = keys_new();
    randombytes_buf(keys->storage, KEY_SIZE);
    derive_all(keys);
    make_signer(keys, &keys->verifier);
    keys->lineage = g_bytes_new(NULL, 0);
    Digest name;
    randombytes_buf(&name, sizeof name);
    snprintf(keys->verifier.name, sizeof keys->verifier.name, "muniment/%.16s",
             digest_hex(&name).text);
    return keys;
}

Keys *keys_storage_alone(const Keys *keys)
{
    Keys *alone = keys_new();
    alone->verifier = keys->verifier;
    memcpy(alone->storage, keys->storage, KEY_SIZE);
    derive_all(alone);
    return alone;
}

Keys *keys_successor(const Keys *keys, uint64_t since)
{
    Keys *next = keys_storage_alone(keys);
    Verifier former = keys_signer(keys), successor = former;
    make_signer(next, &successor);
    g_autofree char *text = lineage_endorsed_text(&former, &successor, since);
    Signature endorsement = keys_sign(keys, text);
    next->lineage = lineage_extend(keys_lineage(keys), &former, &successor, since, &endorsement);
    return next;
}

static char *seal(const uint8_t *key, const uint8_t *under)
{
    SealedKey sealed;
    randombytes_buf(sealed.nonce, sizeof sealed.nonce);
    crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.box, NULL, key, KEY_SIZE, NULL, 0, NULL,
                                               sealed.nonce, under);
    return base64_text(slice_of(&sealed, sizeof sealed));
}

static bool unseal(uint8_t *key, const SealedKey *sealed, const uint8_t *under)
{
    return crypto_aead_xchacha20poly1305_ietf_decrypt(key, NULL, NULL, sealed->box,
                                                      sizeof sealed->box, NULL, 0, sealed->nonce,
                                                      under) == 0;
}

static bool stretch(Keys *keys, const char *passphrase, const uint8_t *salt, uint64_t passes,
                    uint64_t memory, GError **error)
{
    return crypto_pwhash(keys->wrapping, KEY_SIZE, passphrase, strlen(passphrase), salt, passes,
                         memory, crypto_pwhash_ALG_ARGON2ID13) == 0 ||
           fail_errno(error, "cannot derive a key from the passphrase");
}

static char *sealed_line(const uint8_t *key, const uint8_t *under)
{
    g_autofree char *sealed = seal(key, under);
    return g_strconcat(MAGIC " sealed ", sealed, NULL);
}

static bool sealed_line_parse(const char *line, SealedKey *sealed)
{
    return g_str_has_prefix(line, MAGIC " sealed ") &&
           base64_parse_exact(line + strlen(MAGIC " sealed "), sealed, sizeof *sealed);
}

Secret *keys_storage_line(const Keys *keys, const char *passphrase, GError **error)
{
    if (!passphrase) {
        g_autoptr(Secret) plain = base64_text(slice_of(keys->storage, KEY_SIZE));
        return g_strconcat(MAGIC " plain ", plain, NULL);
    }
    uint8_t salt[crypto_pwhash_SALTBYTES];
    randombytes_buf(salt, sizeof salt);
    g_autoptr(Keys) scratch = keys_new();
    if (!stretch(scratch, passphrase, salt, ARGON_PASSES, ARGON_MEMORY, error))
        return NULL;
    g_autofree char *salt_text = base64_text(slice_of(salt, sizeof salt));
    g_autofree char *sealed = seal(keys->storage, scratch->wrapping);
    return g_strdup_printf(MAGIC " argon2id %d %d %s %s", ARGON_PASSES, ARGON_MEMORY, salt_text,
                           sealed);
}

char *keys_signer_line(const Keys *keys)
{
    return sealed_line(keys->seed, keys->seed_seal);
}

char *keys_recovery_line(const Keys *keys, Secret **recovery_key)
{
    g_autoptr(Keys) scratch = keys_new();
    randombytes_buf(scratch->wrapping, KEY_SIZE);
    GString *text = g_string_append(g_string_sized_new(128), RECOVERY_TITLE);
    for (size_t i = 0; i < KEY_SIZE; i++)
        g_string_append_printf(text, "%s%02X", i % 4 ? "" : "-", scratch->wrapping[i]);
    *recovery_key = g_string_free(text, false);
    return sealed_line(keys->storage, scratch->wrapping);
}

static bool fail_malformed(GError **error)
{
    return fail(error, FAULT_DAMAGED, "the stored key is malformed");
}

static bool read_storage_line(Keys *keys, const char *line, PassphraseFunc *ask, GError **error)
{
    if (g_str_has_prefix(line, MAGIC " plain ")) {
        const char *encoded = line + strlen(MAGIC " plain ");
        return sodium_base642bin(keys->storage, KEY_SIZE, encoded, strlen(encoded), NULL, NULL,
                                 NULL, sodium_base64_VARIANT_ORIGINAL) == 0 ||
               fail_malformed(error);
    }
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    uint64_t passes = 0, memory = 0;
    uint8_t salt[crypto_pwhash_SALTBYTES];
    SealedKey sealed;
    if (!g_str_has_prefix(line, MAGIC " argon2id ") || g_strv_length(words) != 6 ||
        !decimal_parse(words[2], &passes) || !decimal_parse(words[3], &memory) ||
        !base64_parse_exact(words[4], salt, sizeof salt) ||
        !base64_parse_exact(words[5], &sealed, sizeof sealed))
        return fail_malformed(error);
    g_autoptr(Secret) passphrase = ask(error);
    return passphrase && stretch(keys, passphrase, salt, passes, memory, error) &&
           (unseal(keys->storage, &sealed, keys->wrapping) ||
            fail(error, FAULT_REFUSED,
                 "the passphrase is wrong; if it is forgotten, 'muniment key passphrase "
                 "--recovery-key FILE' sets another"));
}

static Keys *with_storage_key(Keys **keys, const Verifier *founder)
{
    (*keys)->verifier = *founder;
    sodium_memzero((*keys)->wrapping, KEY_SIZE);
    derive_all(*keys);
    return g_steal_pointer(keys);
}

Keys *keys_from_storage_line(const Verifier *founder, const char *line, PassphraseFunc *ask,
                             GError **error)
{
    g_autoptr(Keys) keys = keys_new();
    return read_storage_line(keys, line, ask, error) ? with_storage_key(&keys, founder) : NULL;
}

/* It may have been typed in from paper, with other spacing and case, below other lines. */
static bool read_recovery_key(Keys *keys, const char *text, GError **error)
{
    g_autoptr(Secret) upper = g_ascii_strup(text, -1);
    const char *title = g_strrstr(upper, "RECOVERY"), *at = title ? title + 8 : upper;
    size_t digits = 0;
    for (; *at && !g_ascii_isalpha(g_ascii_isxdigit(*at) ? 0 : *at); at++) {
        if (*at == '\n' && digits >= 2 * KEY_SIZE)
            break;
        if (g_ascii_isxdigit(*at) && digits++ < 2 * KEY_SIZE)
            keys->wrapping[(digits - 1) / 2] |=
                (uint8_t)(g_ascii_xdigit_value(*at) << (digits % 2 * 4));
    }
    return digits == 2 * KEY_SIZE ||
           fail(error, FAULT_REFUSED,
                "this is not a recovery key, which is " RECOVERY_TITLE " and 64 of 0-9 and A-F; "
                "%zu were found",
                digits);
}

Keys *keys_from_recovery_line(const Verifier *founder, const char *line, const char *recovery_key,
                              GError **error)
{
    g_autoptr(Keys) keys = keys_new();
    SealedKey sealed;
    bool opened = read_recovery_key(keys, recovery_key, error) &&
                  (sealed_line_parse(line, &sealed) || fail_malformed(error)) &&
                  (unseal(keys->storage, &sealed, keys->wrapping) ||
                   fail(error, FAULT_REFUSED,
                        "this recovery key does not open %s: it is mistyped, is another archive's, "
                        "or is older or newer than the one in force here",
                        founder->name));
    return opened ? with_storage_key(&keys, founder) : NULL;
}

bool keys_take_signer(Keys *keys, const char *line, Slice lineage)
{
    SealedKey sealed;
    if (!sealed_line_parse(line, &sealed) || !unseal(keys->seed, &sealed, keys->seed_seal))
        return false;
    Verifier found = keys->verifier, wanted = lineage_signer(lineage, &keys->verifier);
    Verifier founder = lineage_key(lineage, &keys->verifier, 0);
    crypto_sign_seed_keypair(found.key, keys->signing, keys->seed);
    if (!verifier_equal(&found, &wanted) || !verifier_equal(&founder, &keys->verifier))
        return false;
    g_clear_pointer(&keys->lineage, g_bytes_unref);
    keys->lineage = g_bytes_new(lineage.data, lineage.size);
    return true;
}

const Verifier *keys_verifier(const Keys *keys)
{
    return &keys->verifier;
}

Verifier keys_signer(const Keys *keys)
{
    return lineage_signer(keys_lineage(keys), &keys->verifier);
}

Slice keys_lineage(const Keys *keys)
{
    return slice_of_bytes(keys->lineage);
}

char *keys_sign_note(const Keys *keys, const char *text)
{
    Signature signature = keys_sign(keys, text);
    return note_format(&keys->verifier, keys_lineage(keys), text, &signature);
}

Signature keys_sign(const Keys *keys, const char *text)
{
    Signature signature;
    crypto_sign_detached(signature.bytes, NULL, (const uint8_t *)text, strlen(text), keys->signing);
    return signature;
}

const uint8_t *keys_object_key(const Keys *keys)
{
    return keys->objects;
}

const uint8_t *keys_object_key_id(const Keys *keys)
{
    return keys->objects_id;
}

Digest keys_tombstone(const Keys *keys, Slice bytes)
{
    Digest mark;
    crypto_auth_hmacsha256((uint8_t *)&mark, bytes.data, bytes.size, keys->tombstones);
    return mark;
}

uint64_t keys_fingerprint(const Keys *keys, Slice bytes)
{
    uint64_t hash = 0;
    crypto_shorthash((uint8_t *)&hash, bytes.data, bytes.size, keys->fingerprints);
    return hash;
}

Digest keys_receiving_seed(const Keys *keys)
{
    Digest seed;
    derive(seed.bytes, keys, "muniment pouches");
    return seed;
}

Keys *keys_ref(Keys *keys)
{
    g_atomic_ref_count_inc(&keys->references);
    return keys;
}

void keys_unref(Keys *keys)
{
    if (!g_atomic_ref_count_dec(&keys->references))
        return;
    g_clear_pointer(&keys->lineage, g_bytes_unref);
    sodium_free(keys);
}

void secret_free(Secret *secret)
{
    sodium_memzero(secret, strlen(secret));
    g_free(secret);
}
