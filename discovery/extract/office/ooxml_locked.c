/* An Office package that is encrypted, and wrapped in a compound file (MS-OFFCRYPTO 2.3.4). */
#include "base/fault.h"
#include "discovery/extract/bytes.h"
#include "discovery/extract/compound.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/office/cipher.h"
#include "discovery/extract/office/markup.h"
#include "discovery/extract/ole/summary.h"

enum { SIZE_FIELD = 8, SEGMENT = 4096, STANDARD_ROUNDS = 50000, ROUNDS_MOST = 10 * 1000 * 1000 };
enum { KEY_MOST = 32, FILLER = 0x36 };

static const char PACKAGE[] = "EncryptedPackage";

/* Excel opens a workbook with this one without asking. */
static const char STOCK_PASSWORD[] = "VelvetSweatshop";

typedef struct {
    const EVP_MD *hash; /* NULL if it, or the cipher, is not known */
    size_t key_size;
    GBytes *salt;
} Scheme;

typedef struct {
    bool is_agile;
    Scheme data, password; /* only the agile form has the first */
    uint32_t rounds;
    GBytes *verifier, *verifier_hash, *key;
} Lock;

static void lock_clear(Lock *lock)
{
    g_bytes_unref(lock->data.salt);
    g_bytes_unref(lock->password.salt);
    g_bytes_unref(lock->verifier);
    g_bytes_unref(lock->verifier_hash);
    g_bytes_unref(lock->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lock, lock_clear)

static Scheme scheme_of(const XmlTag *tag)
{
    static const struct {
        const char *name;
        const EVP_MD *(*hash)(void);
    } hashes[] = {{"SHA512", EVP_sha512}, {"SHA384", EVP_sha384}, {"SHA256", EVP_sha256},
                  {"SHA1", EVP_sha1},     {"SHA-1", EVP_sha1},    {"MD5", EVP_md5}};
    Scheme scheme = {.key_size = tag_number(tag, "keyBits") / CHAR_BIT,
                     .salt = cipher_parse_base64(xml_attribute(tag, "saltValue"))};
    for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++)
        if (tag_is(tag, "hashAlgorithm", hashes[i].name) && tag_is(tag, "cipherAlgorithm", "AES") &&
            tag_is(tag, "cipherChaining", "ChainingModeCBC") && scheme.key_size <= KEY_MOST)
            scheme.hash = hashes[i].hash();
    return scheme;
}

static void on_start(void *context, const XmlTag *tag)
{
    Lock *lock = context;
    if (g_str_equal(tag->name, "keyData") && !lock->data.salt) {
        lock->data = scheme_of(tag);
    } else if (g_str_has_suffix(tag->space, "/password") && !lock->password.salt) {
        lock->password = scheme_of(tag);
        lock->rounds = (uint32_t)MIN(tag_number(tag, "spinCount"), ROUNDS_MOST);
        lock->verifier = cipher_parse_base64(xml_attribute(tag, "encryptedVerifierHashInput"));
        lock->verifier_hash = cipher_parse_base64(xml_attribute(tag, "encryptedVerifierHashValue"));
        lock->key = cipher_parse_base64(xml_attribute(tag, "encryptedKeyValue"));
    }
}

static GBytes *copy_within(Slice bytes, size_t offset, size_t size)
{
    Slice piece = bytes_at(bytes, offset, size);
    return g_bytes_new(piece.data, piece.size);
}

/* False if it is not of a kind that a password opens here. */
static bool lock_parse(Lock *lock, Slice info, Output *output)
{
    enum { FLAG_AES = 0x20 };
    uint64_t minor = number_at(info, 2, 2);
    lock->is_agile = minor == 4;
    if (lock->is_agile) {
        Slice xml = bytes_at(info, 8, SIZE_MAX);
        xml_read(source_of_slice(&xml), &(XmlHandlers){.start = on_start}, lock, output, NULL);
        return lock->data.hash && lock->password.hash;
    }
    Slice header = bytes_at(info, 12, number_at(info, 8, 4));
    Slice verifier = bytes_at(info, 12 + header.size, SIZE_MAX);
    lock->password = (Scheme){EVP_sha1(), number_at(header, 16, 4) / CHAR_BIT,
                              copy_within(verifier, 4, CIPHER_BLOCK)};
    lock->rounds = STANDARD_ROUNDS;
    lock->verifier = copy_within(verifier, 20, CIPHER_BLOCK);
    lock->verifier_hash = copy_within(verifier, 40, 2 * CIPHER_BLOCK);
    return minor == 2 && number_at(info, 4, 4) & FLAG_AES && lock->password.key_size <= KEY_MOST;
}

/* Cut or filled to that size. */
static Hash fit(Slice bytes, size_t size)
{
    Hash fitted = {.size = (unsigned)size};
    memset(fitted.bytes, FILLER, sizeof fitted.bytes);
    if (bytes.size)
        memcpy(fitted.bytes, bytes.data, MIN(bytes.size, size));
    return fitted;
}

/* Empty if the key is no key. */
static Hash decrypt_field(GBytes *field, const Hash *key, const uint8_t *vector)
{
    Hash plain = fit(slice_of_bytes(field), MIN(g_bytes_get_size(field), sizeof plain.bytes));
    return cipher_decrypt(hash_slice(key), vector, plain.bytes, plain.size) ? plain : (Hash){0};
}

