#include "discovery/extract/text/rtf.h"

#include "discovery/extract/charset.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/text/code_page.h"
#include "discovery/extract/text/dib.h"
#include "discovery/extract/text/html.h"
#include "discovery/extract/text/rtf_flow.h"
#include "discovery/extract/text/rtf_lexer.h"
#include "discovery/extract/text/rtf_object.h"
#include "discovery/extract/text/rtf_words.h"

enum { DEPTH_MOST = 10000, RUN_HELD = 64 * 1024, SYMBOLS = 42, NO_FONT = -1 };

static const RtfMeaning UNKNOWN = {.action = DO_DESTINATION, .value = TO_NOWHERE};

/* What a group inherits, and what its end restores. */
typedef struct {
    RtfDestination destination;
    const RtfMeaning *opener; /* of the destination */
    unsigned level;           /* in the flow */
    int font, double_byte_font;
    unsigned fallback_size; /* the characters after \u that stand in for it */
    bool double_byte, hidden, deleted, inserted;
    bool old_form; /* of the two that \upr gives */
    bool not_html; /* it only renders the HTML that is there too */
    bool preview;  /* of an object that was put out */
} Group;

/* Where text goes: `buffer`, or else a level of the flow. */
typedef struct {
    GString *buffer;
    unsigned level, code_page;
    RunKind kind;
} Target;

typedef struct {
    Output *output;
    const char *place_prefix;
    bool whole_item; /* so its properties are the item's */
    Group group;
    GArray *outer; /* of Group */
    bool too_deep, from_html;
    bool opening, starred; /* the group has had no token yet, or only a star */
    Flow flow;
    GString *html, *value, *binary;

    GTree *code_pages; /* by font */
    unsigned code_page;
    int default_font;
    GString *run; /* bytes not yet decoded, since formatting can fall within a character */
    Target run_target;
    unsigned fallback_left;
    gunichar high_surrogate;

    int half_byte; /* or -1 */
    const char *picture_suffix;
    unsigned children;
    bool object_put;
    int times[TIME_SAVED + 1][6];
} Rtf;

static unsigned code_page_in(const Rtf *rtf, int font)
{
    void *key = GINT_TO_POINTER(font == NO_FONT ? rtf->default_font : font);
    unsigned code_page = GPOINTER_TO_UINT(g_tree_lookup(rtf->code_pages, key));
    return code_page ? code_page : rtf->code_page;
}

/* False if the text is not wanted. */
static bool find_target(Rtf *rtf, Target *target)
{
    const Group *group = &rtf->group;
    *target = (Target){.code_page = rtf->code_page};
    if (group->destination == TO_PROPERTY || group->destination == TO_SHAPE_KEY) {
        target->buffer = rtf->value;
        return true;
    }
    if (group->destination == TO_HTML_TAG) {
        target->buffer = rtf->html;
        return rtf->from_html;
    }
    bool associated = group->double_byte && group->double_byte_font != NO_FONT;
    target->code_page = code_page_in(rtf, associated ? group->double_byte_font : group->font);
    if (rtf->from_html && group->level == 0)
        target->buffer = rtf->html;
    else
        target->level = group->level + (group->hidden || group->deleted);
    if (!target->buffer && !group->level && !group->hidden && !(group->deleted && group->inserted))
        target->kind = group->deleted ? RUN_DELETED : group->inserted ? RUN_INSERTED : RUN_KEPT;
    return group->destination == TO_TEXT && !(rtf->from_html && group->not_html);
}

static GString *buffer_of(Rtf *rtf, Target target)
{
    return target.buffer ? target.buffer : flow_at(&rtf->flow, target.level);
}

static void end_run(Rtf *rtf)
{
    if (rtf->run->len == 0)
        return;
    GString *text = buffer_of(rtf, rtf->run_target);
    size_t start = text->len;
    Slice run = slice_of_buffer(rtf->run);
    unsigned code_page = rtf->run_target.code_page;
    if (code_page == SYMBOLS) {
        /* A dingbat is stored as a letter, which must not join the word beside it. */
        g_string_append_c(text, ' ');
        code_page_decode(CODE_PAGE_LATIN1, run, text);
        g_string_append_c(text, ' ');
    } else if (strlen(rtf->run->str) == run.size && g_str_is_ascii(rtf->run->str)) {
        buffer_append(text, run);
    } else if (!code_page_decode(code_page, run, text)) {
        output_reason(rtf->output, REASON_CORRUPT, "some of its text is not valid in code page %u",
                      code_page);
    }
    flow_note_run(&rtf->flow, rtf->run_target.kind, slice_from(slice_of_buffer(text), start));
    g_string_truncate(rtf->run, 0);
}

