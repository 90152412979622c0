/* PDF. Poppler gives its text and draws its pages; qpdf shows what poppler keeps to itself. */
#include "base/size.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/magic.h"
#include "discovery/extract/pages/page_text.h"
#include "discovery/extract/pages/pdf_annotations.h"
#include "discovery/extract/pages/pdf_extras.h"
#include "discovery/extract/pages/pdf_hidden.h"
#include "discovery/extract/pages/pdf_revisions.h"
#include "discovery/extract/pages/pdf_salvage.h"
#include "discovery/extract/pages/pdf_scan.h"
#include "discovery/extract/pages/pdf_text.h"
#include "discovery/extract/pages/pdf_tokens.h"
#include "discovery/extract/pages/pdf_xfa.h"
#include "discovery/extract/text/text.h"

#include <unistd.h>

enum {
    TRAILER_WITHIN = 4096,
    PAGES_HELD = 50,
    MAPPED_MOST = 32 * 1000 * 1000,  /* poppler reads a larger file from its descriptor */
    COPIED_MOST = 250 * 1000 * 1000, /* a larger one is not rewritten in memory */
};

typedef struct {
    const Input *input;
    Output *output;
    Slice bytes;
    GBytes *salvaged; /* holds `bytes`, if they are not the input's */
    const char *password;
    Document *document;
    Objects *objects;   /* NULL if qpdf does not see the same pages */
    Document *revealed; /* the same with nothing cropped or switched off; NULL if nothing is */
    bool layers_off;
    bool conceals; /* this page or an earlier one is cropped, or layers are off */
    Sheets *sheets;
    Annotations *annotations;
    Ocr *ocr;
    GHashTable *seen;
    char *complaint; /* poppler's first that may mean lost words */
    bool lacks_map;  /* poppler-data is missing or out of reach */
    bool drawing;    /* so only faults in images cost words */
} Pdf;

static void close_document(Pdf *pdf)
{
    g_clear_object(&pdf->revealed);
    g_clear_object(&pdf->document);
    g_clear_pointer(&pdf->objects, objects_free);
}

static void pdf_clear(Pdf *pdf)
{
    close_document(pdf);
    annotations_free(pdf->annotations);
    sheets_free(pdf->sheets);
    g_bytes_unref(pdf->salvaged);
    ocr_free(pdf->ocr);
    g_hash_table_unref(pdf->seen);
    g_free(pdf->complaint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pdf, pdf_clear)

static bool mentions(const char *message, const char *const *words)
{
    while (*words && !strstr(message, *words))
        words++;
    return *words != NULL;
}

/* A stray word among the operators, unlike a damaged operator, is passed over with no loss. */
static bool is_of_stray_word(const char *message)
{
    return strstr(message, "Unknown operator") &&
           g_regex_match_simple("'[a-z]{4,}'$", message, 0, 0);
}

/* Poppler carries on past damage, and tells of it only in its log. */
static void on_log(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                   const char *message, void *context)
{
    /* Faults in links, colours and the like, which sound files have and which cost no words. */
    static const char *const harmless[] = {
        "destination", "Annotation", "annotation",    "olor",         "Invalid Font Weight",
        "Suspects",    "hint",       "Leftover args", "Fields array", NULL};
    static const char *const in_images[] = {"mage", "JBIG2", "JPX", "CCITT", "jpeg",
                                            "DCT",  "flate", "LZW", NULL};
    Pdf *pdf = context;
    if (pdf->drawing && !mentions(message, in_images))
        return;
    if (strstr(message, "Missing language pack") || strstr(message, "CMap file"))
        pdf->lacks_map = true;
    if (pdf->complaint || !slice_starts_any_case(slice_of_text(message), "Syntax error") ||
        mentions(message, harmless) || is_of_stray_word(message))
        return;
    const char *cause = strstr(message, ": ");
    pdf->complaint = g_strdup(cause ? cause + 2 : message);
}

static void check_images(Pdf *pdf, const Survey *survey, int number)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < survey->images->len; i++) {
        int object = g_array_index(survey->images, PlacedImage, i).object;
        if (object && g_hash_table_add(checked, GINT_TO_POINTER(object)) &&
            object_is_cut_jpeg(pdf->objects, qpdf_get_object_by_id(pdf->objects, object, 0)))
            output_reason(pdf->output, REASON_CORRUPT, "a picture on page %d is damaged", number);
    }
}

