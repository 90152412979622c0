#include "tests/unit/worker_fixture.h"

#define TYPED(words) "BT /F 12 Tf 14 TL 72 700 Td (" words ") Tj ET "
#define SCAN "q 612 0 0 792 0 0 cm BI /W 64 /H 1 /BPC 1 /CS /G /F /AHx ID 00ff00ff00ff00ff> EI Q "

typedef struct {
    const char *pages[6]; /* their content streams */
    const char *catalog;  /* more entries for it */
    const char *page;     /* more entries for each page */
    const char *extra;    /* object 4 */
    size_t padding;
} Plan;

static GString *make_pdf(Plan plan)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) kids = g_string_new(NULL);
    unsigned count = 0;
    for (; plan.pages[count]; count++)
        g_string_append_printf(kids, "%u 0 R ", 5 + 2 * count);
    g_ptr_array_add(objects, g_strconcat("<</Type/Catalog/Pages 2 0 R",
                                         plan.catalog ? plan.catalog : "", ">>", NULL));
    g_ptr_array_add(objects,
                    g_strdup_printf("<</Type/Pages/Count %u/Kids[%s]>>", count, kids->str));
    g_ptr_array_add(
        objects, g_strdup("<</Title(Lease)/Author(Legal)/CreationDate(D:20190315103000+01'00')>>"));
    g_ptr_array_add(objects, g_strdup(plan.extra ? plan.extra : "null"));
    for (unsigned i = 0; i < count; i++) {
        g_ptr_array_add(
            objects,
            g_strdup_printf(
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %u 0 R"
                "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
                "/FirstChar 1/LastChar 3/Widths[500 500 500]/FontDescriptor<</MissingWidth 500>>"
                "/Encoding<</Differences[1/afii57664/afii57665/afii57666]>>>>>>>>%s>>",
                6 + 2 * i, plan.page ? plan.page : ""));
        g_ptr_array_add(objects, g_strdup_printf("<</Length %zu>>stream\n%s\nendstream",
                                                 strlen(plan.pages[i]), plan.pages[i]));
    }

    GString *pdf = g_string_new("%PDF-1.7\n");
    g_autofree char *padding = g_strnfill(plan.padding, '\n');
    g_string_append(pdf, padding);
    g_autoptr(GString) table = g_string_new("0000000000 65535 f \n");
    for (unsigned i = 0; i < objects->len; i++) {
        g_string_append_printf(table, "%010zu 00000 n \n", pdf->len);
        g_string_append_printf(pdf, "%u 0 obj\n%s\nendobj\n", i + 1, (char *)objects->pdata[i]);
    }
    g_string_append_printf(pdf,
                           "xref\n0 %u\n%strailer\n<</Size %u/Root 1 0 R/Info 3 0 R>>\n"
                           "startxref\n%zu\n%%%%EOF\n",
                           objects->len + 1, table->str, objects->len + 1, pdf->len);
    return pdf;
}

static Result *read_plan(Plan plan)
{
    g_autoptr(GString) pdf = make_pdf(plan);
    return read_bytes(slice_of_buffer(pdf));
}

static void test_pages_and_properties(void)
{
    /* The larger is read from its descriptor. */
    for (size_t padding = 0; padding <= 33000000; padding += 33000000) {
        g_autoptr(Result) result =
            read_plan((Plan){.pages = {TYPED("first"), "", TYPED("last")}, .padding = padding});

        g_assert_cmpstr(result->type, ==, "application/pdf");
        g_assert_cmpstr(result->message, ==, NULL);
        g_assert_cmpstr(result->text->str, ==, "first\nlast\n");
        g_assert_cmpstr(result->properties->str, ==,
                        "title=Lease\nauthor=Legal\npages=3\ncreated=2019-03-15T09:30:00Z\n");
        g_assert_cmpstr(timestamp_text(result->date).text, ==, "2019-03-15T09:30:00Z");
    }
}

static void test_broken_words(void)
{
    g_autoptr(Result) result = read_plan(
        (Plan){.pages = {TYPED("a full indem-) Tj T* (nity to any third-) Tj T* (party claim")}});

    assert_holds(result->text->str, "a full indemnity to any");
    assert_holds(result->text->str, "third-\nparty claim");
}

static void test_right_to_left(void)
{
    g_autoptr(Result) result = read_plan((Plan){.pages = {TYPED("mostly Latin \\3\\3 \\2\\1")}});

    g_auto(GStrv) words = g_regex_split_simple("\\W+", result->text->str, 0, 0);
    g_autofree char *line = g_strjoinv(" ", words);
    assert_holds(line, "אב גג");
}

static void test_scans_need_ocr(void)
{
    g_autoptr(Result) result = read_plan((Plan){
        .pages = {SCAN, TYPED("typed"), SCAN TYPED("Filed 2019"), "100 100 50 50 re f", ""}});

    g_assert_cmpstr(result->reason, ==, REASON_NEEDS_OCR);
    assert_holds(result->message, "pages 1, 3-4 must");
    assert_holds(result->text->str, "Filed 2019");
}

static const Plan RICH = {
    .pages = {TYPED("body")},
    .catalog = "/Names<</EmbeddedFiles<</Names[(a)<</Type/Filespec/F(a.txt)/EF<</F 4 0 R>>>>]>>>>",
    .page = "/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents(a remark)>>]",
    .extra = "<</Length 6>>stream\ninside\nendstream",
};

static void test_annotations_and_files(void)
{
    g_autoptr(Result) result = read_plan(RICH);

    g_assert_null(result->reason);
    assert_holds(result->text->str, "a remark");
    g_assert_cmpstr(result->children->str, ==, "1 a.txt -\n");
    assert_child(result, 0, BYTES("inside"));
}

static void test_form_value(void)
{
    g_autoptr(Result) result = read_plan((Plan){
        .pages = {TYPED("body")},
        .catalog = "/AcroForm<</Fields[4 0 R]>>",
        .page = "/Annots[4 0 R]",
        .extra = "<</Subtype/Widget/FT/Tx/T(sum)/V(nine hundred)/F 2/Rect[0 0 90 20]>>",
    });

    assert_holds(result->text->str, "nine hundred");
}

static void test_damage_is_reported(void)
{
    g_autoptr(GString) pdf = make_pdf((Plan){.pages = {TYPED("first"), TYPED("second")}});

    g_autoptr(Result) cut = read_bytes(slice_of(pdf->str, pdf->len / 2));
    g_string_replace(pdf, "/Contents 8 0 R", "/Contents 3 0 R", 1);
    g_autoptr(Result) holed = read_bytes(slice_of_buffer(pdf));

    g_assert_cmpstr(cut->reason, ==, REASON_CORRUPT);
    g_assert_cmpstr(holed->reason, ==, REASON_CORRUPT);
    assert_holds(holed->text->str, "first");
}

static void test_mangled(void)
{
    g_autoptr(GString) pdf = make_pdf(RICH);
    assert_survives_mangling(slice_of_buffer(pdf));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pdf/pages-and-properties", test_pages_and_properties);
    g_test_add_func("/pdf/broken-words", test_broken_words);
    g_test_add_func("/pdf/right-to-left", test_right_to_left);
    g_test_add_func("/pdf/scans-need-ocr", test_scans_need_ocr);
    g_test_add_func("/pdf/annotations-and-files", test_annotations_and_files);
    g_test_add_func("/pdf/form-value", test_form_value);
    g_test_add_func("/pdf/damage-is-reported", test_damage_is_reported);
    g_test_add_func("/pdf/mangled", test_mangled);
    return g_test_run();
}
