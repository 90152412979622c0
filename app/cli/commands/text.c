#include "app/cli/commands.h"
#include "app/cli/outfile.h"
#include "app/cli/viewed.h"
#include "base/encoding.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/query/portion.h"

#include <inttypes.h>
#include <unistd.h>

enum { LIMIT_MOST = 10 * 1000 * 1000 };

/* What is printed: all from `offset` on, or else only the portion. */
typedef struct {
    const Viewed *viewed;
    uint64_t size, offset;
    Portion portion;
    uint64_t bytes, characters; /* that have been passed */
    bool any_match;
} Reader;

static void reader_clear(Reader *reader)
{
    portion_clear(&reader->portion);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static bool stream_text(void *context, Sink sink, GError **error)
{
    const Viewed *viewed = ((Reader *)context)->viewed;
    return viewed->item.text.size == 0 ||
           store_read(viewed->archive->store, viewed->item.text, sink, error);
}

static bool each_run(Reader *reader, Seeking seeking, RunFunc *each, GError **error)
{
    if (reader->portion.text)
        return portion_each_run(&reader->portion, each, reader, error);
    g_autoptr(Highlighter) highlighter = highlighter_new(seeking, reader->offset, each, reader);
    return stream_text(reader, highlighter_sink(highlighter), error) &&
           highlighter_finish(highlighter, error);
}

static bool print_plainly(G_GNUC_UNUSED void *context, Slice run, G_GNUC_UNUSED bool match,
                          GError **error)
{
    g_autofree char *text = slice_dup_text(run);
    print_raw(text);
    return output_check(error);
}

/* Of all that steers a terminal, only line ends and tabs get through. */
static bool print_harmlessly(G_GNUC_UNUSED void *context, Slice run, bool match, GError **error)
{
    print_styled_text(match ? STYLE_MATCH : STYLE_PLAIN, run);
    return output_check(error);
}

static bool print_in_string(void *context, Slice run, G_GNUC_UNUSED bool match, GError **error)
{
    ((Reader *)context)->bytes += run.size;
    g_autoptr(Json) string = json_stringn((const char *)run.data, run.size);
    if (!string)
        return fail(error, FAULT_DAMAGED, "the stored text is not UTF-8");
    print_json_part(string, "\"", "\"");
    return output_check(error);
}

static bool print_highlight(void *context, Slice run, bool match, GError **error)
{
    Reader *reader = context;
    uint64_t start = reader->characters;
    for (size_t i = 0; i < run.size; i++)
        reader->characters += (run.data[i] & 0xc0) != 0x80;
    if (match)
        print_styled(STYLE_PLAIN, "%s[%" PRIu64 ",%" PRIu64 "]", reader->any_match ? "," : "",
                     start, reader->characters);
    reader->any_match |= match;
    return output_check(error);
}

static Json *json_of_offset(uint64_t offset)
{
    return offset ? json_of_count(offset) : json_null();
}

/* The text and its matches can be far larger than memory, so the object is printed in pieces. */
static bool print_as_json(Reader *reader, GError **error)
{
    const Viewed *viewed = reader->viewed;
    const Portion *portion = &reader->portion;
    g_autoptr(Json) head = json_pack("{ss so so ss}", "id", id_text(viewed->id).text, "reason",
                                     json_of_bytes(viewed->item.reason), "message",
                                     json_of_bytes(viewed->item.message), "text", "");
    print_json_part(head, "", "\"}");
    if (!each_run(reader, (Seeking){0}, print_in_string, error))
        return false;
    print_raw("\",\"highlights\":[");
    Seeking seeking = viewed_seeking(viewed);
    if (seeking_has_words(seeking) && !each_run(reader, seeking, print_highlight, error))
        return false;
    uint64_t end = portion->next ? portion->next : reader->size;
    g_autoptr(Json) tail =
        json_pack("{so so so so}", "offset", json_of_count(end - reader->bytes), "size",
                  json_of_count(reader->size), "next", json_of_offset(portion->next), "next_hit",
                  json_of_offset(portion->next_hit));
    print_raw("],");
    print_json_part(tail, "{", "");
    print_raw("\n");
    return true;
}

static bool print_as_text(Reader *reader, GError **error)
{
    bool terminal = isatty(STDOUT_FILENO);
    if (!each_run(reader, terminal ? viewed_seeking(reader->viewed) : (Seeking){0},
                  terminal ? print_harmlessly : print_plainly, error))
        return false;
    print_flush();
    if (reader->portion.next)
        notice("the text goes on at --offset %" PRIu64, reader->portion.next);
    if (reader->portion.next_hit)
        notice("the next hit is in the portion at --offset %" PRIu64, reader->portion.next_hit);
    const ItemDetail *item = &reader->viewed->item;
    if (item->reason)
        notice("this may not be all of its text (%s): %s", item->reason,
               item->message ? item->message : item->type);
    return true;
}

static bool print_html(Viewed *viewed, GError **error)
{
    if (isatty(STDOUT_FILENO))
        return fail(error, FAULT_REFUSED, "this is a page for a browser; send it to a file");
    Lectern *lectern = viewed_lectern(viewed, "", error);
    g_autoptr(Outfile) out = lectern ? outfile_create(NULL, error) : NULL;
    if (!out || lectern_html(lectern, viewed->archive, outfile_sink(out), error))
        return out;
    g_prefix_error(error, "%s: ", id_text(viewed->id).text);
    return false;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Viewed) viewed = {0};
    g_autofree char *offset = NULL, *limit_text = NULL;
    gboolean html = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("offset", &offset, "N", "Start at this byte of the text"),
        OPTION_TEXT("limit", &limit_text, "N", "Print a portion of up to so many bytes"),
        OPTION_FLAG("html", &html, "Write its HTML as a page that can run and fetch nothing"),
        OPTIONS_HIGHLIGHT(&viewed),
        {0},
    };
    g_auto(Reader) reader = {.viewed = &viewed};
    uint64_t limit = 0;
    if (!invocation_parse(invocation, options, 1, 1, error) || !output_choose_color(NULL, error) ||
        !option_number("limit", limit_text, 1, &limit, error))
        return false;
    if (limit > LIMIT_MOST)
        return fail(error, FAULT_REFUSED, "--limit may be at most %d; without it, all is printed",
                    LIMIT_MOST);
    if (offset && !decimal_parse(offset, &reader.offset))
        return fail(error, FAULT_REFUSED, "--offset cannot be '%s'; give a whole number", offset);
    if (html && (offset || limit))
        return invocation_refuse(invocation, error, "--html gives the whole page");
    if (!viewed_open(&viewed, invocation, error))
        return false;
    if (html)
        return print_html(&viewed, error);
    reader.size = address_size(viewed.item.text);
    if (reader.offset > reader.size)
        return fail(error, FAULT_REFUSED, "the text of %s has only %s", id_text(viewed.id).text,
                    counted(reader.size, "byte", "bytes").text);
    return (!limit || portion_read(&reader.portion, viewed_seeking(&viewed), stream_text, &reader,
                                   reader.size, reader.offset, limit, error)) &&
           (invocation->json ? print_as_json : print_as_text)(&reader, error);
}

const Command command_text = {"text", "ID|PATH", "Print the text that was extracted from an item",
                              run};