static void note_unseen(Rtf *rtf)
{
    if (rtf->group.deleted)
        output_hidden(rtf->output, HIDDEN_CHANGES);
    else if (rtf->group.hidden && rtf->group.level == 0)
        output_hidden(rtf->output, HIDDEN_TEXT);
}

static void put_bytes(Rtf *rtf, Slice bytes)
{
    Target target, last = rtf->run_target;
    if (bytes.size == 0 || !find_target(rtf, &target))
        return;
    /* No byte below '0' is part of a longer character. */
    if (target.buffer != last.buffer || target.level != last.level || target.kind != last.kind ||
        target.code_page != last.code_page || (rtf->run->len > RUN_HELD && bytes.data[0] < '0'))
        end_run(rtf);
    rtf->run_target = target;
    buffer_append(rtf->run, bytes);
    note_unseen(rtf);
}

static void put_character(Rtf *rtf, gunichar character)
{
    Target target;
    if (!find_target(rtf, &target))
        return;
    end_run(rtf);
    char bytes[6];
    Slice text = slice_of(bytes, (size_t)g_unichar_to_utf8(character, bytes));
    buffer_append(buffer_of(rtf, target), text);
    flow_note_run(&rtf->flow, target.kind, text);
    if (!g_unichar_isspace(character))
        note_unseen(rtf);
}

static void put_unicode(Rtf *rtf, int32_t number)
{
    gunichar unit = number < 0 ? (uint16_t)number : (gunichar)number;
    gunichar high = rtf->high_surrogate;
    rtf->high_surrogate = unit >> 10 == 0xd800 >> 10 ? unit : 0;
    if (high && unit >> 10 == 0xdc00 >> 10)
        unit = 0x10000 + ((high & 0x3ff) << 10) + (unit & 0x3ff);
    if (!rtf->high_surrogate)
        put_character(rtf, g_unichar_validate(unit) ? unit : 0xfffd);
    rtf->fallback_left = rtf->group.fallback_size;
}

static void end_paragraph(Rtf *rtf)
{
    if (rtf->from_html || rtf->group.destination == TO_PROPERTY) {
        put_character(rtf, '\n');
    } else {
        end_run(rtf);
        flow_end_paragraph(&rtf->flow, rtf->group.level);
    }
}

static void put_hex(Rtf *rtf, Slice digits)
{
    for (size_t i = 0; i < digits.size; i++) {
        int half = g_ascii_xdigit_value((char)digits.data[i]);
        if (half < 0)
            continue;
        if (rtf->half_byte >= 0)
            g_string_append_c(rtf->binary, (char)(rtf->half_byte << 4 | half));
        rtf->half_byte = rtf->half_byte < 0 ? half : -1;
    }
}

static bool takes_binary(RtfDestination destination)
{
    return destination == TO_PICTURE || destination == TO_OBJECT_DATA;
}

static void put_child(Rtf *rtf)
{
    Slice bytes = slice_of_buffer(rtf->binary);
    if (bytes.size == 0)
        return;
    g_autofree char *place = g_strdup_printf("%s%u", rtf->place_prefix, ++rtf->children);
    if (rtf->group.destination == TO_OBJECT_DATA) {
        flow_end_paragraph(&rtf->flow, rtf->group.level + 1);
        rtf->object_put = rtf_object_read(bytes, rtf->code_page, place,
                                          flow_at(&rtf->flow, rtf->group.level + 1), rtf->output);
    } else if (g_strcmp0(rtf->picture_suffix, ".dib") == 0) {
        dib_packed_child(rtf->output, place, bytes);
    } else {
        output_child(rtf->output, &(Child){.place = place, .suffix = rtf->picture_suffix},
                     source_of_slice(&bytes));
    }
    g_string_truncate(rtf->binary, 0);
}

