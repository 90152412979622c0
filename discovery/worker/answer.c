#include "discovery/worker/answer.h"

#include "base/fault.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "base/wire.h"
#include "discovery/worker/utf8.h"

/* The years 1 to 9999. */
static const int64_t DATE_FIRST = -62135596800 * G_USEC_PER_SEC;
static const int64_t DATE_END = 253402300800 * G_USEC_PER_SEC;

Answer *answer_new(const char *scratch, const WorkerSetup *setup, const WorkerJob *job,
                   const WorkerHandler *handler)
{
    Answer *answer = g_new(Answer, 1);
    *answer = (Answer){.scratch = scratch, .setup = setup, .job = job, .handler = handler};
    answer->reading = reading_new(scratch);
    answer->own_allowance = allowance_for(setup, spool_size(job->content), NULL);
    answer->allowance = job->allowance ? job->allowance : &answer->own_allowance;
    return answer;
}

void answer_refuse(Answer *answer, const char *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Whatever the worker had found wrong, that the reading was cut short matters more. */
    g_clear_pointer(&answer->reading->reason, g_free);
    g_clear_pointer(&answer->reading->message, g_free);
    reading_set_reason(answer->reading, reason, message);
    answer->state = ANSWER_REFUSED;
}

void answer_refuse_nonsense(Answer *answer)
{
    answer_refuse(answer, REASON_CRASHED, "the parser gave an answer that makes no sense");
}

static const char *checked_text(Wire *wire, size_t most)
{
    const char *text = wire_text(wire);
    if (strlen(text) <= most && text_is_clean(slice_of_text(text)))
        return text;
    wire->broken = true;
    return "";
}

static void take_label(Wire *wire, char **label)
{
    const char *text = checked_text(wire, LABEL_MOST);
    if (!*text) {
        wire->broken = true;
        return;
    }
    g_free(*label);
    *label = g_strdup(text);
}

static void take_date(const Wire *wire, int64_t *date)
{
    if ((int64_t)wire->number >= DATE_FIRST && (int64_t)wire->number < DATE_END)
        *date = (int64_t)wire->number;
}

static void take_property(Answer *answer, Wire *wire)
{
    const char *name = checked_text(wire, LABEL_MOST);
    if (!*name || !wire_next(wire) || wire->field != FACT_VALUE)
        wire->broken = true;
    const char *value = checked_text(wire, PROPERTY_MOST);
    if (wire->broken)
        return;
    answer->property_bytes += strlen(name) + strlen(value);
    if (answer->reading->properties->len < PROPERTIES_MOST &&
        answer->property_bytes <= PROPERTY_BYTES_MOST)
        reading_add_property(answer->reading, name, value);
    else
        reading_set_reason(answer->reading, REASON_LIMIT, "it has too many properties to keep");
}

static void take_reason(Answer *answer, Wire *wire)
{
    static const char *const known[] = {REASON_UNSUPPORTED, REASON_ENCRYPTED, REASON_CORRUPT,
                                        REASON_LIMIT,       REASON_NEEDS_OCR, REASON_ILLEGIBLE,
                                        REASON_OFF,         REASON_CRASHED,   NULL};
    const char *reason = wire_text(wire);
    if (!g_strv_contains(known, reason) || !wire_next(wire) || wire->field != FACT_MESSAGE)
        wire->broken = true;
    const char *message = checked_text(wire, LABEL_MOST);
    if (!wire->broken)
        reading_set_reason(answer->reading, reason, message);
}

static bool note_unclean(void *clean, Slice bytes, GError **error)
{
    *(bool *)clean &= text_is_clean(bytes);
    return interrupt_check(error);
}

static bool take_verbatim(Answer *answer, Wire *wire, GError **error)
{
    const Spool *content = answer->job->content;
    bool sound = !answer->reading->verbatim && spool_size(answer->reading->text) == 0 &&
                 spool_size(content) <= answer->setup->text;
    TextJoiner joiner = {.next = {note_unclean, &sound}};
    if (sound && (!spool_stream(content, text_joiner_sink(&joiner), error) ||
                  !text_joiner_finish(&joiner, error)))
        return false;
    if (sound)
        answer->reading->verbatim = true;
    else
        wire->broken = true;
    return true;
}

