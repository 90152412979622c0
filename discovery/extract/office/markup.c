#include "discovery/extract/office/markup.h"

#include "base/text_tree.h"
#include "discovery/extract/office/symbol.h"
#include "discovery/extract/office/vocabularies.h"

static const Rule NO_RULE = {0};

static void listed_clear(void *data)
{
    Listed *listed = data;
    g_free(listed->relation);
    g_free(listed->title);
}

Markup *markup_new(Output *output)
{
    Markup *markup = g_new(Markup, 1);
    *markup = (Markup){
        .output = output,
        .flow = flow_new(output),
        .listed = g_array_new(false, false, sizeof(Listed)),
        .hiding_styles = text_tree_new(NULL),
        .frames = g_array_new(false, false, sizeof(Frame)),
        .numbering = numbering_new(),
        .cache_fields = g_string_new(NULL),
        .gathered = g_string_new(NULL),
    };
    markup->book = book_new(markup->flow, output);
    g_array_set_clear_func(markup->listed, listed_clear);
    g_array_append_vals(markup->frames, &(Frame){.rule = &NO_RULE}, 1);
    return markup;
}

void markup_finish(Markup *markup)
{
    book_put_unused_strings(markup->book);
    flow_finish(markup->flow);
    output_document_times(markup->output, markup->created, markup->saved);
    uint64_t pages = markup->pages_counted ? markup->pages_counted : markup->pages_stated;
    g_autofree char *count = pages ? g_strdup_printf("%" G_GUINT64_FORMAT, pages) : NULL;
    output_property(markup->output, "pages", count);
}

void markup_free(Markup *markup)
{
    book_free(markup->book);
    flow_free(markup->flow);
    g_array_unref(markup->listed);
    g_free(markup->name);
    g_tree_unref(markup->hiding_styles);
    g_free(markup->author);
    g_clear_pointer(&markup->created, g_date_time_unref);
    g_clear_pointer(&markup->saved, g_date_time_unref);
    numbering_free(markup->numbering);
    g_string_free(markup->cache_fields, true);
    g_array_unref(markup->frames);
    g_string_free(markup->gathered, true);
    g_free(markup);
}

Frame *markup_frame(const Markup *markup, size_t outwards)
{
    size_t last = markup->frames->len - 1;
    return &g_array_index(markup->frames, Frame, last - MIN(outwards, last));
}

bool markup_is_within(const Markup *markup, size_t outwards, const char *name)
{
    return g_strcmp0(markup_frame(markup, outwards)->rule->name, name) == 0;
}

static void note_text(Markup *markup, const Frame *frame)
{
    markup->pieces++;
    for (unsigned kind = 0; frame->hides >> kind; kind++)
        if (frame->hides & HIDES(kind))
            output_hidden(markup->output, kind);
}

void markup_text(Markup *markup, Slice text)
{
    const Frame *frame = markup_frame(markup, 0);
    if (!text_is_blank(text))
        note_text(markup, frame);
    if (frame->is_gathered)
        buffer_append(markup->gathered, text);
    else if (frame->is_code)
        flow_aside(markup->flow, text);
    else
        flow_text(markup->flow, text, frame->wording);
}

static void on_text(void *context, Slice text)
{
    Markup *markup = context;
    const Frame *frame = markup_frame(markup, 0);
    if (markup->skipped)
        return;
    if (frame->is_text && frame->is_symbol) {
        g_autoptr(GString) shown = g_string_new(NULL);
        symbol_append_text(shown, text);
        markup_text(markup, slice_of_buffer(shown));
    } else if (frame->is_text) {
        markup_text(markup, text);
    } else if (markup->is_stray) {
        flow_aside(markup->flow, text);
    } else if (!text_is_blank(text)) {
        markup->is_stray = true;
        note_text(markup, frame);
        flow_aside_break(markup->flow);
        flow_aside(markup->flow, text);
    }
}

static void end_stray(Markup *markup)
{
    if (markup->is_stray)
        flow_aside_break(markup->flow);
    markup->is_stray = false;
}

static bool lists(const char *names, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[size] == ' ' || at[size] == '\0'))
            return true;
    return false;
}

static void put_labels(Markup *markup, const XmlTag *tag, const char *names)
{
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        if (!lists(names, attribute.name))
            continue;
        if (g_ascii_strcasecmp(attribute.name, "href") == 0)
            flow_link(markup->flow, attribute.value);
        else
            flow_label(markup->flow, attribute.value);
    }
}

static void take_role(Markup *markup, Frame *frame)
{
    Role role = frame->role;
    if (role != ROLE_PLAIN)
        frame->is_text =
            role == ROLE_TEXT || role == ROLE_PROSE || role == ROLE_CODE || role == ROLE_VALUE;
    frame->is_code |= role == ROLE_CODE;
    frame->is_gathered |= role == ROLE_GATHER || role == ROLE_VALUE;
    if (role == ROLE_ASIDE) {
        frame->is_gathered = frame->is_code = false;
        flow_enter(markup->flow);
    } else if (role == ROLE_SKIP) {
        markup->frames->len--;
        markup->skipped = 1;
    }
}

