#include "discovery/extract/office/flow.h"

#include "base/text_tree.h"

/* Asides nested deeper share the last level. Labels past so many are no longer remembered. */
enum { LEVELS = 8, REMEMBERED_MOST = 100 * 1000, LABELS_HELD = 1024 * 1024 };

typedef struct {
    GString *now;
    GString *before; /* in use only if `differs` */
    GString *cut;    /* the latest stretch of removed text */
    GString *asides;
    char *number;
    bool differs, has_removal, in_withdrawal;
} Level;

struct Flow {
    Output *output;
    size_t depth;
    Level levels[LEVELS];
    GString *labels;
    GTree *seen;
};

bool text_is_blank(Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!g_ascii_isspace(text.data[i]))
            return false;
    return true;
}

Flow *flow_new(Output *output)
{
    Flow *flow = g_new0(Flow, 1);
    flow->output = output;
    for (Level *level = flow->levels; level < flow->levels + LEVELS; level++)
        *level = (Level){.now = g_string_new(NULL),
                         .before = g_string_new(NULL),
                         .cut = g_string_new(NULL),
                         .asides = g_string_new(NULL)};
    flow->labels = g_string_new(NULL);
    flow->seen = text_tree_new(NULL);
    return flow;
}

static Level *current(Flow *flow)
{
    return &flow->levels[MIN(flow->depth, LEVELS - 1)];
}

static void end_line(GString *lines)
{
    if (lines->len && lines->str[lines->len - 1] != '\n')
        g_string_append_c(lines, '\n');
}

static void add_line(GString *lines, Slice text)
{
    end_line(lines);
    buffer_append(lines, text);
    g_string_append_c(lines, '\n');
}

/* Moves `text` from `level` to the one outside it. */
static void pass_on(Flow *flow, Level *level, GString *text)
{
    Slice line = slice_of_buffer(text);
    while (line.size && g_ascii_isspace(line.data[line.size - 1]))
        line.size--;
    if (line.size && level > flow->levels) {
        add_line(level[-1].asides, line);
    } else if (line.size) {
        output_text(flow->output, line);
        output_text(flow->output, slice_of_text("\n"));
    }
    g_string_truncate(text, 0);
}

static bool is_in_word(const char *byte)
{
    return g_ascii_isalnum(*byte) || (uint8_t)*byte >= 0x80;
}

/* Removed text that touches other letters would not be found as a word in either wording. */
static void end_cut(Level *level, Slice next)
{
    const GString *cut = level->cut, *before = level->before;
    if (!cut->len)
        return;
    const char *first = before->str + before->len - cut->len;
    if ((first > before->str && is_in_word(first - 1) && is_in_word(first)) ||
        (next.size && is_in_word((const char *)next.data) && is_in_word(first + cut->len - 1)))
        add_line(level->asides, slice_of_buffer(cut));
    g_string_truncate(level->cut, 0);
}

void flow_text(Flow *flow, Slice text, Wording wording)
{
    Level *level = current(flow);
    if (level->in_withdrawal != (wording == WORDING_WITHDRAWN))
        end_line(level->asides);
    level->in_withdrawal = wording == WORDING_WITHDRAWN;
    if (level->in_withdrawal) {
        buffer_append(level->asides, text);
        return;
    }
    if (wording != WORDING_KEPT && !level->differs) {
        buffer_append(level->before, slice_of_buffer(level->now));
        level->differs = true;
    }
    if (wording == WORDING_KEPT)
        end_cut(level, text);
    if (wording != WORDING_ADDED && level->differs)
        buffer_append(level->before, text);
    buffer_append(wording == WORDING_REMOVED ? level->cut : level->now, text);
    level->has_removal |= wording == WORDING_REMOVED;
}

void flow_number(Flow *flow, const char *number)
{
    Level *level = current(flow);
    if (!number)
        return;
    g_free(level->number);
    level->number = g_strconcat(number, " ", NULL);
}

