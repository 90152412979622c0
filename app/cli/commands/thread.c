#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/hit_json.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/review/conversation.h"
#include "discovery/search/threads.h"

enum { INDENT = 2, LEVELS_SHOWN = 20 };

typedef struct {
    Scope *scope;
    bool json;
    const Turn *turn;
    Json *object;
} Printing;

static char *field_text(Scope *scope, const char *name, const Hit *hit, GError **error)
{
    const Field *field = value_field(scope, name, error);
    g_auto(Value) value = {0};
    if (!field || !value_read(scope, field, hit, &value, error))
        return NULL;
    char *text = value_text(scope, field, &value);
    return text ? g_strdelimit(text, "\t", ' ') : g_strdup("");
}

static void print_margin(const Turn *turn)
{
    print_styled(STYLE_PLAIN, "%c %*s", turn->inclusive ? '*' : ' ',
                 INDENT * (int)MIN(turn->depth, LEVELS_SHOWN), "");
    if (turn->depth > LEVELS_SHOWN)
        print_styled(STYLE_FAINT, "(level %u) ", turn->depth);
}

static void print_message(const Printing *printing, const Hit *hit, const char *from,
                          const char *subject)
{
    const Turn *turn = printing->turn;
    int64_t date = hit->item->measures[MEASURE_DATE];
    TimestampText time =
        timestamp_text_in(date == TIMESTAMP_UNKNOWN ? 0 : date, printing->scope->dialect.zone);
    print_margin(turn);
    print_styled(STYLE_ID, "%s  ", id_text(hit->id).text);
    print_styled(STYLE_FAINT, "%.16s  ",
                 date == TIMESTAMP_UNKNOWN ? "undated" : g_strdelimit(time.text, "T", ' '));
    print_styled(STYLE_PATH, "%s", from);
    print_styled(STYLE_PLAIN, "  %s", subject);
    if (hit->item->reason)
        print_styled(STYLE_FAINT, "  (%s)", hit->item->reason);
    if (turn->copies)
        print_styled(STYLE_FAINT, "  (%s)",
                     counted(turn->copies->len, "duplicate", "duplicates").text);
    print_raw("\n");
}

static bool take_message(void *context, const Hit *hit, GError **error)
{
    Printing *printing = context;
    g_autofree char *from = field_text(printing->scope, "from", hit, error);
    g_autofree char *subject = from ? field_text(printing->scope, "subject", hit, error) : NULL;
    if (!subject)
        return false;
    json_object_update_new(printing->object, hit_json(hit));
    json_put(printing->object, "from", json_of_bytes(*from ? from : NULL));
    json_put(printing->object, "subject", json_of_bytes(*subject ? subject : NULL));
    if (!printing->json)
        print_message(printing, hit, from, subject);
    return true;
}

static bool add_id(void *ids, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_array_append_new(ids, json_string(id_text(hit->id).text));
    return true;
}

static void print_gap(const Turn *turn)
{
    print_margin(turn);
    if (turn->outside)
        print_styled(STYLE_FAINT, "(outside the scope)");
    else
        print_styled(STYLE_FAINT, "(not held%s%s)", turn->message_id ? ": " : "",
                     turn->message_id ? turn->message_id : "");
    print_raw("\n");
}

static bool print_turn(Scope *scope, bool json, const GArray *turns, unsigned place, GError **error)
{
    const Turn *turn = &g_array_index(turns, Turn, place);
    bool gap = turn->slot == SLOT_NONE;
    g_autoptr(Json) object = json_pack("{sn}", "id");
    Json *copies = json_array();
    json_put(object, "turn", json_of_count(place + 1));
    json_put(object, "answers",
             turn->answers == SLOT_NONE ? json_null() : json_of_count(turn->answers + 1));
    json_put(object, "depth", json_of_count(turn->depth));
    json_put(object, "gap", json_of_bytes(gap ? (turn->outside ? "outside" : "missing") : NULL));
    json_put(object, "missing_id", json_of_bytes(turn->message_id));
    json_put(object, "inclusive", json_boolean(turn->inclusive));
    json_put(object, "duplicates", copies);
    for (unsigned i = 0; json && turn->copies && i < turn->copies->len; i++)
        if (!searcher_visit(scope->searcher, g_array_index(turn->copies, uint32_t, i), add_id,
                            copies, error))
            return false;
    if (!gap && !searcher_visit(scope->searcher, turn->slot, take_message,
                                &(Printing){scope, json, turn, object}, error))
        return false;
    if (json)
        print_json(object);
    else if (gap)
        print_gap(turn);
    return output_check(error);
}

static void print_total(const GArray *turns)
{
    uint64_t held = 0, inclusive = 0, folded = 0, outside = 0;
    for (unsigned i = 0; i < turns->len; i++) {
        const Turn *turn = &g_array_index(turns, Turn, i);
        held += turn->slot != SLOT_NONE;
        inclusive += turn->inclusive;
        outside += turn->outside;
        folded += turn->copies ? turn->copies->len : 0;
    }
    notice("%s, %s of them inclusive (*); %s folded; %s referred to and not held",
           counted(held, "message", "messages").text, count_text(inclusive).text,
           counted(folded, "duplicate", "duplicates").text,
           count_text(turns->len - held - outside).text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(InquiryOptions) asked = {0};
    g_autofree char *color = NULL;
    const GOptionEntry options[] = {
        OPTIONS_SCOPE(&asked), OPTION_TEXT("color", &color, "WHEN", "auto, always or never"), {0}};
    uint32_t thread = 0;
    if (!invocation_parse(invocation, options, 1, 1, error) || !output_choose_color(color, error) ||
        !inquiry_open(&asked, invocation, NULL, error) ||
        !thread_of_id(asked.searcher, invocation->operands[0], &thread, error))
        return false;
    g_autoptr(Scope) scope = scope_open(asked.searcher, &asked.inquiry, error);
    g_autoptr(GArray) turns = scope ? conversation_of(scope, thread, error) : NULL;
    if (!turns)
        return false;
    for (unsigned i = 0; i < turns->len; i++)
        if (!print_turn(scope, invocation->json, turns, i, error))
            return false;
    print_warnings(scope);
    print_total(turns);
    return check_searched_all(asked.searcher, error);
}

const Command command_thread = {
    "thread", "ID",
    "Show the conversation that a message belongs to\n\n"
    "Each reply stands under what it answers, and copies are shown once. A message marked * is\n"
    "inclusive: some of its text or attachments is in no later reply, so it must be read.",
    run};
