#include "discovery/extract/mail/mail_hash.h"

#include "base/digest.h"
#include "base/text_tree.h"
#include "base/wire.h"
#include "discovery/extract/mail/mail_headers.h"
#include "discovery/extract/mail/plain_addresses.h"
#include "discovery/worker/protocol.h"

#include <inttypes.h>

/* Past these, an attached message counts by its bytes. */
enum { NESTED_DEPTH_MOST = 4, NESTED_SIZE_MOST = 32 * 1000 * 1000 };

enum { FIELD_BODY = 1, FIELD_FILE, FIELD_TIME, FIELD_SUBJECT, FIELD_PEOPLE };

struct MailHash {
    const Input *input;
    Output *output;
    MailWalk *walk;
    unsigned depth;
    GString *fields; /* what is hashed, but for the files */
    GArray *files;   /* of Digest */
    GTree *bodies;   /* the digests of those in `fields` */
    GString *spans;
    char *id;
    bool dated;

    struct {
        bool lines;   /* it was sent as lines, whose ends depend on where it was kept */
        bool message; /* it is an attached message */
        uint64_t start;
        Hasher *text; /* NULL before its first visible character */
        bool gap;
    } part;
    struct {
        Hasher *hasher; /* NULL outside one */
        GString *whole; /* of a message */
        bool after_return;
    } file;
    OutputTap tap;
};

/* It has no branch for a space, which would be mispredicted at each word. */
static void put_spaced(GString *out, Slice text, bool *gap)
{
    size_t size = out->len;
    char *words = g_string_set_size(out, size + text.size + 2)->str;
    bool waiting = *gap;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.data[i];
        if (c == 0xc2 && i + 1 < text.size && text.data[i + 1] == 0xa0) {
            c = ' ';
            i++;
        }
        bool space = g_ascii_isspace(c);
        words[size] = ' ';
        size += waiting & !space;
        words[size] = (char)c;
        size += !space;
        waiting = space;
    }
    *gap = waiting;
    g_string_truncate(out, size);
}

/* With one space before each word, and none after the last. */
static GString *spaced(const char *text)
{
    GString *out = g_string_new(NULL);
    put_spaced(out, slice_of_text(text), &(bool){true});
    return out;
}

static void take_text(void *context, Slice text)
{
    MailHash *hash = context;
    g_autoptr(GString) words = g_string_sized_new(text.size + 2);
    put_spaced(words, text, &hash->part.gap);
    if (words->len && !hash->part.text)
        hash->part.text = hasher_new(HASH_SHA256);
    if (words->len)
        hasher_add(hash->part.text, slice_of_buffer(words));
}

static int compare_digests(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return memcmp(a, b, DIGEST_SIZE);
}

static bool finish(MailHash *hash, Digest *digest)
{
    if (!hash->dated || output_has_reason(hash->output))
        return false;
    g_array_sort_with_data(hash->files, compare_digests, NULL);
    for (unsigned i = 0; i < hash->files->len; i++)
        wire_put_bytes(hash->fields, FIELD_FILE,
                       digest_slice(&g_array_index(hash->files, Digest, i)));
    *digest = digest_of(slice_of_buffer(hash->fields));
    return true;
}

static bool hash_nested(const MailHash *outer, Slice message, Digest *digest)
{
    Input input = input_of_memory(outer->input, message);
    g_autoptr(Output) nowhere = output_new(-1, NESTED_SIZE_MOST);
    g_autoptr(MailHash) hash = mail_hash_new(&input, nowhere, outer->walk);
    hash->depth = outer->depth + 1;
    return outer->walk(&input, nowhere, hash) && finish(hash, digest);
}

static void end_file(MailHash *hash)
{
    g_autoptr(Hasher) hasher = g_steal_pointer(&hash->file.hasher);
    g_autoptr(GString) whole = g_steal_pointer(&hash->file.whole);
    if (!hasher)
        return;
    Digest digest;
    if (!whole || !hash_nested(hash, slice_of_buffer(whole), &digest))
        digest = hasher_digest(hasher);
    g_array_append_val(hash->files, digest);
}

static void begin_file(void *context, const char *name)
{
    MailHash *hash = context;
    end_file(hash);
    hash->file.hasher = hasher_new(HASH_SHA256);
    hash->file.after_return = false;
    if (hash->part.message && hash->depth < NESTED_DEPTH_MOST)
        hash->file.whole = g_string_new(NULL);
    /* Outlook makes up the name of an attached message. */
    const char *counted = name && !hash->part.message ? name : "";
    hasher_add(hash->file.hasher, slice_of(counted, strlen(counted) + 1));
}

