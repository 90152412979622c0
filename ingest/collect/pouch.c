#include "ingest/collect/pouch.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/wire.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <zstd.h>

#define KEY_TITLE "muniment-receiving-key"
#define MAGIC "MUNPOUCH"

enum {
    VERSION = 1,
    FRAME_SIZE = 256 * 1024, /* of all but the last, before it is sealed */
    SEAL_SIZE = crypto_secretstream_xchacha20poly1305_ABYTES,
    LEVEL = 1,
    WINDOW_LOG_MOST = 23,
};

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint8_t version;
    uint8_t sealed_key[crypto_box_SEALBYTES + KEY_SIZE];
    uint8_t nonce[crypto_secretstream_xchacha20poly1305_HEADERBYTES];
} Header;

typedef crypto_secretstream_xchacha20poly1305_state Cipher;

static ReceivingKey derive_pair(const Keys *keys, uint8_t *secret)
{
    ReceivingKey key;
    Digest seed = keys_receiving_seed(keys);
    crypto_box_seed_keypair(key.bytes, secret, seed.bytes);
    sodium_memzero(&seed, sizeof seed);
    return key;
}

ReceivingKey receiving_key_of(const Keys *keys)
{
    uint8_t secret[crypto_box_SECRETKEYBYTES];
    ReceivingKey key = derive_pair(keys, secret);
    sodium_memzero(secret, sizeof secret);
    return key;
}

char *receiving_key_text(const ReceivingKey *key)
{
    Digest check = digest_of(slice_of(key, sizeof *key));
    g_autofree char *hex = hex_text(slice_of(key, sizeof *key));
    return g_strdup_printf(KEY_TITLE "-%s-%.8s", hex, digest_hex(&check).text);
}

bool receiving_key_parse(ReceivingKey *key, const char *text, GError **error)
{
    g_autofree char *bare = g_strstrip(g_ascii_strdown(text, -1));
    if (!g_str_has_prefix(bare, KEY_TITLE "-"))
        return fail(error, FAULT_REFUSED,
                    "this is no receiving key; give what 'muniment public-key --receiving' prints "
                    "at the archive that takes this one in");
    *key = (ReceivingKey){0};
    const char *hex = bare + sizeof KEY_TITLE;
    sodium_hex2bin(key->bytes, sizeof key->bytes, hex, strcspn(hex, "-"), NULL, NULL, NULL);
    g_autofree char *again = receiving_key_text(key);
    return g_str_equal(again, bare) ||
           fail(error, FAULT_REFUSED, "the receiving key is mistyped, or cut short");
}

struct PouchWriter {
    Sink out;
    Cipher cipher;
    Digest mark;
    ZSTD_CCtx *packer;
    ZSTD_outBuffer frame;
    uint8_t plain[FRAME_SIZE], sealed[FRAME_SIZE + SEAL_SIZE];
};

PouchWriter *pouch_writer_new(const ReceivingKey *receiver, Sink out, GError **error)
{
    g_autoptr(PouchWriter) pouch = g_new(PouchWriter, 1);
    pouch->out = out;
    pouch->packer = ZSTD_createCCtx();
    pouch->frame = (ZSTD_outBuffer){pouch->plain, FRAME_SIZE, 0};
    ZSTD_CCtx_setParameter(pouch->packer, ZSTD_c_compressionLevel, LEVEL);
    Header header = {.version = VERSION};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    uint8_t key[KEY_SIZE];
    crypto_secretstream_xchacha20poly1305_keygen(key);
    crypto_secretstream_xchacha20poly1305_init_push(&pouch->cipher, header.nonce, key);
    pouch->mark = digest_of(slice_of(key, sizeof key));
    bool sealed = crypto_box_seal(header.sealed_key, key, sizeof key, receiver->bytes) == 0;
    sodium_memzero(key, sizeof key);
    if (!sealed)
        fault_set(error, FAULT_REFUSED, "nothing can be sealed to that receiving key");
    return sealed && sink_write(out, slice_of(&header, sizeof header), error)
               ? g_steal_pointer(&pouch)
               : NULL;
}

Digest pouch_writer_mark(const PouchWriter *pouch)
{
    return pouch->mark;
}