static void scan(Pdf *pdf, PopplerPage *page, const Survey *survey, ScanPlan plan, const char *text)
{
    int number = poppler_page_get_index(page) + 1;
    g_autoptr(Pix) picture = pdf_scan_render(page, survey, plan);
    if (picture)
        ocr_read(pdf->ocr, number, picture, text);
    else
        output_reason(pdf->output, REASON_CORRUPT, "page %d cannot be drawn", number);
}

/* Returns the text of `whole`, which is the page revealed, or if that is NULL of `page`. */
static Typed put_text(Pdf *pdf, PopplerPage *page, PopplerPage *whole)
{
    Typed all = pdf_text_of(whole ? whole : page);
    if (!whole) {
        page_text_put(all.text, pdf->output);
        return all;
    }
    g_auto(Typed) shown = pdf_text_of(page);
    bool hides = page_text_judge(all.text).letters > page_text_judge(shown.text).letters;
    /* Layers that lie on each other may come out mingled. */
    if (!hides || pdf->layers_off)
        page_text_put(shown.text, pdf->output);
    if (hides) {
        output_hidden(pdf->output, HIDDEN_TEXT);
        page_text_put(all.text, pdf->output);
    }
    return all;
}

static void read_page(Pdf *pdf, int index)
{
    g_autoptr(Page) page = poppler_document_get_page(pdf->document, index);
    if (!page) {
        output_reason(pdf->output, REASON_CORRUPT, "page %d cannot be read", index + 1);
        return;
    }
    g_autoptr(Page) whole = pdf->revealed ? poppler_document_get_page(pdf->revealed, index) : NULL;
    g_auto(Typed) typed = put_text(pdf, page, whole);
    const char *text = typed.text;
    output_flush(pdf->output);

    Object object = pdf->objects ? objects_page(pdf->objects, index) : 0;
    g_auto(Survey) survey = pdf_survey(pdf->objects, object);
    pdf->drawing = true;
    ScanPlan plan = pdf_scan_plan(whole ? whole : page, text, &survey, pdf->seen);
    if (plan.scale > 0 && ocr_admit(pdf->ocr, index + 1)) {
        check_images(pdf, &survey, index + 1);
        /* A layer that is switched on may cover what showed. */
        if (!whole || pdf->layers_off)
            scan(pdf, page, &survey, plan, text);
        if (whole)
            scan(pdf, whole, &survey, plan, text);
    }
    pdf->drawing = false;
    if (object && (typed.may_be_cut || survey.strays))
        sheets_add_page(pdf->sheets, pdf->objects, object, text);
    if (!object || annotations_read_page(pdf->annotations, pdf->objects, object))
        pdf_read_page_files(page, index + 1, pdf->output);
    if (object)
        qpdf_oh_release_all(pdf->objects);
    else if (pdf->objects)
        output_reason(pdf->output, REASON_CORRUPT, "page %d cannot be examined", index + 1);
}

/* Some servers and programs fill a file's last block. */
static Slice without_padding(Slice bytes)
{
    while (bytes.size &&
           (!bytes.data[bytes.size - 1] || g_ascii_isspace(bytes.data[bytes.size - 1])))
        bytes.size--;
    return bytes;
}

