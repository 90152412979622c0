/* WordprocessingML (ECMA-376 part 1, chapter 17), and its forerunner in Word 2003. */
#include "discovery/extract/office/symbol.h"
#include "discovery/extract/office/vocabularies.h"

static void start_insertion(Markup *markup, const XmlTag *tag)
{
    Frame *frame = markup_frame(markup, 0);
    if (frame->wording == WORDING_KEPT)
        frame->wording = WORDING_ADDED;
    flow_label(markup->flow, xml_attribute(tag, "author"));
    output_hidden(markup->output, HIDDEN_CHANGES);
}

static void start_deletion(Markup *markup, const XmlTag *tag)
{
    Frame *frame = markup_frame(markup, 0);
    frame->wording = frame->wording == WORDING_ADDED ? WORDING_WITHDRAWN : WORDING_REMOVED;
    start_insertion(markup, tag);
    /* Among a paragraph's properties, it is the paragraph's end that is deleted. */
    markup->paragraph.is_deleted |= markup_is_within(markup, 2, "pPr");
}

/* From one of the properties of a run or a paragraph. */
static void hide_owner(Markup *markup)
{
    Frame *owner = markup_frame(markup, 2);
    if (markup_is_within(markup, 2, "r"))
        owner->wording = WORDING_REMOVED;
    owner->hides |= HIDES(HIDDEN_TEXT);
}

static void start_vanish(Markup *markup, const XmlTag *tag)
{
    if (tag_is_false(tag, "val"))
        return;
    if (markup_is_within(markup, 2, "r"))
        hide_owner(markup);
    else if (markup_is_within(markup, 2, "style"))
        markup_add_hiding_style(markup);
}

static void start_style(Markup *markup, const XmlTag *tag)
{
    markup_set_name(markup, xml_attribute(tag, "styleId"));
}

static void start_base_style(Markup *markup, const XmlTag *tag)
{
    if (markup_style_hides(markup, xml_attribute(tag, "val")))
        markup_add_hiding_style(markup);
    List *style = numbering_list(markup->numbering, LIST_STYLE, slice_of_text(markup->name));
    style->base = style->parent =
        numbering_list(markup->numbering, LIST_STYLE, xml_attribute(tag, "val"));
}

static void start_style_use(Markup *markup, const XmlTag *tag)
{
    if (markup_style_hides(markup, xml_attribute(tag, "val")))
        hide_owner(markup);
}

static void start_paragraph_style(Markup *markup, const XmlTag *tag)
{
    start_style_use(markup, tag);
    markup->paragraph.style =
        numbering_list(markup->numbering, LIST_STYLE, xml_attribute(tag, "val"));
}

static void start_fonts(Markup *markup, const XmlTag *tag)
{
    if (tag_is(tag, "ascii", "Symbol") && markup_is_within(markup, 2, "r"))
        markup_frame(markup, 2)->is_symbol = true;
}

/* The other fonts of symbols have only pictures. */
static void start_symbol(Markup *markup, const XmlTag *tag)
{
    g_autofree char *digits = slice_dup_text(xml_attribute(tag, "char"));
    gunichar code = (gunichar)g_ascii_strtoull(digits, NULL, 16);
    g_autoptr(GString) shown = g_string_new(NULL);
    symbol_append(shown, tag_is(tag, "font", "Symbol") ? code : ' ');
    markup_text(markup, slice_of_buffer(shown));
}

static void start_field_mark(Markup *markup, G_GNUC_UNUSED const XmlTag *tag)
{
    flow_aside_break(markup->flow);
}

/* Word's own start with an underscore. */
static void start_bookmark(Markup *markup, const XmlTag *tag)
{
    Slice name = xml_attribute(tag, "name");
    if (!slice_starts(name, "_"))
        flow_label(markup->flow, name);
}

static void start_form_default(Markup *markup, const XmlTag *tag)
{
    if (markup_is_within(markup, 1, "textInput"))
        flow_label(markup->flow, xml_attribute(tag, "val"));
}

