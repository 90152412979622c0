/* PDF, through poppler: pages, annotations, form values, bookmarks and embedded files. */
#include "base/fault.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/magic.h"
#include "discovery/extract/pages/pdf_page.h"
#include "discovery/extract/pages/pdf_xfa.h"
#include "discovery/extract/text/text.h"

#include <stdio.h>
#include <unistd.h>

enum {
    HEADER_WITHIN = 1024,
    TRAILER_WITHIN = 4096,
    LOADED_MOST = 32 * 1000 * 1000, /* a larger file is read from its descriptor */
    RANGES_MOST = 1000,             /* bytes of page numbers in a message */
    OUTLINE_DEPTH_MOST = 100,
};

/* Names of our own, since later versions of the library may define these cleanups too. */
typedef PopplerDocument Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, g_object_unref)
typedef PopplerPage Page;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, g_object_unref)
typedef PopplerAttachment Attachment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attachment, g_object_unref)

typedef struct {
    Output *output;
    char *complaint; /* poppler's first that may mean lost words */
    bool lacks_map;  /* poppler-data is missing or out of reach */
    bool form, xfa;
    GArray *scans; /* the numbers of the pages that need OCR */
} Pdf;

static void pdf_clear(Pdf *pdf)
{
    g_free(pdf->complaint);
    g_array_unref(pdf->scans);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pdf, pdf_clear)

