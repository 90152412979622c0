#include "discovery/extract/text/rtf_flow.h"

enum { BODY_HELD = 64 * 1024 };

void flow_init(Flow *flow, Output *output)
{
    *flow = (Flow){.output = output};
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
    if (level == 0)
        send_body(flow);
}

void flow_clear(Flow *flow)
{
    for (size_t i = 0; i < FLOW_LEVELS; i++)
        g_string_free(flow->levels[i], true);
}
