#include "discovery/index/strip.h"

#include "base/wire.h"

Strip *strip_new(int64_t none)
{
    Strip *strip = g_new(Strip, 1);
    strip->none = none;
    strip->count = 0;
    strip->uniform = false;
    strip->texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(strip->texts, NULL);
    return strip;
}

int64_t strip_intern(Strip *strip, const char *text)
{
    if (!text || !*text)
        return 0;
    if (strip->count && g_strcmp0(strip_text(strip, strip->count - 1), text) == 0)
        return strip->values[strip->count - 1];
    for (unsigned i = 1; i < strip->texts->len; i++)
        if (g_str_equal(strip->texts->pdata[i], text))
            return i;
    g_ptr_array_add(strip->texts, g_strdup(text));
    return strip->texts->len - 1;
}

Spread strip_spread(const Strip *strip)
{
    Spread spread = {INT64_MAX, INT64_MIN, false};
    for (uint32_t row = 0; row < strip->count; row++) {
        int64_t value = strip->values[row];
        if (value == strip->none)
            spread.gaps = true;
        else
            spread = (Spread){MIN(spread.low, value), MAX(spread.high, value), spread.gaps};
    }
    return spread;
}

static void drop_unused_texts(Strip *strip)
{
    g_autoptr(GPtrArray) old = g_steal_pointer(&strip->texts);
    g_autofree int64_t *renumbered = g_new0(int64_t, old->len);
    strip->texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(strip->texts, NULL);
    for (uint32_t row = 0; row < strip->count; row++) {
        int64_t place = strip->values[row];
        if (old->pdata[place]) {
            renumbered[place] = strip->texts->len;
            g_ptr_array_add(strip->texts, g_steal_pointer(&old->pdata[place]));
        }
        strip->values[row] = renumbered[place];
    }
}

static uint64_t code_of(const Strip *strip, int64_t low, uint32_t row)
{
    int64_t value = strip->values[row];
    return value == strip->none ? 0 : (uint64_t)value - (uint64_t)low + 1;
}

static size_t width_of(Spread spread)
{
    if (spread.low > spread.high || (spread.low == spread.high && !spread.gaps))
        return 0;
    uint64_t most = (uint64_t)spread.high - (uint64_t)spread.low + 1;
    return (size_t)(71 - __builtin_clzll(most)) / 8;
}

void strip_encode(Strip *strip, GString *out)
{
    if (strip->texts->len > 1)
        drop_unused_texts(strip);
    Spread spread = strip_spread(strip);
    size_t width = width_of(spread);
    varint_append(out, (uint64_t)spread.low);
    varint_append(out, width);
    varint_append(out, strip->count);
    if (width == 0)
        varint_append(out, !spread.gaps);
    size_t start = out->len;
    g_string_set_size(out, start + strip->count * width + sizeof(uint64_t));
    for (uint32_t row = 0; width && row < strip->count; row++) {
        uint64_t code = GUINT64_TO_LE(code_of(strip, spread.low, row));
        memcpy(out->str + start + row * width, &code, sizeof code);
    }
    g_string_truncate(out, start + strip->count * width);
    for (unsigned i = 1; i < strip->texts->len; i++)
        buffer_append(out, slice_of(strip->texts->pdata[i], strlen(strip->texts->pdata[i]) + 1));
}

static void take_codes(Strip *strip, const uint8_t *codes, size_t width, uint64_t low)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    int64_t none = strip->none;
    for (size_t row = 0, left = strip->count * width; left; row++, left -= width, codes += width) {
        uint64_t code = 0;
        if (left >= sizeof code)
            memcpy(&code, codes, sizeof code);
        else
            memcpy(&code, codes, width);
        code = GUINT64_FROM_LE(code) & mask;
        strip->values[row] = code ? (int64_t)(low + code - 1) : none;
    }
}

static bool take_texts(Strip *strip, Slice bytes)
{
    for (const uint8_t *end; bytes.size;
         bytes = slice_from(bytes, (size_t)(end - bytes.data) + 1)) {
        if (!(end = memchr(bytes.data, 0, bytes.size)))
            return false;
        g_ptr_array_add(strip->texts, g_strdup((const char *)bytes.data));
    }
    bool known = true;
    for (uint32_t row = 0; row < strip->count; row++)
        known &= (uint64_t)strip->values[row] < strip->texts->len;
    return known;
}

bool strip_decode(Strip *strip, Slice bytes, bool of_texts)
{
    uint64_t low = 0, width = 0, count = 0, code = 0;
    if (!varint_take(&bytes, &low) || !varint_take(&bytes, &width) ||
        !varint_take(&bytes, &count) || (width == 0 && !varint_take(&bytes, &code)) ||
        width > sizeof code || count > STRIP_MOST || count * width > bytes.size)
        return false;
    strip->count = (uint32_t)count;
    strip->uniform = width == 0;
    g_ptr_array_set_size(strip->texts, 1);
    if (width)
        take_codes(strip, bytes.data, width, low);
    int64_t all = code ? (int64_t)low : strip->none;
    for (uint32_t row = 0; width == 0 && row < count; row++)
        strip->values[row] = all;
    bytes = slice_from(bytes, count * width);
    return of_texts ? take_texts(strip, bytes) : bytes.size == 0;
}

void strip_free(Strip *strip)
{
    g_ptr_array_unref(strip->texts);
    g_free(strip);
}
