#include "base/encoding.h"

#include <sodium.h>

char *hex_text(Slice bytes)
{
    size_t size = 2 * bytes.size + 1;
    return sodium_bin2hex(g_malloc(size), size, bytes.data, bytes.size);
}

char *base64_text(Slice bytes)
{
    size_t size = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(g_malloc(size), size, bytes.data, bytes.size,
                             sodium_base64_VARIANT_ORIGINAL);
}

GString *base64_parse(const char *text)
{
    size_t length = strlen(text), size = 0;
    g_autoptr(GString) bytes = g_string_sized_new(length);
    if (!g_str_is_ascii(text) ||
        sodium_base642bin((uint8_t *)bytes->str, length, text, length, NULL, &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return NULL;
    return g_string_set_size(g_steal_pointer(&bytes), size);
}

bool base64_parse_exact(const char *text, void *out, size_t size)
{
    g_autoptr(GString) bytes = base64_parse(text);
    if (!bytes || bytes->len != size)
        return false;
    memcpy(out, bytes->str, size);
    return true;
}

bool decimal_parse(const char *text, uint64_t *number)
{
    guint64 value = 0;
    bool parsed = g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &value, NULL);
    *number = value;
    return parsed;
}

static bool steers_terminal(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *escape(const char *at, bool terminal)
{
    GString *out = g_string_sized_new(strlen(at));
    while (*at) {
        gunichar character = g_utf8_get_char_validated(at, -1);
        bool valid = character < (gunichar)-2;
        const char *next = valid ? g_utf8_next_char(at) : at + 1;
        bool mimics =
            at[0] == '\\' && at[1] == 'x' && g_ascii_isxdigit(at[2]) && g_ascii_isxdigit(at[3]);
        if (valid && !mimics && !(terminal && steers_terminal(character)))
            g_string_append_len(out, at, next - at);
        else
            for (; at < next; at++)
                g_string_append_printf(out, "\\x%02x", (uint8_t)*at);
        at = next;
    }
    return g_string_free(out, false);
}

char *escape_bytes(const char *bytes)
{
    return escape(bytes, false);
}

char *escape_terminal(const char *bytes)
{
    return escape(bytes, true);
}
