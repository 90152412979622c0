#include "discovery/extract/text/rtf_flow.h"

enum { BODY_HELD = 64 * 1024 };

void flow_init(Flow *flow, Output *output)
{
    *flow = (Flow){.output = output, .former = g_string_new(NULL)};
    for (size_t i = 0; i < FLOW_LEVELS; i++)
        flow->levels[i] = g_string_new(NULL);
}

static void end_line(GString *text)
{
    if (text->len && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
}

static void send_body(Flow *flow)
{
    output_text(flow->output, slice_of_buffer(flow->levels[0]));
    g_string_truncate(flow->levels[0], 0);
}

GString *flow_at(Flow *flow, unsigned level)
{
    level = MIN(level, FLOW_LEVELS - 1);
    if (level > flow->last)
        end_line(flow->levels[level]);
    flow->last = level;
    if (flow->levels[0]->len > BODY_HELD)
        send_body(flow);
    return flow->levels[level];
}

void flow_note_run(Flow *flow, RunKind kind, Slice text)
{
    if (!flow->changed && (kind == RUN_DELETED || kind == RUN_INSERTED)) {
        Slice body = slice_of_buffer(flow->levels[0]);
        buffer_append(flow->former,
                      slice_first(body, body.size - (kind == RUN_INSERTED ? text.size : 0)));
        flow->changed = true;
    }
    if (flow->changed && (kind == RUN_KEPT || kind == RUN_DELETED))
        buffer_append(flow->former, text);
}

void flow_end_paragraph(Flow *flow, unsigned level)
{
    level = MIN(level, FLOW_LEVELS - 1);
    GString *text = flow->levels[level];
    if (level == 0)
        g_string_append_c(text, '\n');
    end_line(text);
    for (size_t above = level + 1; above < FLOW_LEVELS; above++) {
        buffer_append(text, slice_of_buffer(flow->levels[above]));
        g_string_truncate(flow->levels[above], 0);
        end_line(text);
    }
    if (level > 0)
        return;
    buffer_append(text, slice_of_buffer(flow->former));
    end_line(text);
    g_string_truncate(flow->former, 0);
    flow->changed = false;
    send_body(flow);
}

/* Word writes a word that has its reading above it as the field EQ \o(\s\up 9(reading),word). */
static char *word_under_reading(const GString *aside)
{
    const char *line = memrchr(aside->str, '\n', aside->len);
    line = line ? line + 1 : aside->str;
    const char *raised = strncmp(line + strspn(line, " "), "EQ ", 3) ? NULL : strstr(line, "\\up");
    const char *end = raised ? strchr(raised, ')') : NULL;
    bool parted = end && (end[1] == ',' || end[1] == ';');
    return parted ? g_strndup(end + 2, strcspn(end + 2, ")")) : NULL;
}

void flow_end_aside(Flow *flow, unsigned level)
{
    g_autofree char *word = level ? NULL : word_under_reading(flow->levels[1]);
    flow_end_paragraph(flow, level + 1);
    if (!word)
        return;
    g_string_append(flow_at(flow, 0), word);
    flow_note_run(flow, RUN_KEPT, slice_of_text(word));
}

void flow_clear(Flow *flow)
{
    g_string_free(flow->former, true);
    for (size_t i = 0; i < FLOW_LEVELS; i++)
        g_string_free(flow->levels[i], true);
}