static bool take_facts(Answer *answer, Slice payload, GError **error)
{
    Reading *reading = answer->reading;
    Wire wire = {.rest = payload};
    while (wire_next(&wire)) {
        switch (wire.field) {
        case FACT_TYPE:
            take_label(&wire, &reading->type);
            break;
        case FACT_EXTRACTOR:
            take_label(&wire, &reading->extractor);
            break;
        case FACT_DATE:
            take_date(&wire, &reading->date);
            break;
        case FACT_PROGRESS:
            answer->progressed = ++answer->steps <= answer->setup->children;
            break;
        case FACT_CONTAINER:
            reading->container = true;
            break;
        case FACT_VERBATIM:
            if (!take_verbatim(answer, &wire, error))
                return false;
            break;
        case FACT_NAME:
            take_property(answer, &wire);
            break;
        case FACT_REASON:
            take_reason(answer, &wire);
            break;
        default:
            wire.broken = true;
        }
    }
    if (wire.broken)
        answer_refuse_nonsense(answer);
    return true;
}

static bool take_text(Answer *answer, Slice text, GError **error)
{
    Reading *reading = answer->reading;
    /* A sound worker stops at the limit by itself. */
    if (!reading->verbatim && text_is_clean(text) &&
        text.size <= answer->setup->text - spool_size(reading->text))
        return spool_write(reading->text, text, error);
    answer_refuse_nonsense(answer);
    return true;
}

static void drop_child(Answer *answer)
{
    g_clear_pointer(&answer->child_name, g_free);
    g_clear_pointer(&answer->child_place, g_free);
    g_clear_pointer(&answer->child_charset, g_free);
    g_clear_pointer(&answer->child_folder, g_free);
    g_clear_pointer(&answer->child, spool_free);
}

static void open_child(Answer *answer, Slice payload)
{
    Wire wire = {.rest = payload, .broken = answer->child != NULL};
    answer->child_date = TIMESTAMP_UNKNOWN;
    while (wire_next(&wire)) {
        if (wire.field == CHILD_NAME)
            take_label(&wire, &answer->child_name);
        else if (wire.field == CHILD_PLACE)
            take_label(&wire, &answer->child_place);
        else if (wire.field == CHILD_CHARSET)
            take_label(&wire, &answer->child_charset);
        else if (wire.field == CHILD_FOLDER)
            take_label(&wire, &answer->child_folder);
        else if (wire.field == CHILD_DATE)
            take_date(&wire, &answer->child_date);
    }
    if (wire.broken || !answer->child_name || !answer->child_place)
        answer_refuse_nonsense(answer);
    else if (!allowance_take(answer->allowance, 1, 0))
        answer_refuse(answer, REASON_LIMIT, "%s", allowance_lack(answer->allowance));
    else
        answer->child = spool_new(answer->scratch);
}

static bool take_child_bytes(Answer *answer, Slice bytes, GError **error)
{
    if (allowance_take(answer->allowance, 0, bytes.size))
        return spool_write(answer->child, bytes, error);
    answer_refuse(answer, REASON_LIMIT, "%s", allowance_lack(answer->allowance));
    return true;
}

static bool close_child(Answer *answer, GError **error)
{
    WorkerChild child = {answer->child_name,   answer->child_place, answer->child_charset,
                         answer->child_folder, answer->child_date,  answer->child};
    answer->progressed = true;
    bool taken = answer->handler->child(answer->handler->context, answer->job, &child, error);
    drop_child(answer);
    return taken;
}

bool answer_take(Answer *answer, Frame frame, GError **error)
{
    answer->begun = true;
    if (frame.kind == FRAME_FACTS)
        return take_facts(answer, frame.payload, error);
    if (frame.kind == FRAME_TEXT)
        return take_text(answer, frame.payload, error);
    if (frame.kind == FRAME_CHILD_BYTES && answer->child)
        return take_child_bytes(answer, frame.payload, error);
    if (frame.kind == FRAME_CHILD_END && answer->child)
        return close_child(answer, error);

    if (frame.kind == FRAME_CHILD)
        open_child(answer, frame.payload);
    else if (frame.kind == FRAME_DONE && !answer->child)
        answer->state = ANSWER_DONE;
    else
        answer_refuse_nonsense(answer);
    return true;
}

void answer_free(Answer *answer)
{
    drop_child(answer);
    reading_free(answer->reading);
    g_free(answer);
}
