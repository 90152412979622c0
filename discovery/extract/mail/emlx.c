/* Apple Mail's files: a line with a length, a message of that length, and a property list. */
#include "base/fault.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mail.h"
#include "discovery/extract/mail/mail_headers.h"
#include "discovery/extract/xml.h"

enum { LENGTH_LINE_MOST = 18 };

/* Takes the first line off `head`. Zero if that is no length. */
static uint64_t take_length(Slice *head)
{
    if (head->size == 0 || !g_ascii_isdigit(head->data[0]))
        return 0;
    Slice line = slice_take_line(head);
    if (line.size > LENGTH_LINE_MOST)
        return 0;
    g_autofree char *digits = g_strchomp(slice_dup_text(line));
    guint64 length = 0;
    return g_ascii_string_to_unsigned(digits, 10, 1, INT64_MAX, &length, NULL) ? length : 0;
}

typedef struct {
    Output *output;
    bool string;
} List;

static int is_string(const char *name, G_GNUC_UNUSED const char *space)
{
    return g_str_equal(name, "string");
}

static void on_start(void *context, const XmlTag *tag)
{
    ((List *)context)->string = tag->kind;
}

static void on_end(void *context, int kind)
{
    List *list = context;
    list->string = false;
    if (kind)
        output_text(list->output, slice_of_text("\n"));
}

static void on_text(void *context, Slice text)
{
    List *list = context;
    if (list->string)
        output_text(list->output, text);
}

static bool extract_emlx(const Input *input, Output *output, GError **error)
{
    static const XmlHandlers handlers = {is_string, on_start, on_end, on_text, NULL};
    Slice bytes = input_map(input), rest = bytes;
    uint64_t length = take_length(&rest);
    size_t start = bytes.size - rest.size;
    if (length > rest.size)
        output_reason(output, REASON_CORRUPT, "it is shorter than its first line says");

    /* Where a program has changed the line ends, the length falls short of the list. */
    Slice after = slice_after(slice_from(rest, MIN(length, rest.size)), "<?xml");
    Slice list = slice_from(rest, rest.size - (after.data ? after.size + strlen("<?xml") : 0));
    return mail_read(input, start, rest.size - list.size, output, error) &&
           (list.size == 0 ||
            xml_read(source_of_slice(&list), &handlers, &(List){.output = output}, output, error));
}

static Match match_emlx(const Input *input)
{
    Slice head = input->head;
    return take_length(&head) && mail_headers_recognise(head) ? MATCH_CONTAINER : MATCH_NONE;
}

const Extractor extractor_emlx = {
    .name = "emlx",
    .version = 4,
    .type = "message/x-emlx",
    .match = match_emlx,
    .extract = extract_emlx,
};
