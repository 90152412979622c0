/* The search-term report as one HTML page, which runs and fetches nothing. */
#include "app/cli/output.h"
#include "app/cli/output/term_report_output.h"
#include "base/encoding.h"
#include "base/size.h"

static const char HEAD[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<title>Search-term report</title>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1d2329;max-width:66rem;margin:2rem auto;"
    "padding:0 1rem}\n"
    "h1{font-size:1.6rem}h2{font-size:1.15rem;margin:2rem 0 .5rem}h3{font-size:1rem;margin:1.2rem "
    "0 .2rem}\n"
    "table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:.3rem .6rem;border-bottom:1px solid #d5dae0;text-align:right;"
    "vertical-align:top;font-variant-numeric:tabular-nums}\n"
    "tr>:nth-child(-n+2),td[colspan]{text-align:left}\n"
    "thead th{border-bottom:2px solid #1d2329;vertical-align:bottom}\n"
    "tfoot{font-weight:600;border-top:2px solid #1d2329}tbody th{font-weight:400}\n"
    "dl{display:grid;grid-template-columns:11rem 1fr;gap:.1rem 1rem;margin:0}\n"
    "dt,p{color:#55606b}dd{margin:0}dd,tbody th,h3{overflow-wrap:anywhere}\n"
    ".fault{color:#a3201b}.wide{overflow-x:auto}\n"
    "@media print{body{font-size:10pt;margin:0}tr,h3{break-inside:avoid}"
    "tfoot{display:table-row-group}}\n"
    "</style>\n<h1>Search-term report</h1>\n";

static const char LEGEND[] =
    "<p>Hits are items: files, messages and attachments, in every version within the scope. With "
    "families adds the rest of each hit's message or document. Unique hits are found by no other "
    "term. Versions and documents count the captured files that hold the hits.</p>\n";

/* `open` and `close` are ours, and `text` is anyone's. */
static void print_between(const char *open, const char *text, const char *close)
{
    g_autofree char *plain = escape_terminal(text);
    g_autofree char *marked = g_markup_escape_text(plain, -1);
    print_raw(open);
    print_raw(marked);
    print_raw(close);
}

static void print_entry(const char *label, const char *text)
{
    print_between("<dt>", label, "</dt>");
    print_between("<dd>", text, "</dd>\n");
}

static size_t columns_of(const TermReport *report, bool by_custodian)
{
    return by_custodian ? report->custodians->len : FIGURES;
}

static void print_row(const TermReport *report, bool by_custodian, const char *label,
                      const char *term, const Figures *figures)
{
    print_between("<tr><td>", label, "</td>");
    print_between("<th scope=\"row\"><bdi>", term, "</bdi></th>");
    if (!figures->by_custodian)
        print_between("<td class=\"fault\" colspan=\"",
                      count_text(MAX(1, columns_of(report, by_custodian))).text,
                      "\">Not searched; see below</td>");
    for (size_t i = 0; figures->by_custodian && i < columns_of(report, by_custodian); i++)
        print_between("<td>",
                      count_text(by_custodian ? g_array_index(figures->by_custodian, uint64_t, i)
                                              : figure_at(figures, i))
                          .text,
                      "</td>");
    print_raw("</tr>\n");
}

static void print_table(const TermReport *report, bool by_custodian)
{
    print_raw("<div class=\"wide\"><table>\n<thead><tr><th scope=\"col\">No.</th>"
              "<th scope=\"col\">Term</th>");
    for (size_t i = 0; i < columns_of(report, by_custodian); i++)
        print_between("<th scope=\"col\">",
                      by_custodian ? report_custodian(report, i) : FIGURE_HEADINGS[i], "</th>");
    print_raw("</tr></thead>\n<tbody>\n");
    for (unsigned i = 0; i < report->rows->len; i++) {
        const TermRow *row = &g_array_index(report->rows, TermRow, i);
        print_row(report, by_custodian, row->listed->label, row->listed->text, &row->figures);
    }
    print_raw("</tbody>\n<tfoot>\n");
    print_row(report, by_custodian, "Total", "Any term, each item once", &report->total);
    print_raw("</tfoot>\n</table></div>\n");
}

static void print_details(const TermRow *row)
{
    print_between("<h3>", row->listed->label, "&emsp;");
    print_between("<bdi>", row->listed->text, "</bdi></h3>\n");
    print_raw(row->fault ? "<dl class=\"fault\">\n" : "<dl>\n");
    print_entry(row->fault ? "Error" : "Read as", row->fault ? row->fault : row->reading);
    for (unsigned i = 0; i < row->warnings->len; i++)
        print_entry("Warning", row->warnings->pdata[i]);
    for (unsigned i = 0; row->expansions && i < row->expansions->len; i++) {
        g_autofree char *line = expansion_line(row->expansions->pdata[i]);
        print_entry("Words (items)", line);
    }
    print_raw("</dl>\n");
}

void print_report_as_html(const TermReport *report, const Scope *scope)
{
    print_raw(HEAD);
    g_autoptr(Json) particulars = report_particulars(report, scope);
    const char *label = NULL;
    Json *text = NULL;
    print_raw("<dl>\n");
    json_object_foreach(particulars, label, text) print_entry(label, json_string_value(text));
    for (unsigned i = 0; i < scope->warnings->len; i++)
        print_entry("Note", scope->warnings->pdata[i]);
    print_raw("</dl>\n<h2>Hits by term</h2>\n");
    print_table(report, false);
    print_raw(LEGEND);
    print_raw("<h2>Hits by custodian</h2>\n");
    print_table(report, true);
    print_raw("<h2>How each term was read</h2>\n");
    for (unsigned i = 0; i < report->rows->len; i++)
        print_details(&g_array_index(report->rows, TermRow, i));
    print_raw("</html>\n");
}
