#include "discovery/extract/filters/callbacks.h"

#include "base/fault.h"
#include "base/text_tree.h"

typedef struct {
    Output *output;
    bool with_properties;
    GString *asides; /* notes and the like, which follow the paragraph that they sit in */
    unsigned depth;  /* within them */
    GTree *pictures; /* the digests of those put out, since each page repeats its master's */
    unsigned pages;
    bool has_content;
} Reader;

typedef void (*Handler)(Reader *reader, char *argument);

static void put(Reader *reader, const char *text)
{
    if (reader->depth)
        g_string_append(reader->asides, text);
    else
        output_text(reader->output, slice_of_text(text));
}

static void on_text(Reader *reader, char *text)
{
    reader->has_content |= text[strspn(text, " \t\r")] != '\0';
    put(reader, g_strdelimit(text, "\r\v", '\n'));
}

static void on_space(Reader *reader, G_GNUC_UNUSED char *nothing)
{
    put(reader, " ");
}

static void on_tab(Reader *reader, G_GNUC_UNUSED char *nothing)
{
    put(reader, "\t");
}

static void on_line_end(Reader *reader, G_GNUC_UNUSED char *nothing)
{
    put(reader, "\n");
}

static void on_paragraph_end(Reader *reader, G_GNUC_UNUSED char *nothing)
{
    put(reader, "\n");
    if (reader->depth)
        return;
    output_text(reader->output, slice_of_buffer(reader->asides));
    g_string_truncate(reader->asides, 0);
}

static void on_aside(Reader *reader, G_GNUC_UNUSED char *properties)
{
    reader->depth++;
}

static void on_comment(Reader *reader, char *properties)
{
    output_hidden(reader->output, HIDDEN_COMMENTS);
    on_aside(reader, properties);
}

static void on_aside_end(Reader *reader, G_GNUC_UNUSED char *nothing)
{
    put(reader, "\n");
    reader->depth -= reader->depth > 0;
}

/* The size of a name such as "dc:title: " at the start of `text`, or 0. */
static size_t key_size(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz-";
    size_t prefix = strspn(text, letters);
    size_t size = prefix && text[prefix] == ':' ? strspn(text + prefix + 1, letters) : 0;
    return size && g_str_has_prefix(text + prefix + 1 + size, ": ") ? prefix + size + 3 : 0;
}

/* Cuts the first off a list "a:b: value, c:d: value", and returns its name; NULL at the end. */
static char *take_property(char **rest, char **value)
{
    char *key = *rest;
    size_t size = key_size(key);
    if (!size)
        return NULL;
    key[size - 2] = '\0';
    char *end = *value = key + size;
    while ((end = strstr(end, ", ")) && !key_size(end + 2))
        end++;
    *rest = end ? end + 2 : strchr(*value, '\0');
    if (end)
        *end = '\0';
    return key;
}

static char *find_property(char *properties, const char *wanted)
{
    for (char *key, *value; (key = take_property(&properties, &value));)
        if (g_str_equal(key, wanted))
            return value;
    return NULL;
}

static void put_aside(Reader *reader, const char *text)
{
    if (text && *text)
        g_string_append_printf(reader->asides, "%s\n", text);
}

static void on_metadata(Reader *reader, char *properties)
{
    Output *output = reader->output;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) created = NULL;
    g_autoptr(GDateTime) saved = NULL;
    for (char *key, *value;
         reader->with_properties && (key = take_property(&properties, &value));) {
        if (g_str_equal(key, "dc:creator") || g_str_equal(key, "meta:initial-creator"))
            output_property(output, "author", value);
        else if (g_str_equal(key, "librevenge:descriptive-name"))
            output_property(output, "title", value);
        else if (g_str_equal(key, "dc:subject"))
            output_property(output, "subject", value);
        else if (g_str_equal(key, "meta:creation-date") && !created)
            created = g_date_time_new_from_iso8601(value, utc);
        else if (g_str_equal(key, "librevenge:revision-date") && !saved)
            saved = g_date_time_new_from_iso8601(value, utc);
        else
            put_aside(reader, value);
    }
    output_document_times(output, created, saved);
}

static void on_page(Reader *reader, char *properties)
{
    reader->pages++;
    output_line(reader->output, find_property(properties, "draw:name"));
}

static void on_link(Reader *reader, char *properties)
{
    put_aside(reader, find_property(properties, "xlink:href"));
}