static bool seal_frame(PouchWriter *pouch, bool last, GError **error)
{
    size_t size = pouch->frame.pos;
    pouch->frame.pos = 0;
    crypto_secretstream_xchacha20poly1305_push(
        &pouch->cipher, pouch->sealed, NULL, pouch->plain, size, NULL, 0,
        last ? crypto_secretstream_xchacha20poly1305_TAG_FINAL : 0);
    return interrupt_check(error) &&
           sink_write(pouch->out, slice_of(pouch->sealed, size + SEAL_SIZE), error);
}

static bool pack(PouchWriter *pouch, Slice bytes, ZSTD_EndDirective how, GError **error)
{
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    for (size_t left = 1; how == ZSTD_e_end ? left : in.pos < in.size;) {
        if (pouch->frame.pos == FRAME_SIZE && !seal_frame(pouch, false, error))
            return false;
        left = ZSTD_compressStream2(pouch->packer, &pouch->frame, &in, how);
        if (ZSTD_isError(left))
            return fail(error, FAULT_FAILED, "cannot compress: %s", ZSTD_getErrorName(left));
    }
    return true;
}

static bool write_packed(void *pouch, Slice bytes, GError **error)
{
    return pack(pouch, bytes, ZSTD_e_continue, error);
}

Sink pouch_sink(PouchWriter *pouch)
{
    return (Sink){write_packed, pouch};
}

bool pouch_put(PouchWriter *pouch, Slice bytes, GError **error)
{
    uint8_t length[VARINT_MOST];
    return write_packed(pouch, slice_of(length, varint_encode(length, bytes.size)), error) &&
           write_packed(pouch, bytes, error);
}

bool pouch_writer_finish(PouchWriter *pouch, GError **error)
{
    return pack(pouch, (Slice){0}, ZSTD_e_end, error) && seal_frame(pouch, true, error);
}

void pouch_writer_free(PouchWriter *pouch)
{
    ZSTD_freeCCtx(pouch->packer);
    sodium_memzero(&pouch->cipher, sizeof pouch->cipher);
    g_free(pouch);
}

struct PouchReader {
    const Spool *spool; /* or else: */
    Fd file;
    uint64_t size, offset;
    Cipher cipher;
    Digest mark;
    ZSTD_DCtx *unpacker;
    ZSTD_inBuffer frame;
    Slice unread;
    uint8_t sealed[FRAME_SIZE + SEAL_SIZE], packed[FRAME_SIZE], plain[FRAME_SIZE];
};

static bool fail_short(GError **error)
{
    return fail(error, FAULT_DAMAGED, "it is cut short");
}

static bool fetch(PouchReader *pouch, void *into, size_t size, GError **error)
{
    uint64_t offset = pouch->offset;
    if (size > pouch->size - offset)
        return fail_short(error);
    pouch->offset += size;
    return pouch->spool ? spool_read_at(pouch->spool, into, size, offset, error)
                        : file_read_at(pouch->file, into, size, offset, "the pouch", error);
}

static bool unseal_key(PouchReader *pouch, const Keys *keys, GError **error)
{
    Header header;
    if (!fetch(pouch, &header, sizeof header, error))
        return false;
    if (memcmp(header.magic, MAGIC, sizeof header.magic) != 0)
        return fail(error, FAULT_DAMAGED, "it is not a pouch");
    if (header.version != VERSION)
        return fail(error, FAULT_DAMAGED, "it has a newer format; install a newer Muniment");
    uint8_t secret[crypto_box_SECRETKEYBYTES], key[KEY_SIZE] = {0};
    ReceivingKey own = derive_pair(keys, secret);
    bool opened =
        crypto_box_seal_open(key, header.sealed_key, sizeof header.sealed_key, own.bytes, secret) ==
            0 &&
        crypto_secretstream_xchacha20poly1305_init_pull(&pouch->cipher, header.nonce, key) == 0;
    pouch->mark = digest_of(slice_of(key, sizeof key));
    sodium_memzero(secret, sizeof secret);
    sodium_memzero(key, sizeof key);
    return opened || fail(error, FAULT_DAMAGED,
                          "it is sealed to another archive, or damaged; 'muniment public-key "
                          "--receiving' prints the key to seal to");
}

