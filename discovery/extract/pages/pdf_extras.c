#include "discovery/extract/pages/pdf_extras.h"

#include "base/fault.h"
#include "discovery/extract/pages/xmp.h"

enum { OUTLINE_DEPTH_MOST = 100 };

/* A name of our own, since later versions of the library may define this cleanup too. */
typedef PopplerAttachment Attachment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attachment, g_object_unref)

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

static void put_attachment(Output *output, PopplerAttachment *attachment, const char *place)
{
    if (!attachment) {
        output_reason(output, REASON_CORRUPT, "an embedded file cannot be opened");
        return;
    }
    output_hidden(output, HIDDEN_FILES);
    output_line(output, poppler_attachment_get_description(attachment));
    Child child = {.name = poppler_attachment_get_name(attachment),
                   .place = place,
                   .date = poppler_attachment_get_mtime(attachment)};
    output_child(output, &child, (Source){stream_attachment, attachment});
}

static void read_attachments(Output *output, PopplerDocument *document)
{
    GList *attachments = poppler_document_get_attachments(document);
    unsigned count = 0;
    for (GList *link = attachments; link; link = link->next) {
        g_autofree char *place = g_strdup_printf("%u", ++count);
        put_attachment(output, link->data, place);
    }
    g_list_free_full(attachments, g_object_unref);
    if (count < poppler_document_get_n_attachments(document))
        put_attachment(output, NULL, NULL);
}

void pdf_read_page_files(PopplerPage *page, int number, Output *output)
{
    GList *annotations = poppler_page_get_annot_mapping(page);
    unsigned files = 0;
    for (GList *link = annotations; link; link = link->next) {
        PopplerAnnot *annotation = ((PopplerAnnotMapping *)link->data)->annot;
        if (POPPLER_IS_ANNOT_FILE_ATTACHMENT(annotation)) {
            g_autoptr(Attachment) attachment = poppler_annot_file_attachment_get_attachment(
                POPPLER_ANNOT_FILE_ATTACHMENT(annotation));
            g_autofree char *place = g_strdup_printf("page%d.%u", number, ++files);
            put_attachment(output, attachment, place);
        }
    }
    poppler_page_free_annot_mapping(annotations);
}

/* Takes `entry`. */
static void read_outline(Output *output, PopplerIndexIter *entry, int depth)
{
    if (!entry)
        return;
    if (depth > OUTLINE_DEPTH_MOST) {
        output_reason(output, REASON_LIMIT, "its bookmarks are nested too deeply");
    } else {
        do {
            PopplerAction *action = poppler_index_iter_get_action(entry);
            if (action) {
                output_line(output, action->any.title);
                if (action->type == POPPLER_ACTION_URI)
                    output_line(output, action->uri.uri);
                poppler_action_free(action);
            }
            read_outline(output, poppler_index_iter_get_child(entry), depth + 1);
        } while (poppler_index_iter_next(entry));
    }
    poppler_index_iter_free(entry);
}

void pdf_read_custom_properties(Objects *objects, Output *output)
{
    static const char *const standard[] = {"/Title",   "/Author",   "/Subject", "/Keywords",
                                           "/Creator", "/Producer", NULL};
    Object info = object_get(objects, qpdf_get_trailer(objects), "/Info");
    g_auto(GStrv) keys = object_keys(objects, info);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = object_text(objects, object_get(objects, info, *key));
        bool is_date = value && g_str_has_prefix(value, "D:");
        if (!is_date && !g_strv_contains(standard, *key) && !g_str_has_suffix(*key, "Date") &&
            !g_str_has_prefix(*key, "/PTEX") && !g_str_has_prefix(*key, "/GTS_"))
            output_line(output, value);
    }
}

/* Takes `value`. PDF 2.0 has these only in XMP. */
static void put_property(Output *output, const char *name, char *value, const char *from_xmp)
{
    output_property(output, name, value);
    if (g_strcmp0(value, from_xmp) != 0)
        output_property(output, name, from_xmp);
    g_free(value);
}

char *pdf_read_properties(PopplerDocument *document, Output *output)
{
    g_autofree char *packet = poppler_document_get_metadata(document);
    g_auto(Xmp) xmp = xmp_read(slice_of_text(packet), output);
    put_property(output, "title", poppler_document_get_title(document), xmp.title);
    put_property(output, "author", poppler_document_get_author(document), xmp.author);
    put_property(output, "subject", poppler_document_get_subject(document), xmp.description);
    g_autofree char *count = g_strdup_printf("%d", poppler_document_get_n_pages(document));
    output_property(output, "pages", count);
    g_autoptr(GDateTime) created = poppler_document_get_creation_date_time(document);
    g_autoptr(GDateTime) saved = poppler_document_get_modification_date_time(document);
    output_document_times(output, created ? created : xmp.created, saved ? saved : xmp.saved);
    g_autofree char *keywords = poppler_document_get_keywords(document);
    return keywords && *keywords ? g_strjoin("\n", keywords, xmp.words, NULL) : g_strdup(xmp.words);
}

void pdf_read_extras(PopplerDocument *document, Output *output)
{
    read_outline(output, poppler_index_iter_new(document), 0);
    read_attachments(output, document);
}
