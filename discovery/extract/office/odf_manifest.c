/* Blowfish is otherwise only in OpenSSL's legacy provider, which the sandbox cannot load. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "discovery/extract/office/odf_manifest.h"

#include "discovery/extract/office/cipher.h"
#include "discovery/extract/office/markup.h"

#include <openssl/blowfish.h>

enum { CHECKED_SIZE = 1024, KEY_MOST = 32, KEY_USUAL = 16, ROUNDS_MOST = 10 * 1000 * 1000 };

typedef struct {
    Part *part;
    bool is_locked, is_blowfish, is_aes, is_pbkdf2;
    const EVP_MD *password_hash, *check_hash;
    GBytes *check, *vector, *salt;
    uint64_t rounds, key_size;
} Lock;

typedef struct {
    Package *package;
    Output *output;
    const char *const *passwords; /* those still worth trying */
    bool is_open;                 /* the first of them has fitted */
    Lock lock;
} Reader;

static const EVP_MD *hash_named(const XmlTag *tag, const char *attribute)
{
    Slice name = xml_attribute(tag, attribute);
    return slice_holds(name, "sha256") || slice_holds(name, "SHA256") ? EVP_sha256() : EVP_sha1();
}

static void keep_base64(GBytes **kept, const XmlTag *tag, const char *attribute)
{
    g_bytes_unref(*kept);
    *kept = cipher_parse_base64(xml_attribute(tag, attribute));
}

static void start_entry(Reader *reader, const XmlTag *tag)
{
    g_autofree char *path = slice_dup_text(xml_attribute(tag, "full-path"));
    Slice type = xml_attribute(tag, "media-type");
    reader->lock.part = package_find(reader->package, path);
    if (strlen(path) > 1 && slice_holds(type, "opendocument.") && !slice_holds(type, ".chart") &&
        !slice_holds(type, ".formula") && !g_str_equal(path, "encrypted-package"))
        output_hidden(reader->output, HIDDEN_FILES);
}

static void on_start(void *context, const XmlTag *tag)
{
    Reader *reader = context;
    Lock *lock = &reader->lock;
    if (g_str_equal(tag->name, "file-entry")) {
        start_entry(reader, tag);
    } else if (g_str_equal(tag->name, "encryption-data")) {
        lock->is_locked = true;
        lock->check_hash = hash_named(tag, "checksum-type");
        lock->password_hash = EVP_sha1();
        keep_base64(&lock->check, tag, "checksum");
    } else if (g_str_equal(tag->name, "algorithm")) {
        lock->is_blowfish = slice_holds(xml_attribute(tag, "algorithm-name"), "lowfish");
        lock->is_aes = slice_holds(xml_attribute(tag, "algorithm-name"), "-cbc");
        keep_base64(&lock->vector, tag, "initialisation-vector");
    } else if (g_str_equal(tag->name, "start-key-generation")) {
        lock->password_hash = hash_named(tag, "start-key-generation-name");
    } else if (g_str_equal(tag->name, "key-derivation")) {
        Slice name = xml_attribute(tag, "key-derivation-name");
        lock->is_pbkdf2 = slice_holds(name, "PBKDF2") || slice_holds(name, "pbkdf2");
        lock->rounds = tag_number(tag, "iteration-count");
        lock->key_size = tag_number(tag, "key-size") ? tag_number(tag, "key-size") : KEY_USUAL;
        keep_base64(&lock->salt, tag, "salt");
    }
}

static bool is_known(const Lock *lock)
{
    size_t block = lock->is_blowfish ? BF_BLOCK : CIPHER_BLOCK;
    return (lock->is_blowfish || lock->is_aes) && lock->is_pbkdf2 && lock->key_size <= KEY_MOST &&
           lock->rounds <= ROUNDS_MOST && g_bytes_get_size(lock->vector) == block;
}

