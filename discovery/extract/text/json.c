/* JSON and JSON Lines. The text stays as it is but for its escapes, so a fault loses nothing. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/text/encoded.h"
#include "discovery/extract/text/html_value.h"
#include "discovery/extract/text/text.h"

enum { UNICODE_ESCAPE = sizeof "\\u0000" - 1, TEXT_HELD = 64 * 1024 };

typedef struct {
    EncodedFinder finder;
    GString *text;
    size_t string_start; /* in `text` */
    TerminalCode code;
    char escape[UNICODE_ESCAPE + 1]; /* the one being read */
    size_t escape_size;
    gunichar high_surrogate;
    bool in_string, malformed;
    int64_t depth;
} Json;

static void put_unit(Json *json, gunichar unit)
{
    gunichar high = json->high_surrogate;
    json->high_surrogate = unit >> 10 == 0xd800 >> 10 ? unit : 0;
    if (high && unit >> 10 == 0xdc00 >> 10)
        unit = 0x10000 + ((high & 0x3ff) << 10) + (unit & 0x3ff);
    if (!json->high_surrogate)
        g_string_append_unichar(json->text, g_unichar_validate(unit) && unit ? unit : ' ');
}

/* False if `c` is no part of the escape, which then stays as it was written. */
static bool extend_escape(Json *json, char c)
{
    static const char written[] = "\"'\\/bfnrt", meant[] = "\"'\\/ \n\n\r\t";
    const char *simple = json->escape_size == 1 && c ? strchr(written, c) : NULL;
    if (simple) {
        g_string_append_c(json->text, meant[simple - written]);
        json->escape_size = 0;
    } else if (json->escape_size == 1 ? c == 'u' : g_ascii_isxdigit(c)) {
        json->escape[json->escape_size++] = c;
    } else {
        buffer_append(json->text, slice_of(json->escape, json->escape_size));
        json->escape_size = 0;
        json->malformed = true;
        return false;
    }
    if (json->escape_size == UNICODE_ESCAPE) {
        put_unit(json, (gunichar)g_ascii_strtoull(json->escape + 2, NULL, 16));
        json->escape_size = 0;
    }
    return true;
}

static void send_text(Json *json)
{
    charset_drop_terminal_codes(json->text, &json->code);
    encoded_finder_write(&json->finder, slice_of_buffer(json->text));
    g_string_truncate(json->text, 0);
    json->string_start = 0;
}

static void pass_quote(Json *json)
{
    if (json->in_string)
        html_append_second_form(slice_from(slice_of_buffer(json->text), json->string_start),
                                json->text);
    else if (json->text->len > TEXT_HELD)
        send_text(json);
    json->in_string = !json->in_string;
    json->string_start = json->text->len;
}

static bool read_piece(void *context, Slice text, G_GNUC_UNUSED GError **error)
{
    Json *json = context;
    for (size_t i = 0; i < text.size; i++) {
        char c = (char)text.data[i];
        if (json->escape_size && extend_escape(json, c))
            continue;
        if (c == '\\' && json->in_string) {
            json->escape[json->escape_size++] = c;
            continue;
        }
        g_string_append_c(json->text, c);
        if (c == '"')
            pass_quote(json);
        else if (!json->in_string)
            json->depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    }
    if (!json->in_string || json->text->len - json->string_start > HTML_VALUE_MOST)
        send_text(json);
    return true;
}

static bool extract_json(const Input *input, Output *output, GError **error)
{
    Source source = source_of_input(input);
    g_autoptr(GString) text = g_string_new(NULL);
    Json json = {.finder = {output, output_text_sink(output)}, .text = text};
    Charset charset;
    bool read = charset_detect(source, input->charset, &charset, error) &&
                charset_decode(source, &charset, (Sink){read_piece, &json}, output, error);
    send_text(&json);
    encoded_finder_finish(&json.finder);
    if (!read || !(json.malformed || json.in_string || json.depth))
        return read;
    /* A backslash may have been meant as one, or a stray quote may have hidden an escape. */
    output_reason(output, REASON_CORRUPT,
                  "its JSON is malformed or cut short, so it was also read as text");
    output_text(output, slice_of_text("\n"));
    return text_read(source, &charset, false, output, error);
}

static const char *skip_blank(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* What follows the string at `text`; its end if it is cut; NULL if a line ends within it. */
static const char *skip_string(const char *text)
{
    for (text++; *text && *text != '"'; text++) {
        if (*text == '\n')
            return NULL;
        text += *text == '\\' && text[1];
    }
    return text + (*text != '\0');
}

/* A member's name is proof; so are values alone, if nothing else comes and one is a string. */
static bool opens_as_json(const char *text)
{
    bool strings = false;
    for (char last = 0; *(text = skip_blank(text));) {
        char c = *text;
        if (c == '"' && last) {
            if (!(text = skip_string(text)))
                return false;
            if (last == '{' && *skip_blank(text) == ':')
                return true;
            strings = true;
        } else if (g_str_has_prefix(text, "//")) {
            text += strcspn(text, "\n");
            continue;
        } else if (g_ascii_isalpha(c) && !g_ascii_isdigit(last)) {
            size_t size = strspn(text, "truefalsn");
            if (size == 0 ||
                (text[size] && strncmp(text, "true", size) != 0 &&
                 strncmp(text, "false", size) != 0 && strncmp(text, "null", size) != 0))
                return false;
            text += size;
        } else if (!strchr("[]{},+-.eE0123456789", *text++)) {
            return false;
        }
        last = c;
    }
    return strings;
}

static Match match_json(const Input *input)
{
    char first = charset_first(input->head);
    if (first != '{' && first != '[' && first != '/')
        return MATCH_NONE;
    Opening opening;
    charset_opening(input->head, &opening);
    return opens_as_json(opening.text) && charset_is_text(input->head, input->charset)
               ? MATCH_PLAUSIBLE
               : MATCH_NONE;
}

static const char *identify_json(const Input *input)
{
    Slice rest = charset_skip_blank(input->head), first = slice_take_line(&rest);
    bool lines = first.size > 1 && strchr("}]", first.data[first.size - 1]) && rest.size &&
                 rest.data[0] == first.data[0];
    return lines ? "application/x-ndjson" : NULL;
}

const Extractor extractor_json = {
    .name = "json",
    .version = 2,
    .type = "application/json",
    .quick = true,
    .match = match_json,
    .identify = identify_json,
    .extract = extract_json,
};
