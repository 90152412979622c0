#include "discovery/extract/text/encoded.h"

#include "discovery/extract/magic.h"
#include "discovery/worker/utf8.h"

/* Encoders fold at 64 or 76 letters, or not at all. */
enum { LINE_LEAST = 60, LINE_MOST = 256 };

/* Less than this of an unknown kind is a key, a hash or a certificate. */
enum { FILE_LEAST = 4096 };

static GString *decode_base64(Slice text)
{
    g_autoptr(GString) standard = g_string_new_len((const char *)text.data, (gssize)text.size);
    g_strdelimit(g_strdelimit(standard->str, "-", '+'), "_", '/');
    /* GLib gives the last bytes only once their padding comes. */
    if (!memchr(standard->str, '=', standard->len))
        g_string_append(standard, "===");
    GString *bytes = g_string_sized_new(standard->len / 4 * 3 + 3);
    int state = 0;
    unsigned saved = 0;
    size_t size =
        g_base64_decode_step(standard->str, standard->len, (uint8_t *)bytes->str, &state, &saved);
    return g_string_set_size(bytes, size);
}

/* NULL if it is not all hex digits and space. */
static GString *decode_hex(Slice text)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    int high = -1;
    for (size_t i = 0; i < text.size; i++) {
        int half = g_ascii_xdigit_value((char)text.data[i]);
        if (g_ascii_isspace(text.data[i]))
            continue;
        if (half < 0)
            return NULL;
        if (high >= 0)
            g_string_append_c(bytes, (char)(high << 4 | half));
        high = high < 0 ? half : -1;
    }
    return g_steal_pointer(&bytes);
}

static void put_child(Output *output, const char *name, Slice bytes)
{
    if (bytes.size)
        output_child(output, &(Child){.name = name}, source_of_slice(&bytes));
}

void encoded_child(Output *output, const char *name, Slice base64)
{
    g_autoptr(GString) bytes = decode_base64(base64);
    put_child(output, name, slice_of_buffer(bytes));
}

bool encoded_address_child(Output *output, const char *name, Slice address)
{
    Slice data = slice_after(address, ",");
    if (!slice_starts_any_case(address, "data:") || !data.data)
        return false;
    g_autofree char *kind = slice_dup_text(slice_first(address, address.size - data.size));
    g_autoptr(GBytes) unescaped =
        g_uri_unescape_bytes((const char *)data.data, (gssize)data.size, NULL, NULL);
    if (unescaped)
        data = slice_of_bytes(unescaped);
    if (strcasestr(kind, ";base64"))
        encoded_child(output, name, data);
    else
        put_child(output, name, data);
    return true;
}

static bool is_letter(uint8_t c)
{
    return g_ascii_isalnum(c) || c == '+' || c == '/' || c == '-' || c == '_';
}

bool encoded_starts_file(Slice head)
{
    head = slice_first(head, LINE_LEAST);
    for (size_t i = 0; i < LINE_LEAST; i++)
        if (i == head.size || !is_letter(head.data[i]))
            return false;
    g_autoptr(GString) bytes = decode_base64(head);
    return magic_is_sure(slice_of_buffer(bytes));
}

/* As base64 has, and a rule of dashes, a long number or a list of words has not. */
static bool has_every_kind_of_letter(Slice run)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < run.size; i++)
        kinds |= g_ascii_table[run.data[i]];
    unsigned wanted = G_ASCII_LOWER | G_ASCII_UPPER | G_ASCII_DIGIT;
    return (kinds & wanted) == wanted;
}

static bool is_prose(Slice bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (g_ascii_iscntrl(bytes.data[i]) && !g_ascii_isspace(bytes.data[i]))
            return false;
    return bytes.size && text_is_clean(bytes);
}

static void pass_on(EncodedFinder *finder, Slice text)
{
    if (text.size)
        sink_write(finder->text, text, NULL);
}

static void judge(EncodedFinder *finder, Slice run)
{
    g_autoptr(GString) hex = decode_hex(run);
    g_autoptr(GString) base64 = hex ? NULL : decode_base64(run);
    Slice bytes = slice_of_buffer(hex ? hex : base64);
    bool prose = is_prose(bytes), large = bytes.size >= FILE_LEAST;
    bool file = magic_is_sure(bytes) || (prose && large) ||
                (large && !finder->known_only && has_every_kind_of_letter(run));
    if (file) {
        put_child(finder->output, NULL, bytes);
        /* A short last line may rather be the word that follows the file. */
        size_t tail = run.size;
        while (tail && run.size - tail < LINE_LEAST && !g_ascii_isspace(run.data[tail - 1]))
            tail--;
        pass_on(finder, slice_of_text(" "));
        if (run.size - tail < LINE_LEAST && !finder->padded)
            pass_on(finder, slice_from(run, tail));
        return;
    }
    pass_on(finder, run);
    if (prose) {
        pass_on(finder, slice_of_text(" "));
        pass_on(finder, bytes);
        pass_on(finder, slice_of_text(" "));
    }
}

static void end_run(EncodedFinder *finder)
{
    Slice run = slice_of_buffer(finder->run);
    if (run.size >= LINE_LEAST)
        judge(finder, run);
    else
        pass_on(finder, run);
    g_string_truncate(finder->run, 0);
    finder->line = 0;
    finder->between_lines = finder->padded = false;
}

/* Adds to the run as much of `text` as belongs to it, and returns the rest. */
static Slice extend_run(EncodedFinder *finder, Slice text)
{
    size_t size = 0;
    for (; size < text.size; size++) {
        uint8_t c = text.data[size];
        if (is_letter(c) && !finder->padded) {
            finder->line = finder->between_lines ? 1 : finder->line + 1;
            finder->between_lines = false;
        } else if (c == '=') {
            finder->padded = true;
        } else if (g_ascii_isspace(c) && !finder->padded && finder->line >= LINE_LEAST &&
                   finder->line <= LINE_MOST) {
            finder->between_lines = true;
        } else {
            break;
        }
    }
    buffer_append(finder->run, slice_first(text, size));
    return slice_from(text, size);
}

/* Up to the first stretch of letters that is long, or that the next piece may make so. */
static size_t ordinary_size(Slice text)
{
    size_t start = 0;
    for (size_t i = 0; i < text.size && i - start < LINE_LEAST; i++)
        if (!is_letter(text.data[i]))
            start = i + 1;
    return start;
}

void encoded_finder_write(EncodedFinder *finder, Slice text)
{
    if (!finder->run)
        finder->run = g_string_new(NULL);
    while (text.size) {
        size_t ordinary = finder->run->len ? 0 : ordinary_size(text);
        pass_on(finder, slice_first(text, ordinary));
        text = extend_run(finder, slice_from(text, ordinary));
        if (text.size)
            end_run(finder);
    }
}

void encoded_finder_finish(EncodedFinder *finder)
{
    if (!finder->run)
        return;
    end_run(finder);
    g_string_free(g_steal_pointer(&finder->run), true);
}