void flow_break(Flow *flow)
{
    Level *level = current(flow);
    end_cut(level, (Slice){0});
    if (level->number) {
        g_string_prepend(level->now, level->number);
        g_string_prepend(level->before, level->number);
        g_clear_pointer(&level->number, g_free);
    }
    pass_on(flow, level, level->now);
    if (level->has_removal)
        pass_on(flow, level, level->before);
    g_string_truncate(level->before, 0);
    level->differs = level->has_removal = false;
    pass_on(flow, level, level->asides);
}

static bool is_new(Flow *flow, Slice text)
{
    g_autofree char *key = slice_dup_text(text);
    if (g_tree_lookup(flow->seen, key))
        return false;
    if (g_tree_nnodes(flow->seen) < REMEMBERED_MOST)
        g_tree_insert(flow->seen, g_steal_pointer(&key), flow);
    return true;
}

static bool is_stock_prompt(const char *text)
{
    static const char *const prompts[] = {
        "Click to edit Master title style",
        "Click to edit Master subtitle style",
        "Click to edit Master text styles",
        "Edit Master text styles",
        "Click icon to add picture",
        "Second level",
        "Third level",
        "Fourth level",
        "Fifth level",
        "Click to edit the title text format",
        "Click to edit the outline text format",
        "Click to edit the notes format",
        "Click to move the slide",
        "‹#›",
        "Second Outline Level",
        "Third Outline Level",
        "Fourth Outline Level",
        "Fifth Outline Level",
        "Sixth Outline Level",
        "Seventh Outline Level",
        NULL,
    };
    return g_strv_contains(prompts, text);
}

void flow_break_echo(Flow *flow, Echo echo)
{
    Level *level = current(flow);
    end_cut(level, (Slice){0});
    GString *wordings[] = {level->now, level->has_removal ? level->before : NULL, NULL};
    for (GString **text = wordings; *text && echo != ECHO_NONE; text++)
        if ((echo == ECHO_TEMPLATE && is_stock_prompt((*text)->str)) ||
            (!is_new(flow, slice_of_buffer(*text)) && echo != ECHO_ORIGINAL))
            g_string_truncate(*text, 0);
    flow_break(flow);
}

void flow_enter(Flow *flow)
{
    if (flow->depth >= LEVELS - 1)
        flow_break(flow);
    flow->depth++;
}

void flow_leave(Flow *flow)
{
    flow_break(flow);
    flow->depth--;
    Level *level = current(flow);
    if (!level->now->len && !level->differs && !level->number)
        pass_on(flow, level, level->asides);
}

void flow_aside(Flow *flow, Slice text)
{
    Level *level = current(flow);
    if (level->in_withdrawal)
        end_line(level->asides);
    level->in_withdrawal = false;
    buffer_append(level->asides, text);
}

void flow_aside_break(Flow *flow)
{
    end_line(current(flow)->asides);
}

void flow_label(Flow *flow, Slice text)
{
    if (!text_is_blank(text) && is_new(flow, text))
        add_line(flow->labels, text);
    if (flow->labels->len > LABELS_HELD)
        pass_on(flow, flow->levels, flow->labels);
}

void flow_link(Flow *flow, Slice address)
{
    g_autofree char *escaped = slice_dup_text(address);
    g_autofree char *plain = g_uri_unescape_string(escaped, NULL);
    flow_label(flow, plain && g_utf8_validate(plain, -1, NULL) ? slice_of_text(plain) : address);
}

void flow_finish(Flow *flow)
{
    flow_break(flow);
    pass_on(flow, flow->levels, flow->labels);
}

void flow_free(Flow *flow)
{
    for (Level *level = flow->levels; level < flow->levels + LEVELS; level++) {
        g_string_free(level->now, true);
        g_string_free(level->before, true);
        g_string_free(level->cut, true);
        g_string_free(level->asides, true);
        g_free(level->number);
    }
    g_string_free(flow->labels, true);
    g_tree_unref(flow->seen);
    g_free(flow);
}
