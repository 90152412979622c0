#include "discovery/reading/delivered.h"

#include "archive/delivery.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "discovery/worker/reading.h"

struct Delivered {
    GString *stated; /* a list of PropertyDetail, under the names that items have */
    GString *bundle; /* an address; or NULL */
    bool native;
    GString *properties, *extractor; /* of the amended item */
};

Delivered *delivered_of(const Record *record)
{
    if (!delivery_family(record->space, record->properties))
        return NULL;
    Delivered *delivered = g_new(Delivered, 1);
    *delivered = (Delivered){g_string_new(NULL), delivery_bundle(record->space, record->properties),
                             !record_property(record, PROPERTY_MADE_FROM), g_string_new(NULL),
                             g_string_new(NULL)};
    Slice list = record->properties;
    for (PropertyDetail property; property_detail_take(&list, &property);)
        if (g_str_has_prefix(property.name, PROPERTY_STATED))
            property_detail_append(delivered->stated, property.name + strlen(PROPERTY_STATED),
                                   property.value);
    return delivered;
}

const char *delivered_charset(const Delivered *delivered)
{
    return delivered->native ? NULL : BUNDLE_TYPE;
}

bool delivered_bundle(const Delivered *delivered, ItemDetail *child)
{
    if (delivered->bundle)
        *child = (ItemDetail){.name = "as-produced.tar",
                              .place = BUNDLE_PLACE,
                              .listed = TIMESTAMP_UNKNOWN,
                              .content = slice_of_buffer(delivered->bundle),
                              .charset = BUNDLE_TYPE};
    return delivered->bundle;
}

bool item_is_bundle(const ItemDetail *item)
{
    return item->number && !item->parent && g_strcmp0(item->place, BUNDLE_PLACE) == 0 &&
           g_strcmp0(item->charset, BUNDLE_TYPE) == 0;
}

static bool is_time(const char *name)
{
    return g_strv_contains((const char *const[]){"created", "saved", "received", NULL}, name);
}

/* A load file may give the day alone, so the native's own time stands if it is that near. */
static int64_t better_time(int64_t own, const char *text)
{
    int64_t stated = 0;
    if (!text || !timestamp_parse(text, &stated, &(int64_t){0}, NULL))
        return own;
    return own > stated - G_TIME_SPAN_DAY && own < stated + G_TIME_SPAN_DAY ? own : stated;
}

static const char *value_in(Slice list, const char *name)
{
    return property_detail_find(&list, name);
}

static void add_domains(GString *list, const char *name, const char *people)
{
    if (!g_strv_contains((const char *const[]){"from", "to", "cc", "bcc", NULL}, name))
        return;
    g_autofree char *field = g_strconcat(name, "domain", NULL);
    for (const char *at = people; (at = strchr(at, '@'));) {
        at++;
        g_autofree char *domain = g_utf8_strdown(at, (gssize)strcspn(at, " \n\t>;,'\")]@"));
        if (*domain)
            property_detail_append(list, field, domain);
    }
}

void delivered_amend(Delivered *delivered, ItemDetail *item)
{
    Slice stated = slice_of_buffer(delivered->stated), own = item->properties, rest = own;
    GString *list = g_string_truncate(delivered->properties, 0);
    /* What an image says of itself is about the scan, and not about the document. */
    item->date =
        better_time(delivered->native ? item->date : TIMESTAMP_UNKNOWN, value_in(stated, "date"));
    for (PropertyDetail property; property_detail_take(&rest, &property);)
        if (delivered->native ? !is_time(property.name) || !value_in(stated, property.name)
                              : g_str_equal(property.name, "language"))
            property_detail_append(list, property.name, property.value);
    for (PropertyDetail property; property_detail_take(&stated, &property);) {
        /* Message ids are compared whole, and kept in their brackets. */
        g_autofree char *id = g_str_equal(property.name, "messageid") && *property.value != '<'
                                  ? g_strconcat("<", property.value, ">", NULL)
                                  : NULL;
        property.value = id ? id : property.value;
        if (g_str_equal(property.name, "date") ||
            property_detail_is_in(slice_of_buffer(list), &property))
            continue;
        property_detail_append(list, property.name, property.value);
        add_domains(list, property.name, property.value);
    }
    item->properties = slice_of_buffer(list);
    if (item->extractor) {
        g_string_printf(delivered->extractor, "%s" DELIVERED_LABEL, item->extractor);
        item->extractor = delivered->extractor->str;
    }
}