static void start_inline_file(Markup *markup, const XmlTag *tag)
{
    Slice name = xml_attribute(tag, "name"), bare = slice_after(name, "://");
    markup_set_name(markup, bare.data ? bare : name);
    if (markup_is_within(markup, 1, "docOleData"))
        output_hidden(markup->output, HIDDEN_FILES);
    if (markup_is_within(markup, 1, "docSuppData"))
        output_hidden(markup->output, HIDDEN_MACROS);
}

const Rule WORD_RULES[] = {
    {"r", .role = ROLE_PLAIN},
    {"t", .role = ROLE_TEXT},
    {"p", .role = ROLE_PARAGRAPH},
    {"tab", .shows = "\t"},
    {"ptab", .shows = "\t"},
    {"br", .shows = "\n"},
    {"cr", .shows = "\n"},
    {"sym", .start = start_symbol},
    {"rFonts", .start = start_fonts},
    {"noBreakHyphen", .shows = "-"},
    {"tabs", .role = ROLE_SKIP},
    {"rt", .role = ROLE_ASIDE},
    {"txbxContent", .role = ROLE_ASIDE},
    {"footnote", .role = ROLE_ASIDE},
    {"endnote", .role = ROLE_ASIDE},
    {"hdr", .role = ROLE_ASIDE},
    {"ftr", .role = ROLE_ASIDE},
    {"comment", ROLE_ASIDE, HIDES(HIDDEN_COMMENTS), .labels = "author"},
    {"person", .labels = "author"},

    {"ins", .start = start_insertion},
    {"moveTo", .start = start_insertion},
    {"del", .start = start_deletion},
    {"moveFrom", .start = start_deletion},
    {"delText", .role = ROLE_TEXT},
    {"rPrChange", ROLE_SKIP, .labels = "author"},
    {"pPrChange", ROLE_SKIP, .labels = "author"},

    {"vanish", .start = start_vanish},
    {"style", .start = start_style},
    {"basedOn", .start = start_base_style},
    {"rStyle", .start = start_style_use},
    {"pStyle", .start = start_paragraph_style},
    {"latentStyles", .role = ROLE_SKIP},

    {"instrText", .role = ROLE_CODE},
    {"delInstrText", .role = ROLE_CODE},
    {"fldChar", .start = start_field_mark},
    {"fldSimple", .labels = "instr"},
    {"fldData", .role = ROLE_SKIP},
    {"hyperlink", .labels = "tooltip"},
    {"hlink", .labels = "dest screenTip"},
    {"bookmarkStart", .start = start_bookmark},

    {"alias", .labels = "val"},
    {"tag", .labels = "val"},
    {"listItem", .labels = "displayText value"},
    {"listEntry", .labels = "val"},
    {"textInput", .role = ROLE_PLAIN},
    {"default", .start = start_form_default},
    {"helpText", .labels = "val"},
    {"statusText", .labels = "val"},
    {"tblCaption", .labels = "val"},
    {"tblDescription", .labels = "val"},
    {"docVar", .labels = "name val"},
    {"query", .labels = "val"},
    {"connectString", .labels = "val"},
    {"mailSubject", .labels = "val"},

    {"docSuppData", .role = ROLE_PLAIN},
    {"docOleData", .role = ROLE_PLAIN},
    {"binData", ROLE_VALUE, .start = start_inline_file, .end = markup_put_base64},
    {0},
};

static void start_annotation(Markup *markup, const XmlTag *tag)
{
    Frame *frame = markup_frame(markup, 0);
    if (tag_is(tag, "type", "Word.Insertion")) {
        start_insertion(markup, tag);
    } else if (tag_is(tag, "type", "Word.Deletion")) {
        start_deletion(markup, tag);
    } else if (tag_is(tag, "type", "Word.Comment")) {
        frame->role = ROLE_ASIDE;
        frame->hides |= HIDES(HIDDEN_COMMENTS);
    } else {
        start_bookmark(markup, tag);
    }
}

const Rule WORD_2003_RULES[] = {
    {"annotation", .labels = "author", .start = start_annotation},
    {0},
};

const Rule MATH_RULES[] = {
    {"t", .role = ROLE_TEXT}, {"oMath", .shows = " "}, {"e", .shows = " "},
    {"num", .shows = " "},    {"den", .shows = " "},   {"sub", .shows = " "},
    {"sup", .shows = " "},    {"lim", .shows = " "},   {0},
};