static bool has_end(Slice bytes)
{
    /* A file cut within an update still has the mark of the version before. */
    Slice rest = slice_from(bytes, bytes.size - MIN(bytes.size, TRAILER_WITHIN));
    bool marked = slice_holds(rest, "%%EOF");
    while (slice_holds(rest, "%%EOF"))
        rest = slice_after(rest, "%%EOF");
    return marked && !slice_holds(rest, " obj");
}

static Document *open_once(const Pdf *pdf, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(pdf->bytes.data, pdf->bytes.size);
    if (pdf->password) {
        /* After a wrong password, poppler 22's other ways to open use what they have freed. */
        g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(bytes);
        return poppler_document_new_from_stream(stream, (goffset)pdf->bytes.size, pdf->password,
                                                NULL, error);
    }
    if (!pdf->salvaged && pdf->input->file >= 0 && pdf->bytes.size > MAPPED_MOST)
        return poppler_document_new_from_fd(dup(pdf->input->file), NULL, error);
    return poppler_document_new_from_bytes(bytes, NULL, error);
}

/* False if it needs a password that is not given. */
static bool open_document(Pdf *pdf)
{
    for (const char *const *next = pdf->input->passwords;; pdf->password = *next++) {
        g_autoptr(GError) error = NULL;
        g_clear_pointer(&pdf->complaint, g_free);
        pdf->document = open_once(pdf, &error);
        if (!g_error_matches(error, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED))
            return true;
        if (!*next)
            return false;
    }
}

static bool has_its_pages(Document *document)
{
    int pages = document ? poppler_document_get_n_pages(document) : 0;
    g_autoptr(Page) last = pages > 0 ? poppler_document_get_page(document, pages - 1) : NULL;
    return last != NULL;
}

static void salvage(Pdf *pdf)
{
    pdf->salvaged = pdf->bytes.size <= COPIED_MOST ? pdf_salvage(pdf->bytes) : NULL;
    if (!pdf->salvaged)
        return;
    pdf->bytes = slice_of_bytes(pdf->salvaged);
    g_clear_object(&pdf->document);
    pdf->document = open_once(pdf, NULL);
}

static void forget_earlier_pages(Pdf *pdf, int index)
{
    /* The bytes of the revealed copy belong to the objects. */
    if (index == 0 || index % PAGES_HELD || pdf->revealed || !pdf->objects ||
        !objects_are_many(pdf->objects))
        return;
    objects_free(pdf->objects);
    pdf->objects = objects_open(pdf->bytes, pdf->password);
}

/* Makes the revealed copy, if this is the first page to need it. */
static void reveal(Pdf *pdf, int index)
{
    if (!pdf->objects || pdf->conceals)
        return;
    Object page = objects_page(pdf->objects, index);
    pdf->conceals = pdf->layers_off || (page && pdf_is_cropped(pdf->objects, page));
    if (!pdf->conceals)
        return;
    if (pdf->bytes.size > COPIED_MOST) {
        output_reason(pdf->output, REASON_LIMIT,
                      "what is cropped or switched off is not read in a file of over %s",
                      size_text(COPIED_MOST).text);
        return;
    }
    g_autoptr(GBytes) copy = pdf_reveal(pdf->objects);
    pdf->revealed = copy ? poppler_document_new_from_bytes(copy, NULL, NULL) : NULL;
    if (!pdf->revealed)
        output_reason(pdf->output, REASON_CORRUPT, "what is cropped or switched off is damaged");
}