static bool verifies(const Lock *lock, const Hash *verifier, const Hash *expected)
{
    Slice salt = slice_of_bytes(lock->password.salt);
    Hash found =
        cipher_hash(lock->password.hash, slice_first(hash_slice(verifier), salt.size), (Slice){0});
    return slice_equal(hash_slice(&found), slice_first(hash_slice(expected), found.size));
}

static bool find_standard_key(const Lock *lock, const Hash *stretched, Hash *key)
{
    static const uint8_t pads[] = {0x36, 0x5c};
    Hash last = cipher_hash(EVP_sha1(), hash_slice(stretched), slice_of("\0\0\0", 4));
    for (size_t half = 0; half < sizeof pads; half++) {
        uint8_t block[64];
        for (size_t i = 0; i < sizeof block; i++)
            block[i] = pads[half] ^ (i < last.size ? last.bytes[i] : 0);
        Hash hash = cipher_hash(EVP_sha1(), slice_of(block, sizeof block), (Slice){0});
        memcpy(key->bytes + half * hash.size, hash.bytes, hash.size);
    }
    key->size = (unsigned)lock->password.key_size;
    Hash verifier = decrypt_field(lock->verifier, key, NULL);
    Hash expected = decrypt_field(lock->verifier_hash, key, NULL);
    return verifies(lock, &verifier, &expected);
}

static Hash decrypt_agile_field(const Lock *lock, const Hash *stretched, const char *purpose,
                                GBytes *field)
{
    Hash hash = cipher_hash(lock->password.hash, hash_slice(stretched), slice_of(purpose, 8));
    Hash key = fit(hash_slice(&hash), lock->password.key_size);
    Hash vector = fit(slice_of_bytes(lock->password.salt), CIPHER_BLOCK);
    return decrypt_field(field, &key, vector.bytes);
}

static bool find_agile_key(const Lock *lock, const Hash *stretched, Hash *key)
{
    Hash verifier =
        decrypt_agile_field(lock, stretched, "\xfe\xa7\xd2\x76\x3b\x4b\x9e\x79", lock->verifier);
    Hash expected = decrypt_agile_field(lock, stretched, "\xd7\xaa\x0f\x6d\x30\x61\x34\x4e",
                                        lock->verifier_hash);
    *key = decrypt_agile_field(lock, stretched, "\x14\x6e\x0b\xe7\xab\xac\xd0\xd6", lock->key);
    key->size = (unsigned)lock->data.key_size;
    return verifies(lock, &verifier, &expected);
}

static bool find_key(const Lock *lock, const char *password, Hash *key)
{
    Hash stretched = cipher_stretch(lock->password.hash, slice_of_bytes(lock->password.salt),
                                    password, lock->rounds);
    return (lock->is_agile ? find_agile_key : find_standard_key)(lock, &stretched, key);
}

static bool decrypt_package(const Lock *lock, const Hash *key, uint8_t *bytes, size_t size)
{
    if (!lock->is_agile)
        return cipher_decrypt(hash_slice(key), NULL, bytes, size);
    for (size_t at = 0; at < size; at += SEGMENT) {
        uint32_t index = GUINT32_TO_LE((uint32_t)(at / SEGMENT));
        Hash vector = cipher_hash(lock->data.hash, slice_of_bytes(lock->data.salt),
                                  slice_of(&index, sizeof index));
        if (!cipher_decrypt(hash_slice(key), vector.bytes, bytes + at, MIN(size - at, SEGMENT)))
            return false;
    }
    return true;
}

/* As much as can be read; a package that is cut short says so itself. */
static GString *load(GsfInfile *root, const char *name)
{
    g_autoptr(GsfInput) stream = compound_child(root, name);
    GString *bytes = g_string_new(NULL);
    if (stream)
        source_stream(source_of_gsf(stream), buffer_sink(bytes), NULL);
    return bytes;
}

static bool extract_locked(const Input *input, Output *output, GError **error)
{
    g_autoptr(GsfInfile) root = compound_open_whole(input, output, error);
    if (!root)
        return false;
    g_autoptr(GString) info = load(root, "EncryptionInfo");
    g_auto(Lock) lock = {0};
    if (!lock_parse(&lock, slice_of_buffer(info), output)) {
        summary_put(root, output);
        output_reason(output, REASON_ENCRYPTED, "%s",
                      info->len ? "its kind of encryption cannot be opened"
                                : "it is protected by rights management");
        return true;
    }
    Hash key = {0};
    bool found = find_key(&lock, STOCK_PASSWORD, &key);
    for (const char *const *each = input->passwords; *each && !found; each++)
        found = find_key(&lock, *each, &key);
    if (!found) {
        summary_put(root, output);
        output_reason(output, REASON_ENCRYPTED, "it needs a password");
        return true;
    }
    g_autoptr(GString) package = load(root, PACKAGE);
    if (package->len <= SIZE_FIELD ||
        !decrypt_package(&lock, &key, (uint8_t *)package->str + SIZE_FIELD,
                         package->len - SIZE_FIELD))
        return fail(error, FAULT_DAMAGED, "its encrypted content is missing or malformed");
    Slice bytes = slice_of_buffer(package);
    extract_unwrapped(input, bytes_at(bytes, SIZE_FIELD, number_at(bytes, 0, SIZE_FIELD)), output);
    return true;
}

static Match match_locked(const Input *input)
{
    return compound_holds(input, PACKAGE) ? MATCH_EXACT : MATCH_NONE;
}

const Extractor extractor_ooxml_locked = {
    .name = "ooxml-locked",
    .version = 2,
    .type = "application/x-ooxml-encrypted",
    .match = match_locked,
    .extract = extract_locked,
};