/* Poppler carries on past damage, and tells of it only in its log. */
static void on_log(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                   const char *message, void *context)
{
    /* Faults in links, colours and the like, which sound files have and which cost no words. */
    static const char *const harmless[] = {"destination", "Annotation",          "annotation",
                                           "olor",        "Invalid Font Weight", "Suspects",
                                           "hint",        "Leftover args"};
    Pdf *pdf = context;
    if (strstr(message, "Missing language pack") || strstr(message, "CMap file"))
        pdf->lacks_map = true;
    if (pdf->complaint || !slice_starts_any_case(slice_of_text(message), "Syntax error"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        if (strstr(message, harmless[i]))
            return;
    const char *cause = strstr(message, ": ");
    pdf->complaint = g_strdup(cause ? cause + 2 : message);
}

/* Takes `text`. */
static void put_owned(Pdf *pdf, char *text)
{
    output_line(pdf->output, text);
    g_free(text);
}

static gboolean write_attachment(const char *bytes, gsize size, void *sink, GError **error)
{
    return sink_write(*(Sink *)sink, slice_of(bytes, size), error);
}

static bool stream_attachment(const void *attachment, Sink sink, GError **error)
{
    return poppler_attachment_save_to_callback((PopplerAttachment *)attachment, write_attachment,
                                               &sink, NULL) ||
           fail(error, FAULT_FAILED, "its stream is broken");
}

static void put_attachment(Pdf *pdf, PopplerAttachment *attachment, const char *place)
{
    if (!attachment) {
        output_reason(pdf->output, REASON_CORRUPT, "an embedded file cannot be opened");
        return;
    }
    output_line(pdf->output, poppler_attachment_get_description(attachment));
    Child child = {.name = poppler_attachment_get_name(attachment), .place = place};
    output_child(pdf->output, &child, (Source){stream_attachment, attachment});
}

static void read_attachments(Pdf *pdf, PopplerDocument *document)
{
    GList *attachments = poppler_document_get_attachments(document);
    unsigned count = 0;
    for (GList *link = attachments; link; link = link->next) {
        g_autofree char *place = g_strdup_printf("%u", ++count);
        put_attachment(pdf, link->data, place);
    }
    g_list_free_full(attachments, g_object_unref);
    if (count < poppler_document_get_n_attachments(document))
        put_attachment(pdf, NULL, NULL);
}

static void read_annotations(Pdf *pdf, PopplerPage *page, int number)
{
    GList *annotations = poppler_page_get_annot_mapping(page);
    unsigned files = 0;
    for (GList *link = annotations; link; link = link->next) {
        PopplerAnnot *annotation = ((PopplerAnnotMapping *)link->data)->annot;
        put_owned(pdf, poppler_annot_get_contents(annotation));
        if (POPPLER_IS_ANNOT_MARKUP(annotation))
            put_owned(pdf, poppler_annot_markup_get_label(POPPLER_ANNOT_MARKUP(annotation)));
        if (POPPLER_IS_ANNOT_FILE_ATTACHMENT(annotation)) {
            g_autoptr(Attachment) attachment = poppler_annot_file_attachment_get_attachment(
                POPPLER_ANNOT_FILE_ATTACHMENT(annotation));
            g_autofree char *place = g_strdup_printf("page%d.%u", number, ++files);
            put_attachment(pdf, attachment, place);
        }
    }
    poppler_page_free_annot_mapping(annotations);
}

static void read_field(Pdf *pdf, PopplerFormField *field)
{
    /* XFA names its fields as in "form1[0].name[0]". This shows even in an encrypted file. */
    g_autofree char *name = poppler_form_field_get_name(field);
    pdf->xfa |= name && strstr(name, "[0].");
    PopplerFormFieldType type = poppler_form_field_get_field_type(field);
    if (type == POPPLER_FORM_FIELD_TEXT)
        put_owned(pdf, poppler_form_field_text_get_text(field));
    if (type != POPPLER_FORM_FIELD_CHOICE)
        return;
    put_owned(pdf, poppler_form_field_choice_get_text(field));
    for (int i = 0; i < poppler_form_field_choice_get_n_items(field); i++)
        put_owned(pdf, poppler_form_field_choice_get_item(field, i));
}

static void read_page(Pdf *pdf, PopplerDocument *document, int number)
{
    g_autoptr(Page) page = poppler_document_get_page(document, number - 1);
    if (!page) {
        output_reason(pdf->output, REASON_CORRUPT, "page %d cannot be read", number);
        return;
    }
    g_autofree char *raw = poppler_page_get_text(page);
    g_autofree char *text = g_utf8_make_valid(raw ? raw : "", -1);
    pdf_page_put_text(text, pdf->output);
    read_annotations(pdf, page, number);
    GList *fields = poppler_page_get_form_field_mapping(page);
    for (GList *link = fields; link; link = link->next)
        read_field(pdf, ((PopplerFormFieldMapping *)link->data)->field);
    pdf->form |= fields != NULL;
    poppler_page_free_form_field_mapping(fields);
    /* The stand-in page of a dynamic XFA form. */
    pdf->xfa |= number == 1 && strstr(text, "If this message is not eventually replaced");
    output_flush(pdf->output);
    if (pdf_page_needs_ocr(page, text))
        g_array_append_val(pdf->scans, number);
}

/* Takes `entry`. */
static void read_outline(Pdf *pdf, PopplerIndexIter *entry, int depth)
{
    if (!entry)
        return;
    if (depth > OUTLINE_DEPTH_MOST) {
        output_reason(pdf->output, REASON_LIMIT, "its bookmarks are nested too deeply");
    } else {
        do {
            PopplerAction *action = poppler_index_iter_get_action(entry);
            if (action) {
                output_line(pdf->output, action->any.title);
                poppler_action_free(action);
            }
            read_outline(pdf, poppler_index_iter_get_child(entry), depth + 1);
        } while (poppler_index_iter_next(entry));
    }
    poppler_index_iter_free(entry);
}

static void read_properties(Pdf *pdf, PopplerDocument *document, int pages)
{
    g_autofree char *title = poppler_document_get_title(document);
    g_autofree char *author = poppler_document_get_author(document);
    g_autofree char *subject = poppler_document_get_subject(document);
    g_autofree char *count = g_strdup_printf("%d", pages);
    g_autoptr(GDateTime) created = poppler_document_get_creation_date_time(document);
    output_property(pdf->output, "title", title);
    output_property(pdf->output, "author", author);
    output_property(pdf->output, "subject", subject);
    output_property(pdf->output, "pages", count);
    output_date(pdf->output, created);
}

static void report_scans(const Pdf *pdf)
{
    const int *pages = (const void *)pdf->scans->data;
    size_t count = pdf->scans->len, i = 0;
    g_autoptr(GString) ranges = g_string_new(NULL);
    for (; i < count && ranges->len < RANGES_MOST; i++) {
        int first = pages[i];
        while (i + 1 < count && pages[i + 1] == pages[i] + 1)
            i++;
        g_string_append_printf(ranges, "%s%d", ranges->len ? ", " : "", first);
        if (pages[i] > first)
            g_string_append_printf(ranges, "-%d", pages[i]);
    }
    if (i < count)
        g_string_append_printf(ranges, " and %zu more", count - i);
    if (count)
        output_reason(pdf->output, REASON_NEEDS_OCR, "%s %s must be read by OCR",
                      count == 1 ? "page" : "pages", ranges->str);
}

static bool check_end(const Input *input, Output *output, GError **error)
{
    size_t size = MIN(input->size, TRAILER_WITHIN);
    g_autoptr(GBytes) end = input_load(input, input->size - size, size, error);
    if (!end)
        return false;
    /* A file cut within an update still has the mark of the version before. */
    Slice rest = slice_of_bytes(end);
    bool marked = slice_holds(rest, "%%EOF");
    while (slice_holds(rest, "%%EOF"))
        rest = slice_after(rest, "%%EOF");
    if (!marked || slice_holds(rest, " obj"))
        output_reason(output, REASON_CORRUPT, "its end is missing");
    return true;
}

static bool read_document(Pdf *pdf, const Input *input, GError **error)
{
    g_autoptr(GBytes) bytes = NULL;
    if (input->size <= LOADED_MOST && !(bytes = input_load(input, 0, input->size, error)))
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Document) document =
        bytes ? poppler_document_new_from_bytes(bytes, NULL, &cause)
              : poppler_document_new_from_fd(dup(input->file), NULL, &cause);
    if (g_error_matches(cause, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED)) {
        output_reason(pdf->output, REASON_ENCRYPTED, "it needs a password");
        return true;
    }
    if (!document) {
        output_reason(pdf->output, REASON_CORRUPT, "it cannot be opened: %s",
                      pdf->complaint ? pdf->complaint
                      : cause        ? cause->message
                                     : "it is damaged");
        return !charset_is_text(input->head, NULL) || text_read_input(input, pdf->output, error);
    }
    if (!check_end(input, pdf->output, error))
        return false;

    int pages = poppler_document_get_n_pages(document);
    if (pages <= 0)
        output_reason(pdf->output, REASON_CORRUPT, "it has no pages");
    read_properties(pdf, document, pages);
    for (int i = 0; i < pages && !output_is_full(pdf->output); i++)
        read_page(pdf, document, i + 1);
    put_owned(pdf, poppler_document_get_keywords(document));
    read_outline(pdf, poppler_index_iter_new(document), 0);
    read_attachments(pdf, document);

    if (pdf->xfa || (bytes && (pdf->form || pages == 1) && pdf_has_xfa_key(slice_of_bytes(bytes))))
        output_reason(pdf->output, REASON_UNSUPPORTED, "the data of its XFA form is not read");
    if (pdf->lacks_map)
        output_reason(pdf->output, REASON_UNSUPPORTED,
                      "a font needs a character map that poppler cannot load (poppler-data)");
    if (pdf->complaint)
        output_reason(pdf->output, REASON_CORRUPT, "part of it is damaged: %s", pdf->complaint);
    report_scans(pdf);
    return true;
}

static bool extract_pdf(const Input *input, Output *output, GError **error)
{
    g_auto(Pdf) pdf = {.output = output, .scans = g_array_new(false, false, sizeof(int))};
    unsigned handler = g_log_set_handler("Poppler", G_LOG_LEVEL_MASK, on_log, &pdf);
    bool read = read_document(&pdf, input, error);
    g_log_remove_handler("Poppler", handler);
    return read;
}

static Match match_pdf(const Input *input)
{
    if (slice_starts(input->head, "%PDF-"))
        return MATCH_EXACT;
    /* Junk may come first, but an archive or a text that has the mark in it is no PDF. */
    return slice_holds(slice_first(input->head, HEADER_WITHIN), "%PDF-") &&
                   slice_holds(input->head, " obj") && !magic_type(input->head)
               ? MATCH_PLAUSIBLE
               : MATCH_NONE;
}

const Extractor extractor_pdf = {
    .name = "pdf",
    .version = 1,
    .type = "application/pdf",
    .match = match_pdf,
    .extract = extract_pdf,
};