static PouchReader *open_reader(const Keys *keys, const Spool *spool, int file, uint64_t size,
                                GError **error)
{
    g_autoptr(PouchReader) pouch = g_new0(PouchReader, 1);
    pouch->spool = spool;
    pouch->file = file;
    pouch->size = size;
    pouch->unpacker = ZSTD_createDCtx();
    ZSTD_DCtx_setParameter(pouch->unpacker, ZSTD_d_windowLogMax, WINDOW_LOG_MOST);
    return unseal_key(pouch, keys, error) ? g_steal_pointer(&pouch) : NULL;
}

PouchReader *pouch_open_spool(const Keys *keys, const Spool *spool, GError **error)
{
    return open_reader(keys, spool, -1, spool_size(spool), error);
}

/* A pipe of that name must not make it wait. */
PouchReader *pouch_open_file(const Keys *keys, const char *path, GError **error)
{
    g_auto(Fd) file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0) {
        fault_set_errno(error, "it cannot be read");
        return NULL;
    }
    return open_reader(keys, NULL, g_steal_fd(&file), (uint64_t)status.st_size, error);
}

Digest pouch_reader_mark(const PouchReader *pouch)
{
    return pouch->mark;
}

static bool unseal_frame(PouchReader *pouch, GError **error)
{
    size_t size = MIN(pouch->size - pouch->offset, sizeof pouch->sealed);
    if (size < SEAL_SIZE)
        return fail_short(error);
    if (!interrupt_check(error) || !fetch(pouch, pouch->sealed, size, error))
        return false;
    if (crypto_secretstream_xchacha20poly1305_pull(&pouch->cipher, pouch->packed, NULL, NULL,
                                                   pouch->sealed, size, NULL, 0) != 0)
        return fail(error, FAULT_DAMAGED, "it was changed or cut short after it was sealed");
    pouch->frame = (ZSTD_inBuffer){pouch->packed, size - SEAL_SIZE, 0};
    return true;
}

static bool refill(PouchReader *pouch, GError **error)
{
    while (!pouch->unread.size) {
        ZSTD_outBuffer out = {pouch->plain, FRAME_SIZE, 0};
        if (ZSTD_isError(ZSTD_decompressStream(pouch->unpacker, &out, &pouch->frame)))
            return fail(error, FAULT_DAMAGED, "it cannot be decompressed");
        pouch->unread = slice_of(pouch->plain, out.pos);
        if (!out.pos && pouch->frame.pos == pouch->frame.size && !unseal_frame(pouch, error))
            return false;
    }
    return true;
}

bool pouch_read(PouchReader *pouch, uint64_t size, const Sink *out, GError **error)
{
    while (size) {
        if (!refill(pouch, error))
            return false;
        Slice bytes = slice_first(pouch->unread, size);
        pouch->unread = slice_from(pouch->unread, bytes.size);
        size -= bytes.size;
        if (out && !sink_write(*out, bytes, error))
            return false;
    }
    return true;
}

bool pouch_take(PouchReader *pouch, unsigned megabytes, GString *bytes, GError **error)
{
    Sink sink = buffer_sink(g_string_truncate(bytes, 0));
    uint64_t size = 0;
    for (Slice length = {0}; !varint_take(&length, &size); length = slice_of_buffer(bytes)) {
        if (bytes->len == VARINT_MOST)
            return fail(error, FAULT_DAMAGED, "it is malformed");
        if (!pouch_read(pouch, 1, &sink, error))
            return false;
    }
    g_string_truncate(bytes, 0);
    return size <= megabytes * UINT64_C(1000000)
               ? pouch_read(pouch, size, &sink, error)
               : fail(error, FAULT_DAMAGED, "it has a message of over %u MB", megabytes);
}

void pouch_reader_free(PouchReader *pouch)
{
    G_GNUC_UNUSED g_auto(Fd) file = pouch->file;
    ZSTD_freeDCtx(pouch->unpacker);
    sodium_memzero(&pouch->cipher, sizeof pouch->cipher);
    g_free(pouch);
}