static void put_picture(Reader *reader, char *base64)
{
    if (!base64 || strlen(base64) < 2)
        return;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, base64, -1);
    if (g_tree_lookup(reader->pictures, digest))
        return;
    g_tree_insert(reader->pictures, g_steal_pointer(&digest), reader);
    g_autofree char *place = g_strdup_printf("object-%d", g_tree_nnodes(reader->pictures));
    Slice bytes = {0};
    bytes.data = g_base64_decode_inplace(base64, &bytes.size);
    output_child(reader->output, &(Child){.name = place, .place = place}, source_of_slice(&bytes));
    reader->has_content = true;
}

static void on_object(Reader *reader, char *properties)
{
    put_picture(reader, find_property(properties, "office:binary-data"));
}

/* Publisher's pictures are the fillings of shapes. */
static void on_style(Reader *reader, char *properties)
{
    if (strstr(properties, "draw:fill-image"))
        put_picture(reader, find_property(properties, "draw:fill-image"));
}

static const struct {
    const char *name;
    Handler handler;
} CALLS[] = {
    {"insertText", on_text},
    {"insertSpace", on_space},
    {"insertTab", on_tab},
    {"insertLineBreak", on_line_end},
    {"closeParagraph", on_paragraph_end},
    {"closeListElement", on_paragraph_end},
    {"endTextObject", on_line_end},
    {"openFootnote", on_aside},
    {"closeFootnote", on_aside_end},
    {"openEndnote", on_aside},
    {"closeEndnote", on_aside_end},
    {"openTextBox", on_aside},
    {"closeTextBox", on_aside_end},
    {"openHeader", on_aside},
    {"closeHeader", on_aside_end},
    {"openFooter", on_aside},
    {"closeFooter", on_aside_end},
    {"openComment", on_comment},
    {"closeComment", on_aside_end},
    {"openLink", on_link},
    {"setDocumentMetaData", on_metadata},
    {"startPage", on_page},
    {"insertBinaryObject", on_object},
    {"drawGraphicObject", on_object},
    {"setStyle", on_style},
};

/* The size of the call's name that `text` starts with, or 0. */
static size_t name_size(const char *text)
{
    static const char *const verbs[] = {"open",   "close", "start", "end",
                                        "insert", "set",   "draw",  "define"};
    size_t size = 0;
    while (g_ascii_isalpha(text[size]))
        size++;
    if (text[size] && text[size + (text[size] == ' ')] != '(')
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (g_str_has_prefix(text, verbs[i]) && g_ascii_isupper(text[strlen(verbs[i])]))
            return size;
    return 0;
}

static void take_call(Reader *reader, GString *call)
{
    if (call->len && call->str[call->len - 1] == ')')
        g_string_truncate(call, call->len - 1);
    size_t size = name_size(call->str);
    char *argument = call->str + size + strspn(call->str + size, " ");
    argument += *argument == '(';
    if (g_str_has_prefix(call->str, "insertText(text: "))
        argument += strlen("text: ");
    for (size_t i = 0; size && i < G_N_ELEMENTS(CALLS); i++)
        if (slice_equal(slice_of(call->str, size), slice_of_text(CALLS[i].name)))
            CALLS[i].handler(reader, argument);
}

static bool read_calls(Program *program, Output *output, bool with_properties, GError **error)
{
    g_autoptr(GString) asides = g_string_new(NULL);
    g_autoptr(GTree) pictures = text_tree_new(NULL);
    Reader reader = {output, with_properties, asides, .pictures = pictures};
    g_autoptr(GString) call = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    while (!output_is_full(output) && program_read_line(program, line)) {
        const char *start = line->str + strspn(line->str, " ");
        /* Nothing is escaped, so a line that is no call goes on with the text of the last. */
        if (name_size(start)) {
            take_call(&reader, call);
            g_string_assign(call, start);
        } else {
            g_string_append(g_string_append_c(call, '\n'), line->str);
        }
    }
    take_call(&reader, call);
    output_text(output, slice_of_buffer(asides));
    g_autofree char *pages = reader.pages ? g_strdup_printf("%u", reader.pages) : NULL;
    output_property(output, "pages", pages);
    return reader.has_content || fail(error, FAULT_MISSING, "it printed no text");
}

bool callbacks_read_document(Program *program, Output *output, GError **error)
{
    return read_calls(program, output, true, error);
}

bool callbacks_read_pages(Program *program, Output *output, GError **error)
{
    return read_calls(program, output, false, error);
}
