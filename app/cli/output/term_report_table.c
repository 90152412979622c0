/* The search-term report for a terminal. */
#include "app/cli/output.h"
#include "app/cli/output/term_report_output.h"
#include "base/size.h"

enum { WIDTH = 100, INDENT = 4 };

/* In characters: a label is padded on its left, so that the terms start together. */
static int padding(const char *text, int width)
{
    return MAX(0, width - (int)g_utf8_strlen(text, -1));
}

static int column_width(size_t index, const TermReport *report)
{
    return (int)MAX(strlen(FIGURE_HEADINGS[index]),
                    strlen(count_text(report->scope.with_families).text));
}

static void print_figures(const TermReport *report, int label_width, const char *label,
                          const Figures *figures, const char *term)
{
    print_styled(STYLE_ID, "%*s%s", padding(label, label_width), "", label);
    for (size_t i = 0; i < FIGURES; i++)
        print_styled(STYLE_PLAIN, "  %*s", column_width(i, report),
                     !figures                ? FIGURE_HEADINGS[i]
                     : figures->by_custodian ? count_text(figure_at(figures, i)).text
                     : i == 0                ? "ERR"
                                             : "-");
    print_line("  %s", term);
}

static void print_wrapped(const char *label, const char *text)
{
    for (bool first = true; *text; first = false) {
        size_t room = WIDTH - 3 * INDENT - 2, size = strnlen(text, room + 1);
        const char *space = size > room ? memrchr(text, ' ', size) : NULL;
        size = space ? (size_t)(space - text) : (size > room ? strcspn(text, " ") : size);
        print_line("%*s%-10s%.*s", INDENT, "", first ? label : "", (int)size, text);
        text += size + (text[size] == ' ');
    }
}

static void print_custodians(const TermReport *report, const Figures *figures)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; figures->by_custodian && i < report->custodians->len; i++) {
        uint64_t hits = g_array_index(figures->by_custodian, uint64_t, i);
        if (hits)
            g_string_append_printf(line, "%s%s %s", line->len ? "; " : "",
                                   report_custodian(report, i), count_text(hits).text);
    }
    if (report->custodians->len && report->custodians->pdata[0])
        print_wrapped("held by", line->str);
}

static void print_details(const TermReport *report, const TermRow *row)
{
    print_raw("\n");
    print_styled(STYLE_ID, "%s", row->listed->label);
    print_line("  %s", row->listed->text);
    print_wrapped(row->fault ? "error" : "read as", row->fault ? row->fault : row->reading);
    for (unsigned i = 0; i < row->warnings->len; i++)
        print_wrapped("warning", row->warnings->pdata[i]);
    print_custodians(report, &row->figures);
    for (unsigned i = 0; row->expansions && i < row->expansions->len; i++) {
        g_autofree char *line = expansion_line(row->expansions->pdata[i]);
        print_wrapped("words", line);
    }
}

void print_report(const TermReport *report, const Scope *scope)
{
    const TermRow *rows = (const TermRow *)report->rows->data;
    int width = (int)strlen("Total");
    for (unsigned i = 0; i < report->rows->len; i++)
        width = CLAMP((int)g_utf8_strlen(rows[i].listed->label, -1), width, 20);
    print_figures(report, width, "No.", NULL, "Term");
    for (unsigned i = 0; i < report->rows->len; i++)
        print_figures(report, width, rows[i].listed->label, &rows[i].figures, rows[i].listed->text);
    print_figures(report, width, "Total", &report->total, "any term, each item once");
    print_custodians(report, &report->total);
    print_raw("\n");
    g_autoptr(Json) particulars = report_particulars(report, scope);
    const char *label = NULL;
    Json *text = NULL;
    json_object_foreach(particulars, label, text)
        print_line("%-22s %s", label, json_string_value(text));
    for (unsigned i = 0; i < report->rows->len; i++)
        print_details(report, &rows[i]);
}