static void end_destination(Rtf *rtf)
{
    end_run(rtf);
    if (takes_binary(rtf->group.destination))
        put_child(rtf);
    else if (rtf->group.destination == TO_PROPERTY)
        output_property(rtf->output, rtf->group.opener->text, g_strstrip(rtf->value->str));
    if (rtf->group.destination == TO_PROPERTY)
        g_string_truncate(rtf->value, 0);
}

static void begin_destination(Rtf *rtf, const RtfMeaning *opener, RtfDestination destination)
{
    /* A picture or an object parts the words on either side. */
    if (takes_binary(destination))
        put_character(rtf, ' ');
    if (destination == TO_PICTURE && rtf->group.preview)
        destination = TO_NOWHERE;
    /* Some writers put no braces around a picture, or between two properties. */
    if (rtf->group.opener != g_array_index(rtf->outer, Group, rtf->outer->len - 1).opener)
        end_destination(rtf);
    rtf->group.destination = destination;
    rtf->group.opener = opener;
    if (takes_binary(destination)) {
        rtf->half_byte = -1;
        rtf->picture_suffix = NULL;
    } else if (destination == TO_PROPERTY || destination == TO_SHAPE_KEY) {
        end_run(rtf);
        g_string_truncate(rtf->value, 0);
    }
}

static void begin_aside(Rtf *rtf, const RtfMeaning *opener)
{
    begin_destination(rtf, opener, TO_TEXT);
    end_run(rtf);
    rtf->group.hidden = rtf->group.deleted = false;
    flow_end_paragraph(&rtf->flow, ++rtf->group.level);
}

/* The other properties of a shape are numbers, or pictures. */
static bool is_worded_key(const char *key)
{
    static const char *const keys[] = {"gtextUNICODE", "wzDescription", "wzTooltip", "pibName",
                                       NULL};
    return g_strv_contains(keys, key);
}

static void obey_font(Rtf *rtf, RtfAction action, int number)
{
    Group *group = &rtf->group;
    unsigned code_page = (unsigned)number;
    if (action == DO_FONT) {
        group->font = number;
        group->double_byte_font = NO_FONT;
    } else if (action == DO_ASSOCIATED_FONT) {
        if (group->double_byte)
            group->double_byte_font = number;
    } else if (group->destination == TO_FONTS) {
        if (action == DO_FONT_CHARSET)
            code_page = number == FONT_SYMBOLS ? SYMBOLS : code_page_of_font(code_page);
        if (code_page)
            g_tree_insert(rtf->code_pages, GINT_TO_POINTER(group->font),
                          GUINT_TO_POINTER(code_page));
    }
}

/* The words that change how text is decoded or whether it shows. */
static void obey_format(Rtf *rtf, const RtfMeaning *meaning, const RtfToken *token)
{
    Group *group = &rtf->group;
    bool on = !token->has_number || token->number != 0;
    switch (meaning->action) {
    case DO_FALLBACK_SIZE:
        group->fallback_size = (unsigned)MAX(token->number, 0);
        break;
    case DO_CODE_PAGE:
        if (meaning->value || token->number > 0)
            rtf->code_page = (unsigned)(meaning->value ? meaning->value : token->number);
        break;
    case DO_DEFAULT_FONT:
        rtf->default_font = token->number;
        break;
    case DO_RUN_KIND:
        group->double_byte = meaning->value;
        break;
    case DO_PLAIN:
        group->font = group->double_byte_font = NO_FONT;
        group->hidden = group->deleted = group->inserted = group->double_byte = false;
        break;
    case DO_HIDE:
        group->hidden = on;
        break;
    case DO_DELETE:
        group->deleted = on;
        break;
    case DO_INSERT:
        group->inserted = on;
        if (on)
            output_hidden(rtf->output, HIDDEN_CHANGES);
        break;
    case DO_FROM_HTML:
        rtf->from_html = on;
        break;
    case DO_NOT_HTML:
        group->not_html = on;
        break;
    case DO_FONT:
    case DO_ASSOCIATED_FONT:
    case DO_FONT_CHARSET:
    case DO_FONT_CODE_PAGE:
        obey_font(rtf, meaning->action, token->number);
        break;
    default:
        break;
    }
}