static void read_document(Pdf *pdf)
{
    int pages = poppler_document_get_n_pages(pdf->document);
    pdf->objects = objects_open(pdf->bytes, pdf->password);
    if (pdf->objects && objects_count_pages(pdf->objects) != pages)
        g_clear_pointer(&pdf->objects, objects_free);
    pdf->layers_off = pdf->objects && pdf_has_layers_off(pdf->objects);
    g_autofree char *keywords = pdf_read_properties(pdf->document, pdf->output);
    for (int i = 0; i < pages && !output_is_full(pdf->output); i++) {
        forget_earlier_pages(pdf, i);
        reveal(pdf, i);
        read_page(pdf, i);
    }
    if (pdf->objects) {
        annotations_read_unplaced(pdf->annotations, pdf->objects);
        pdf_xfa_read(pdf->objects, pdf->output);
        pdf_read_custom_properties(pdf->objects, pdf->output);
    }
    output_line(pdf->output, keywords);
    pdf_read_extras(pdf->document, pdf->output);

    if (pdf->lacks_map)
        output_reason(pdf->output, REASON_UNSUPPORTED,
                      "a font needs a character map that poppler cannot load (poppler-data)");
    if (pdf->complaint)
        output_reason(pdf->output, REASON_CORRUPT, "part of it is damaged: %s", pdf->complaint);
    if (!pdf->objects)
        output_reason(pdf->output, REASON_CORRUPT,
                      "its pictures, comments and forms cannot be examined");
    ocr_report(pdf->ocr);
}

/* Each part of this opens a PDF of its own, so the memory of the first is given up. */
static void read_beyond_pages(Pdf *pdf)
{
    close_document(pdf);
    output_flush(pdf->output);
    sheets_read(pdf->sheets, pdf->output);
    if (!pdf->salvaged)
        pdf_revisions_read(pdf->bytes, pdf->password, pdf->output);
}

static bool read_file(Pdf *pdf, GError **error)
{
    if (!open_document(pdf)) {
        output_reason(pdf->output, REASON_ENCRYPTED, "it needs a password");
        return true;
    }
    if (!has_end(pdf->bytes))
        output_reason(pdf->output, REASON_CORRUPT, "its end is missing");
    if (!has_its_pages(pdf->document)) {
        output_reason(pdf->output, REASON_CORRUPT, "its pages cannot be found: %s",
                      pdf->complaint ? pdf->complaint : "it is damaged");
        salvage(pdf);
    }
    if (!pdf->document)
        return !charset_is_text(pdf->input->head, NULL) ||
               text_read_input(pdf->input, pdf->output, error);
    read_document(pdf);
    read_beyond_pages(pdf);
    return true;
}

/* Poppler builds its tables anew whenever no document is open, so one is kept open. */
static void keep_poppler_ready(void)
{
    static const char EMPTY[] = "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages<</Kids[]/Count 0>>>>\n"
                                "endobj\ntrailer\n<</Root 1 0 R/Size 2>>\n";
    static Document *kept;
    if (kept)
        return;
    g_autoptr(GBytes) bytes = g_bytes_new_static(EMPTY, strlen(EMPTY));
    kept = poppler_document_new_from_bytes(bytes, NULL, NULL);
}

static bool extract_pdf(const Input *input, Output *output, GError **error)
{
    keep_poppler_ready();
    g_auto(Pdf) pdf = {
        .input = input,
        .output = output,
        .bytes = without_padding(input_map(input)),
        .ocr = ocr_new(input, output),
        .seen = pdf_set_of_bytes(),
        .sheets = sheets_new(),
    };
    pdf.annotations = annotations_new(pdf.sheets, output);
    unsigned handler = g_log_set_handler("Poppler", G_LOG_LEVEL_MASK, on_log, &pdf);
    bool read = read_file(&pdf, error);
    g_log_remove_handler("Poppler", handler);
    return read;
}

static Match match_pdf(const Input *input)
{
    if (slice_starts(input->head, "%PDF-"))
        return MATCH_EXACT;
    /* Junk may come first, but an archive or a text that has the mark in it is no PDF. */
    return slice_holds(slice_first(input->head, PDF_HEADER_WITHIN), "%PDF-") &&
                   slice_holds(input->head, " obj") && !magic_type(input->head)
               ? MATCH_PLAUSIBLE
               : MATCH_NONE;
}

const Extractor extractor_pdf = {
    .name = "pdf",
    .version = 4,
    .type = "application/pdf",
    .match = match_pdf,
    .extract = extract_pdf,
};