/* With CRLF, as MIME sends them and as Outlook keeps them. */
static void add_lines(MailHash *hash, Slice bytes)
{
    g_autoptr(GString) lines = g_string_sized_new(2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] == '\n' && !hash->file.after_return)
            g_string_append_c(lines, '\r');
        g_string_append_c(lines, (char)bytes.data[i]);
        hash->file.after_return = bytes.data[i] == '\r';
    }
    hasher_add(hash->file.hasher, slice_of_buffer(lines));
}

static void take_file(void *context, Slice bytes)
{
    MailHash *hash = context;
    if (hash->file.whole && hash->file.whole->len + bytes.size > NESTED_SIZE_MOST)
        g_string_free(g_steal_pointer(&hash->file.whole), true);
    if (hash->file.whole)
        buffer_append(hash->file.whole, bytes);
    if (hash->part.lines)
        add_lines(hash, bytes);
    else
        hasher_add(hash->file.hasher, bytes);
}

MailHash *mail_hash_new(const Input *input, Output *output, MailWalk *walk)
{
    MailHash *hash = g_new(MailHash, 1);
    *hash = (MailHash){.input = input,
                       .output = output,
                       .walk = walk,
                       .fields = g_string_new(NULL),
                       .files = g_array_new(false, false, sizeof(Digest)),
                       .bodies = g_tree_new_full(compare_digests, NULL, g_free, NULL),
                       .spans = g_string_new(NULL),
                       .tap = {take_text, begin_file, take_file, hash}};
    return hash;
}

void mail_hash_begin_part(MailHash *hash, GMimePart *part)
{
    mail_hash_end_part(hash);
    GMimeContentEncoding encoding =
        part ? g_mime_part_get_content_encoding(part) : GMIME_CONTENT_ENCODING_BINARY;
    hash->part.lines = encoding != GMIME_CONTENT_ENCODING_BASE64 &&
                       encoding != GMIME_CONTENT_ENCODING_UUENCODE &&
                       encoding != GMIME_CONTENT_ENCODING_BINARY;
    hash->part.message = part && mime_has_type(GMIME_OBJECT(part), "message", "rfc822");
    hash->part.start = output_text_size(hash->output);
    hash->part.gap = true;
    output_tap(hash->output, &hash->tap);
}

void mail_hash_end_part(MailHash *hash)
{
    output_tap(hash->output, NULL);
    end_file(hash);
    g_autoptr(Hasher) text = g_steal_pointer(&hash->part.text);
    if (!text)
        return;
    /* Outlook adds a plain form to a message in HTML, and the reverse. */
    Digest digest = hasher_digest(text);
    if (g_tree_lookup(hash->bodies, &digest))
        return;
    g_tree_insert(hash->bodies, g_memdup2(&digest, sizeof digest), hash);
    wire_put_bytes(hash->fields, FIELD_BODY, digest_slice(&digest));
    g_string_append_printf(hash->spans, "%s%" PRIu64 "-%" PRIu64, hash->spans->len ? " " : "",
                           hash->part.start, output_text_size(hash->output));
}

static size_t count_letters(const char *text)
{
    size_t count = 0;
    for (; text && *text; text++)
        count += g_ascii_isalnum(*text) || (uint8_t)*text >= 0x80;
    return count;
}

static void add_mailbox(void *people, InternetAddressMailbox *mailbox)
{
    const char *address = internet_address_mailbox_get_idn_addr(mailbox);
    const char *name = internet_address_get_name(INTERNET_ADDRESS(mailbox));
    /* Some exports give everyone the same stand-in for an address. */
    g_autofree char *known = g_strconcat(address, strchr(address, '@') ? NULL : " ", name, NULL);
    g_tree_insert(people, g_ascii_strdown(known, -1), NULL);
}

/* Their addresses. Where the parser passes over something, all that was written counts. */
static void add_people(GTree *people, const char *raw)
{
    g_autoptr(GPtrArray) plain = plain_addresses(raw);
    if (plain) {
        while (plain->len)
            g_tree_insert(people, g_ptr_array_steal_index(plain, plain->len - 1), NULL);
        return;
    }
    g_autoptr(AddressList) list = mail_headers_addresses(raw);
    g_autofree char *parsed = list ? internet_address_list_to_string(list, NULL, false) : NULL;
    g_autofree char *written = mime_decode(raw);
    if (!list || count_letters(parsed) != count_letters(written)) {
        g_tree_insert(people, g_string_free(spaced(raw), false), NULL);
        return;
    }
    mime_each_mailbox(list, add_mailbox, people);
    for (int i = 0; i < internet_address_list_length(list); i++) {
        InternetAddress *address = internet_address_list_get_address(list, i);
        const char *name = internet_address_get_name(address);
        if (INTERNET_ADDRESS_IS_GROUP(address) && name)
            g_tree_insert(people, g_strconcat(name, ":", NULL), NULL);
    }
}