static void obey(Rtf *rtf, const RtfMeaning *meaning, const RtfToken *token)
{
    Group *group = &rtf->group;
    switch (meaning->action) {
    case DO_DESTINATION:
        begin_destination(rtf, meaning, (RtfDestination)meaning->value);
        break;
    case DO_ASIDE:
        begin_aside(rtf, meaning);
        if (meaning->value >= 0)
            output_hidden(rtf->output, (Hidden)meaning->value);
        break;
    case DO_CHARACTER:
        put_character(rtf, (gunichar)meaning->value);
        break;
    case DO_PARAGRAPH:
        end_paragraph(rtf);
        break;
    case DO_UNICODE:
        put_unicode(rtf, token->number);
        break;
    case DO_TWO_FORMS:
    case DO_UNICODE_FORM:
        group->old_form = meaning->action == DO_TWO_FORMS;
        break;
    case DO_PROPERTY:
        if (rtf->whole_item)
            begin_destination(rtf, meaning, TO_PROPERTY);
        else
            begin_aside(rtf, meaning);
        break;
    case DO_PAGES:
        if (rtf->whole_item && token->number > 0) {
            g_autofree char *count = g_strdup_printf("%d", token->number);
            output_property(rtf->output, "pages", count);
        }
        break;
    case DO_TIME:
        begin_destination(rtf, meaning, TO_TIME);
        break;
    case DO_TIME_PART:
        if (group->destination == TO_TIME)
            rtf->times[group->opener->value][meaning->value] = token->number;
        break;
    case DO_SHAPE_VALUE:
        if (is_worded_key(g_strstrip(rtf->value->str)))
            begin_aside(rtf, meaning);
        else
            begin_destination(rtf, meaning, TO_STRUCTURE);
        break;
    case DO_PICTURE_KIND:
        rtf->picture_suffix = meaning->text;
        break;
    case DO_OBJECT:
        rtf->object_put = false;
        break;
    case DO_OBJECT_RESULT:
        group->preview = rtf->object_put;
        break;
    default:
        obey_format(rtf, meaning, token);
    }
}

static void take_word(Rtf *rtf, const RtfToken *token)
{
    bool starred = rtf->starred;
    rtf->starred = rtf->opening && token->word[0] == '*';
    if (rtf->group.destination == TO_NOWHERE && g_str_equal(token->word, "par") &&
        rtf->group.opener == rtf_meaning("stylesheet"))
        output_reason(rtf->output, REASON_CORRUPT, "a table in its header is not closed");
    if (rtf->starred || rtf->group.destination == TO_NOWHERE)
        return;
    const RtfMeaning *meaning = rtf_meaning(token->word);
    if (rtf->group.old_form && !(meaning && meaning->action == DO_UNICODE_FORM))
        return;
    if (meaning)
        obey(rtf, meaning, token);
    else if (starred)
        begin_destination(rtf, &UNKNOWN, TO_NOWHERE);
}

static void note_font_name(Rtf *rtf, Slice name)
{
    void *font = GINT_TO_POINTER(rtf->group.font);
    unsigned code_page = code_page_of_font_name(name);
    if (code_page && !g_tree_lookup(rtf->code_pages, font))
        g_tree_insert(rtf->code_pages, font, GUINT_TO_POINTER(code_page));
}

static void take_bytes(Rtf *rtf, const RtfToken *token)
{
    size_t skipped = MIN(rtf->fallback_left, token->bytes.size);
    rtf->fallback_left -= (unsigned)skipped;
    rtf->starred = false;
    if (rtf->group.old_form)
        return;
    /* Word starts every table of revisers with this, which is nobody's name. */
    if (slice_equal(token->bytes, slice_of_text("Unknown;")) &&
        rtf->group.opener == rtf_meaning("revtbl"))
        return;
    if (rtf->group.destination == TO_FONTS)
        note_font_name(rtf, token->bytes);
    else if (!takes_binary(rtf->group.destination) && token->kind == RTF_TEXT)
        put_bytes(rtf, slice_from(token->bytes, skipped));
    else if (token->kind == RTF_TEXT)
        put_hex(rtf, token->bytes);
    else if (takes_binary(rtf->group.destination))
        buffer_append(rtf->binary, token->bytes);
}

static void close_group(Rtf *rtf)
{
    /* The first stays, so that the words after a brace too many are still read. */
    Group outer = g_array_index(rtf->outer, Group, rtf->outer->len - 1);
    if (rtf->group.opener != outer.opener)
        end_destination(rtf);
    if (rtf->group.level > outer.level)
        flow_end_aside(&rtf->flow, outer.level);
    rtf->group = outer;
    g_array_set_size(rtf->outer, MAX(rtf->outer->len - 1, 1));
}