static bool decrypt(const Lock *lock, Slice key, GString *bytes)
{
    uint8_t *data = (uint8_t *)bytes->str;
    if (lock->is_aes) {
        if (!bytes->len ||
            !cipher_decrypt(key, slice_of_bytes(lock->vector).data, data, bytes->len))
            return false;
        g_string_truncate(bytes, bytes->len - MIN(data[bytes->len - 1], bytes->len));
        return true;
    }
    BF_KEY schedule;
    uint8_t vector[BF_BLOCK];
    int used = 0;
    memcpy(vector, slice_of_bytes(lock->vector).data, sizeof vector);
    BF_set_key(&schedule, (int)key.size, key.data);
    BF_cfb64_encrypt(data, data, (long)bytes->len, &schedule, vector, &used, BF_DECRYPT);
    return true;
}

/* The part's deflated bytes, or NULL if the password does not fit. */
static GString *unlock(const Lock *lock, const char *password, bool is_proven)
{
    Hash start = cipher_hash(lock->password_hash, slice_of_text(password), (Slice){0});
    Slice salt = slice_of_bytes(lock->salt);
    uint8_t key[KEY_MOST];
    g_autoptr(GString) bytes = part_head(lock->part, SIZE_MAX);
    if (!PKCS5_PBKDF2_HMAC_SHA1((const char *)start.bytes, (int)start.size, salt.data,
                                (int)salt.size, (int)lock->rounds, (int)lock->key_size, key) ||
        !decrypt(lock, slice_of(key, lock->key_size), bytes))
        return NULL;
    Hash check = cipher_hash(lock->check_hash, slice_first(slice_of_buffer(bytes), CHECKED_SIZE),
                             (Slice){0});
    /* OpenOffice's SHA-1 was wrong for some short parts, so one part's proof is enough. */
    bool fits = is_proven || slice_equal(hash_slice(&check), slice_of_bytes(lock->check));
    return fits ? g_steal_pointer(&bytes) : NULL;
}

static void open_part(Reader *reader)
{
    const Lock *lock = &reader->lock;
    lock->part->taken = true;
    if (!is_known(lock)) {
        output_reason(reader->output, REASON_ENCRYPTED, "its kind of encryption cannot be opened");
        return;
    }
    /* One password locks all the parts, so none that has failed is tried again. */
    for (const char *const *each = reader->passwords; *each; each++) {
        GString *deflated = unlock(lock, *each, reader->is_open);
        if (deflated) {
            part_replace(lock->part, g_string_free_to_bytes(deflated), true);
            lock->part->taken = false;
            reader->passwords = each;
            reader->is_open = true;
            return;
        }
        if (reader->is_open)
            break;
        reader->passwords = each + 1;
    }
    output_reason(reader->output, REASON_ENCRYPTED, "it needs a password");
}

static int classify(const char *name, G_GNUC_UNUSED const char *space)
{
    return g_str_equal(name, "file-entry");
}

static void lock_clear(Lock *lock)
{
    g_bytes_unref(lock->check);
    g_bytes_unref(lock->vector);
    g_bytes_unref(lock->salt);
    *lock = (Lock){0};
}

static void on_end(void *context, int is_entry)
{
    Reader *reader = context;
    if (!is_entry)
        return;
    if (reader->lock.part && reader->lock.is_locked && !reader->lock.part->taken)
        open_part(reader);
    lock_clear(&reader->lock);
}

void odf_read_manifest(Package *package, const Input *input, Output *output)
{
    static const XmlHandlers handlers = {.classify = classify, .start = on_start, .end = on_end};
    Reader reader = {.package = package, .output = output, .passwords = input->passwords};
    Part *manifest = package_find(package, ODF_MANIFEST);
    if (!manifest)
        return;
    manifest->taken = true;
    g_autoptr(GError) error = NULL;
    if (!xml_read(part_source(manifest), &handlers, &reader, output, &error))
        part_report(manifest, error);
    lock_clear(&reader.lock);
}
