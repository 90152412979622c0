#include "discovery/extract/ole/cipher.h"

#include "discovery/extract/ole/object.h"
#include "discovery/extract/ole/summary.h"

/* The newer interface to RC4 needs a provider that cannot be loaded in the sandbox. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/rc4.h>

enum { SALT = 16, VERIFIER = 16, SHORT_KEY = 5, FULL_KEY = 16, HASH_MOST = 20, XOR_MASK = 16 };

typedef struct {
    Slice salt;
    Slice verifier;
    Slice verifier_hash;
} Lock;

static size_t hash_of(GChecksumType type, Slice first, Slice second, int times, uint8_t *hash)
{
    g_autoptr(GChecksum) sum = g_checksum_new(type);
    for (int i = 0; i < times; i++) {
        g_checksum_update(sum, first.data, (gssize)first.size);
        g_checksum_update(sum, second.data, (gssize)second.size);
    }
    size_t size = HASH_MOST;
    g_checksum_get_digest(sum, hash, &size);
    return size;
}

void cipher_decrypt_block(const Cipher *cipher, uint32_t block, Slice bytes)
{
    uint8_t key[HASH_MOST];
    block = GUINT32_TO_LE(block);
    hash_of(cipher->hash, slice_of(cipher->secret, cipher->secret_size), slice_of(&block, 4), 1,
            key);
    memset(key + cipher->key_size, 0, sizeof key - cipher->key_size);
    RC4_KEY state;
    RC4_set_key(&state, cipher->key_size == SHORT_KEY ? FULL_KEY : (int)cipher->key_size, key);
    RC4(&state, bytes.size, bytes.data, (uint8_t *)bytes.data);
}

void cipher_decrypt_blocks(const Cipher *cipher, size_t block_size, Slice bytes)
{
    for (uint32_t block = 0; block * block_size < bytes.size; block++)
        cipher_decrypt_block(cipher, block, bytes_at(bytes, block * block_size, block_size));
}

static bool fits(Cipher *cipher, const Lock *lock, const char *password)
{
    size_t size = 0;
    g_autofree char *wide = g_convert(password, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    if (!wide)
        return false;
    uint8_t hash[HASH_MOST], proof[VERIFIER + HASH_MOST];
    if (cipher->hash == G_CHECKSUM_MD5) {
        hash_of(cipher->hash, slice_of(wide, size), (Slice){0}, 1, hash);
        hash_of(cipher->hash, slice_of(hash, SHORT_KEY), lock->salt, 16, cipher->secret);
    } else {
        hash_of(cipher->hash, lock->salt, slice_of(wide, size), 1, cipher->secret);
    }
    memcpy(proof, lock->verifier.data, VERIFIER);
    memcpy(proof + VERIFIER, lock->verifier_hash.data, lock->verifier_hash.size);
    cipher_decrypt_block(cipher, 0, slice_of(proof, VERIFIER + lock->verifier_hash.size));
    size = hash_of(cipher->hash, slice_of(proof, VERIFIER), (Slice){0}, 1, hash);
    return memcmp(hash, proof + VERIFIER, size) == 0;
}

static bool stay_locked(Reader *reader)
{
    output_reason(reader->output, REASON_ENCRYPTED, "it needs a password");
    return false;
}

bool cipher_unlock(Cipher *cipher, Reader *reader, Slice header, const char *usual)
{
    bool crypto_api = u16_at(header, 2) == 2;
    *cipher = (Cipher){.hash = G_CHECKSUM_MD5, .secret_size = SHORT_KEY, .key_size = FULL_KEY};
    Cursor cursor = cursor_at(header, crypto_api ? 8 : 4);
    if (crypto_api) {
        uint32_t bits = u32_at(cursor_counted(&cursor, 4, 1), 16);
        *cipher = (Cipher){G_CHECKSUM_SHA1, {0}, HASH_MOST, CLAMP(bits / 8, SHORT_KEY, FULL_KEY)};
        cursor_bytes(&cursor, 4);
    }
    Lock lock = {.salt = cursor_bytes(&cursor, SALT)};
    lock.verifier = cursor_bytes(&cursor, VERIFIER);
    cursor_bytes(&cursor, crypto_api ? 4 : 0);
    lock.verifier_hash = cursor_bytes(&cursor, (size_t)g_checksum_type_get_length(cipher->hash));
    if (cursor.overrun)
        return stay_locked(reader);
    bool open = usual && fits(cipher, &lock, usual);
    for (const char *const *each = reader->input->passwords; !open && *each; each++)
        open = fits(cipher, &lock, *each);
    return open || stay_locked(reader);
}

static uint16_t crc_step(uint16_t value)
{
    return (uint16_t)(value << 1 ^ (value & 0x8000 ? 0x1021 : 0));
}

static bool fits_xor(Cipher *cipher, uint32_t key, uint32_t verifier, const char *password)
{
    static const uint8_t padding[] = {0xbb, 0xff, 0xff, 0xba, 0xff, 0xff, 0xb9, 0x80,
                                      0x00, 0xbe, 0x0f, 0x00, 0xbf, 0x0f, 0x00};
    g_autofree char *narrow = g_convert(password, -1, "CP1252", "UTF-8", NULL, NULL, NULL);
    size_t size = narrow ? MIN(strlen(narrow), XOR_MASK - 1) : 0;
    uint16_t hash = 0, sum = 0, weight = 0x8000, start = 0xffff;
    for (size_t i = size; i--;) {
        uint8_t c = (uint8_t)narrow[i];
        hash ^= c;
        hash = (hash << 1 | hash >> 14) & 0x7fff;
        for (unsigned bit = 0; bit < 8; bit++) {
            weight = crc_step(weight);
            start = crc_step(start);
            sum ^= bit < 7 && c >> bit & 1 ? weight : 0;
        }
    }
    if (!size || (hash ^ size ^ 0xce4b) != verifier || (uint16_t)(sum ^ start) != key)
        return false;
    for (size_t i = 0; i < XOR_MASK; i++)
        cipher->secret[i] =
            (uint8_t)((i < size ? (uint8_t)narrow[i] : padding[i - size]) ^ key >> i % 2 * 8);
    return true;
}

bool cipher_unlock_xor(Cipher *cipher, Reader *reader, uint32_t key, uint32_t verifier,
                       const char *usual)
{
    *cipher = (Cipher){0};
    bool open = usual && fits_xor(cipher, key, verifier, usual);
    for (const char *const *each = reader->input->passwords; !open && *each; each++)
        open = fits_xor(cipher, key, verifier, *each);
    return open || stay_locked(reader);
}

void cipher_read_bundle(const Cipher *cipher, Reader *reader, const char *name)
{
    Slice bundle = reader_load(reader, reader->root, name), summaries[2] = {0};
    if (cipher->hash != G_CHECKSUM_SHA1 || !bundle.size)
        return;
    cipher_decrypt_block(cipher, 0, slice_first(bundle, 8));
    Cursor list = {.rest = bytes_at(bundle, u32_at(bundle, 0), u32_at(bundle, 4))};
    cipher_decrypt_block(cipher, 0, list.rest);
    for (uint32_t left = cursor_number(&list, 4), found = 0; left && !list.overrun; left--) {
        Slice entry = cursor_bytes(&list, 16);
        bool is_summary = u16_at(cursor_bytes(&list, 2 * u8_at(entry, 10) + 2), 0) == 5;
        Slice content = bytes_at(bundle, u32_at(entry, 0), u32_at(entry, 4));
        if (!reader_spend(reader, content.size))
            break;
        cipher_decrypt_block(cipher, u16_at(entry, 8), content);
        g_autofree char *place = g_strdup_printf("encrypted-%u", left);
        if (is_summary && found < G_N_ELEMENTS(summaries))
            summaries[found++] = content;
        else
            object_put_bytes(reader, content, place);
    }
    if (list.overrun)
        reader_damaged(reader, "its encrypted summary");
    reader_end_line(reader);
    summary_put_streams(summaries, reader->output);
}