static void take(void *context, const RtfToken *token)
{
    Rtf *rtf = context;
    if (rtf->too_deep)
        return;
    if (token->kind == RTF_OPEN || token->kind == RTF_CLOSE) {
        rtf->fallback_left = 0;
        rtf->starred = false;
    }
    if (token->kind == RTF_OPEN) {
        g_array_append_val(rtf->outer, rtf->group);
        rtf->too_deep = rtf->outer->len > DEPTH_MOST;
    } else if (token->kind == RTF_CLOSE) {
        close_group(rtf);
    } else if (token->kind != RTF_WORD) {
        take_bytes(rtf, token);
    } else if (rtf->fallback_left && !g_str_equal(token->word, "u")) {
        /* A word stands in too, but a writer that left the stand-in out still means its breaks. */
        rtf->fallback_left--;
        const RtfMeaning *meaning = rtf_meaning(token->word);
        if (meaning && meaning->action != DO_CHARACTER)
            take_word(rtf, token);
    } else {
        take_word(rtf, token);
    }
    rtf->opening = token->kind == RTF_OPEN || (rtf->opening && token->kind == RTF_TEXT &&
                                               !charset_skip_blank(token->bytes).size);
}

static int compare_fonts(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

/* RTF gives no zone. NULL if there is no such time. */
static GDateTime *time_of(const int parts[6])
{
    return parts[0] <= 1601
               ? NULL
               : g_date_time_new_utc(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
}

static bool finish(Rtf *rtf, GError **error)
{
    if (rtf->too_deep)
        output_reason(rtf->output, REASON_LIMIT, "its groups are nested more than %d deep",
                      DEPTH_MOST);
    else if (rtf->outer->len > 1)
        output_reason(rtf->output, REASON_CORRUPT, "its RTF is cut short");
    while (rtf->outer->len > 1)
        close_group(rtf);
    end_run(rtf);
    if (rtf->whole_item) {
        g_autoptr(GDateTime) created = time_of(rtf->times[TIME_CREATED]);
        g_autoptr(GDateTime) saved = time_of(rtf->times[TIME_SAVED]);
        output_document_times(rtf->output, created, saved);
    }
    flow_end_paragraph(&rtf->flow, 0);
    Slice html = slice_of_buffer(rtf->html);
    return html.size == 0 || html_read(source_of_slice(&html), "utf-8", rtf->output, error);
}

static bool read_document(Source source, const char *place_prefix, bool whole_item, Output *output,
                          GError **error)
{
    g_autoptr(GArray) outer = g_array_new(false, false, sizeof(Group));
    g_autoptr(GTree) code_pages = g_tree_new(compare_fonts);
    g_autoptr(GString) html = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) binary = g_string_new(NULL);
    g_autoptr(GString) run = g_string_new(NULL);
    Rtf rtf = {
        .output = output,
        .place_prefix = place_prefix,
        .whole_item = whole_item,
        .group = {.font = NO_FONT, .double_byte_font = NO_FONT, .fallback_size = 1},
        .outer = outer,
        .html = html,
        .value = value,
        .binary = binary,
        .code_pages = code_pages,
        .code_page = CODE_PAGE_WESTERN,
        .run = run,
    };
    g_array_append_val(outer, rtf.group);
    flow_init(&rtf.flow, output);
    RtfLexer lexer = {.take = take, .context = &rtf};
    bool streamed = source_stream(source, rtf_lexer_sink(&lexer), error);
    bool finished = finish(&rtf, streamed ? error : NULL);
    flow_clear(&rtf.flow);
    return streamed && finished;
}

bool rtf_read(Source source, const char *place_prefix, Output *output, GError **error)
{
    return read_document(source, place_prefix, false, output, error);
}

static Match match_rtf(const Input *input)
{
    /* Word asks for no more of the mark than this. */
    return slice_starts(charset_skip_blank(input->head), "{\\rt") ? MATCH_EXACT : MATCH_NONE;
}

static bool extract_rtf(const Input *input, Output *output, GError **error)
{
    return read_document(source_of_input(input), "", true, output, error);
}

const Extractor extractor_rtf = {
    .name = "rtf",
    .version = 3,
    .type = "application/rtf",
    .match = match_rtf,
    .extract = extract_rtf,
};
