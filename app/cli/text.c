#include "app/cli/commands.h"
#include "app/cli/described.h"
#include "base/encoding.h"
#include "base/notice.h"
#include "discovery/worker_utf8.h"

#include <unistd.h>

static bool print_plainly(G_GNUC_UNUSED void *context, Slice piece, GError **error)
{
    g_autofree char *text = slice_dup_text(piece);
    print_raw(text);
    return output_check(error);
}

/* Of all that steers a terminal, only line ends and tabs get through. */
static bool print_harmlessly(G_GNUC_UNUSED void *context, Slice piece, GError **error)
{
    g_autofree char *text = slice_dup_text(piece);
    for (const char *at = text; *at; at += *at != '\0') {
        g_autofree char *run = g_strndup(at, strcspn(at, "\t\n\r\f"));
        g_autofree char *safe = escape_terminal(run);
        print_raw(safe);
        at += strlen(run);
        if (*at && !g_str_has_prefix(at, "\r\n"))
            print_raw(*at == '\t' ? "\t" : "\n");
    }
    return output_check(error);
}

static bool print_in_string(G_GNUC_UNUSED void *context, Slice piece, GError **error)
{
    g_autoptr(Json) string = json_stringn((const char *)piece.data, piece.size);
    if (!string)
        return fail(error, FAULT_DAMAGED, "the stored text is not UTF-8");
    print_json_part(string, "\"", "\"");
    return output_check(error);
}

static bool stream(const Described *described, Sink sink, GError **error)
{
    TextJoiner joiner = {.next = sink};
    Slice address = described->item.text;
    return address.size == 0 ||
           (store_read(described->archive->store, address, text_joiner_sink(&joiner), error) &&
            text_joiner_finish(&joiner, error));
}

/* The text can be far larger than memory, so the object is printed in pieces. */
static bool print_as_json(const Described *described, GError **error)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "id", json_string(id_text(described->id).text));
    json_put(object, "reason", json_of_bytes(described->item.reason));
    json_put(object, "message", json_of_bytes(described->item.message));
    json_put(object, "text", json_string(""));
    print_json_part(object, "", "\"}");
    if (!stream(described, (Sink){print_in_string, NULL}, error))
        return false;
    print_raw("\"}\n");
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Described) described = {0};
    if (!invocation_parse(invocation, NULL, 1, 1, error) ||
        !described_open(&described, invocation, invocation->operands[0], error))
        return false;
    if (invocation->json)
        return print_as_json(&described, error);
    Sink sink = {isatty(STDOUT_FILENO) ? print_harmlessly : print_plainly, NULL};
    if (!stream(&described, sink, error))
        return false;
    print_flush();
    const ItemDetail *item = &described.item;
    if (item->reason)
        notice("this may not be all of its text (%s): %s", item->reason,
               item->message ? item->message : item->type);
    return true;
}

const Command command_text = {"text", "ID|PATH", "Print the text that was extracted from an item",
                              run};