static void on_start(void *context, const XmlTag *tag)
{
    Markup *markup = context;
    if (markup->skipped) {
        markup->skipped++;
        return;
    }
    end_stray(markup);
    const Rule *rule = vocabulary_rule(tag->kind);
    Frame frame = *markup_frame(markup, 0);
    frame.rule = rule;
    frame.role = rule->role;
    frame.marked = false;
    frame.hides |= rule->hides;
    frame.gathered_from = markup->gathered->len;
    frame.pieces_before = markup->pieces;
    g_array_append_val(markup->frames, frame);
    if (rule->labels)
        put_labels(markup, tag, rule->labels);
    if (rule->shows)
        markup_text(markup, slice_of_text(rule->shows));
    if (rule->start)
        rule->start(markup, tag);
    take_role(markup, markup_frame(markup, 0));
}

static void end_paragraph(Markup *markup, const Frame *frame)
{
    if (frame->is_gathered)
        g_string_append_c(markup->gathered, '\n');
    else
        flow_break_echo(markup->flow, frame->echo);
}

static void on_end(void *context, G_GNUC_UNUSED int kind)
{
    Markup *markup = context;
    if (markup->skipped) {
        markup->skipped--;
        return;
    }
    end_stray(markup);
    const Frame *frame = markup_frame(markup, 0);
    if (frame->rule->end)
        frame->rule->end(markup, markup->gathered->str + frame->gathered_from);
    if (frame->role == ROLE_GATHER || frame->role == ROLE_VALUE)
        g_string_truncate(markup->gathered, frame->gathered_from);
    else if (frame->role == ROLE_PARAGRAPH || frame->role == ROLE_PROSE)
        end_paragraph(markup, frame);
    else if (frame->role == ROLE_ASIDE)
        flow_leave(markup->flow);
    markup->frames->len--;
}

/* A person may add comments. Office adds only instructions that name a program or a type. */
static void on_aside(void *context, Slice text)
{
    const Markup *markup = context;
    if (!slice_starts(text, "progid=") && !slice_starts(text, "type="))
        flow_label(markup->flow, text);
}

bool markup_read(Markup *markup, Source xml, GError **error)
{
    static const XmlHandlers handlers = {vocabulary_classify, on_start, on_end, on_text, on_aside};
    *markup_frame(markup, 0) = (Frame){.rule = &NO_RULE};
    bool whole = xml_read(xml, &handlers, markup, markup->output, error);
    flow_finish(markup->flow);
    return whole;
}

void markup_list(Markup *markup, Slice relation, const char *title)
{
    Listed listed = {slice_dup_text(relation), g_strdup(title)};
    g_array_append_val(markup->listed, listed);
}

void markup_set_name(Markup *markup, Slice name)
{
    g_free(markup->name);
    markup->name = slice_dup_text(name);
}

void markup_add_hiding_style(Markup *markup)
{
    if (markup->name)
        g_tree_insert(markup->hiding_styles, g_strdup(markup->name), markup);
}

bool markup_style_hides(const Markup *markup, Slice style)
{
    if (g_tree_nnodes(markup->hiding_styles) == 0)
        return false;
    g_autofree char *name = slice_dup_text(style);
    return g_tree_lookup(markup->hiding_styles, name) != NULL;
}

void markup_put_base64(Markup *markup, const char *base64)
{
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(base64, &size);
    g_autofree char *place = g_strdup_printf("inline-%u", ++markup->inline_files);
    g_autofree char *name = g_steal_pointer(&markup->name);
    Slice content = slice_of(bytes, size);
    if (size)
        output_child(markup->output, &(Child){.name = name, .place = place},
                     source_of_slice(&content));
}

void markup_label(Markup *markup, const char *text)
{
    flow_label(markup->flow, slice_of_text(text));
}

void markup_label_setting(Markup *markup, const char *text)
{
    if (text[strspn(text, "0123456789.,- \t\r\n")] && g_ascii_strcasecmp(text, "true") != 0 &&
        g_ascii_strcasecmp(text, "false") != 0)
        markup_label(markup, text);
}

bool tag_is(const XmlTag *tag, const char *attribute, const char *value)
{
    return slice_equal(xml_attribute(tag, attribute), slice_of_text(value));
}

bool tag_is_true(const XmlTag *tag, const char *attribute)
{
    Slice value = xml_attribute(tag, attribute);
    return slice_starts(value, "1") || slice_starts(value, "true");
}

bool tag_is_false(const XmlTag *tag, const char *attribute)
{
    Slice value = xml_attribute(tag, attribute);
    return slice_starts(value, "0") || slice_starts(value, "false") || slice_starts(value, "off");
}

uint64_t tag_number(const XmlTag *tag, const char *attribute)
{
    Slice digits = slice_first(xml_attribute(tag, attribute), strlen("4294967295"));
    uint64_t number = 0;
    for (size_t i = 0; i < digits.size && g_ascii_isdigit(digits.data[i]); i++)
        number = number * 10 + (uint64_t)(digits.data[i] - '0');
    return number;
}

Slice tag_relation(const XmlTag *tag)
{
    for (size_t i = 0; i < tag->attribute_count; i++) {
        XmlAttribute attribute = xml_attribute_at(tag, i);
        if (*attribute.space && g_str_equal(attribute.name, "id"))
            return attribute.value;
    }
    return (Slice){0};
}