static bool hash_words(void *hasher, Slice bytes, G_GNUC_UNUSED GError **error)
{
    for (size_t start = 0, end = 0; start < bytes.size; start = ++end) {
        while (end < bytes.size && bytes.data[end] > ' ')
            end++;
        hasher_add(hasher, slice_of(bytes.data + start, end - start));
    }
    return true;
}

/* Of all but its white space. */
static bool digest_words(const Spool *text, Digest *digest, GError **error)
{
    g_autoptr(Hasher) hasher = hasher_new(HASH_SHA256);
    bool done = spool_stream(text, (Sink){hash_words, hasher}, error);
    *digest = hasher_digest(hasher);
    return done;
}

typedef struct {
    GString *header;
    uint64_t left, limit;
    bool cut;
    Spool *text;
} Unwrapping;

static bool unwrap(void *context, Slice bytes, GError **error)
{
    Unwrapping *unwrapping = context;
    Slice head = slice_first(bytes, BUNDLE_BLOCK - unwrapping->header->len);
    buffer_append(unwrapping->header, head);
    bool is_text = false;
    uint64_t size = 0;
    if (head.size && bundle_member(slice_of_buffer(unwrapping->header), &is_text, &size) &&
        is_text) {
        unwrapping->cut = size > unwrapping->limit;
        unwrapping->left = MIN(size, unwrapping->limit);
    }
    Slice piece = slice_first(slice_from(bytes, head.size), unwrapping->left);
    unwrapping->left -= piece.size;
    /* A character is never cut in two. */
    while (unwrapping->cut && !unwrapping->left && head.size + piece.size < bytes.size &&
           (bytes.data[head.size + piece.size] & 0xc0) == 0x80)
        piece.size++;
    return interrupt_check(error) && spool_write(unwrapping->text, piece, error);
}

bool delivered_join_text(const Delivered *delivered, Archive *archive, const Spool *text,
                         uint64_t limit, ItemDetail *item, Spool **joined, GError **error)
{
    if (!delivered->bundle)
        return true;
    g_autoptr(GString) header = g_string_new(NULL);
    g_autoptr(Spool) given = spool_new(archive->scratch);
    Unwrapping unwrapping = {header, .limit = limit, .text = given};
    g_autoptr(GError) cause = NULL;
    if (!store_read(archive->store, slice_of_buffer(delivered->bundle), (Sink){unwrap, &unwrapping},
                    &cause)) {
        item->reason = REASON_DAMAGED;
        item->message = "its delivered text cannot be read back";
        return store_fault_is_loss(cause) || fault_is(cause, FAULT_OFFLINE) ||
               fail_with(error, &cause);
    }
    if (unwrapping.cut) {
        item->reason = REASON_LIMIT;
        item->message = "its delivered text is over the limit (extract.text)";
    }
    Digest own, other;
    if (!digest_words(text, &own, error) || !digest_words(given, &other, error))
        return false;
    if (spool_size(given) == 0 || digest_equal(&own, &other))
        return true;
    *joined = spool_new(archive->scratch);
    return spool_stream(text, spool_sink(*joined), error) &&
           spool_write(*joined, slice_of_text(spool_size(text) ? "\n\n" : ""), error) &&
           spool_stream(given, spool_sink(*joined), error);
}

void delivered_free(Delivered *delivered)
{
    g_string_free(delivered->stated, true);
    if (delivered->bundle)
        g_string_free(delivered->bundle, true);
    g_string_free(delivered->properties, true);
    g_string_free(delivered->extractor, true);
    g_free(delivered);
}