/* The raw value of the next such header from `*place` on, or NULL. */
static const char *next_header(GMimeHeaderList *headers, const char *name, int *place)
{
    while (*place < g_mime_header_list_get_count(headers)) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, (*place)++);
        const char *raw = g_mime_header_get_raw_value(header);
        if (raw && g_ascii_strcasecmp(g_mime_header_get_name(header), name) == 0)
            return raw;
    }
    return NULL;
}

static GTree *people_in(GMimeHeaderList *headers, const char *name)
{
    GTree *people = text_tree_new(NULL);
    int place = 0;
    for (const char *raw; (raw = next_header(headers, name, &place));)
        if (raw[strspn(raw, " \t\r\n")])
            add_people(people, raw);
    return people;
}

static void put_people(MailHash *hash, GMimeHeaderList *headers)
{
    static const char *const roles[] = {"From",        "Sender",    "To",        "Cc",        "Bcc",
                                        "Resent-From", "Resent-To", "Resent-Cc", "Resent-Bcc"};
    g_autoptr(GTree) authors = people_in(headers, "From");
    for (unsigned i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (!g_mime_header_list_contains(headers, roles[i]))
            continue;
        g_autoptr(GTree) people = people_in(headers, roles[i]);
        for (GTreeNode *node = g_tree_node_first(people); node; node = g_tree_node_next(node))
            if (!g_str_equal(roles[i], "Sender") ||
                !g_tree_lookup_node(authors, g_tree_node_key(node)))
                wire_put_text(hash->fields, FIELD_PEOPLE + i, g_tree_node_key(node));
    }
}

static void put_times(MailHash *hash, GMimeHeaderList *headers, const char *name)
{
    int place = 0;
    for (const char *raw; (raw = next_header(headers, name, &place));) {
        g_autofree char *value = mime_unfold(raw);
        g_autoptr(GDateTime) time = mime_date(value);
        if (time)
            wire_put_number(hash->fields, FIELD_TIME, (uint64_t)g_date_time_to_unix(time));
        hash->dated |= time && g_str_equal(name, "Date");
    }
}

static void put_subjects(MailHash *hash, GMimeObject *message)
{
    int place = 0;
    for (const char *raw;
         (raw = next_header(g_mime_object_get_header_list(message), "Subject", &place));) {
        g_autofree char *text = mime_header_text(raw, mime_body_charset(message), hash->output);
        g_autofree char *decoded = mime_decode(text);
        g_autoptr(GString) subject = spaced(decoded);
        if (subject->len)
            wire_put_text(hash->fields, FIELD_SUBJECT, subject->str);
    }
}

/* With its brackets, and without the white space of folding. */
static char *bracketed_id(const char *raw)
{
    const char *start = raw ? strchr(raw, '<') : NULL, *end = start ? strchr(start, '>') : NULL;
    if (!end || end == start + 1)
        return NULL;
    GString *id = g_string_new(NULL);
    for (; start <= end; start++)
        if (!g_ascii_isspace(*start))
            g_string_append_c(id, *start);
    return g_string_free(id, false);
}

void mail_hash_add_headers(MailHash *hash, GMimeObject *message)
{
    GMimeHeaderList *headers = g_mime_object_get_header_list(message);
    put_people(hash, headers);
    put_times(hash, headers, "Date");
    put_times(hash, headers, "Resent-Date");
    put_subjects(hash, message);
    hash->id = bracketed_id(next_header(headers, "Message-ID", &(int){0}));
}

void mail_hash_put(MailHash *hash)
{
    g_autofree char *edrm =
        hash->id ? g_compute_checksum_for_string(G_CHECKSUM_MD5, hash->id, -1) : NULL;
    output_property(hash->output, "edrmhash", edrm);
    if (hash->spans->len < PROPERTY_MOST)
        output_property(hash->output, "bodyspan", hash->spans->str);
    Digest digest;
    if (finish(hash, &digest))
        output_property(hash->output, "mailhash", digest_hex(&digest).text);
}

void mail_hash_free(MailHash *hash)
{
    mail_hash_end_part(hash);
    g_string_free(hash->fields, true);
    g_array_unref(hash->files);
    g_tree_unref(hash->bodies);
    g_string_free(hash->spans, true);
    g_free(hash->id);
    g_free(hash);
}
