#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/term_report_output.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/text.h"

static TermList *load_list(const char *operand, GError **error)
{
    const char *path = g_str_equal(operand, "-") ? "/dev/stdin" : operand;
    g_autofree char *name = g_ascii_strdown(path, -1);
    g_autofree char *text = text_load(path, TERM_LIST_BYTES_MOST, error);
    if (!text)
        return NULL;
    TermList *list = term_list_read(
        text, g_str_has_suffix(name, ".csv") || g_str_has_suffix(name, ".tsv"), error);
    if (!list)
        g_prefix_error(error, "cannot use %s: ", path);
    return list;
}

static bool check_terms(const TermReport *report, GError **error)
{
    for (unsigned i = 0; i < report->rows->len; i++) {
        const TermRow *row = &g_array_index(report->rows, TermRow, i);
        if (row->fault)
            notice("line %u: %s", row->listed->line, row->fault);
    }
    return report->faults == 0 ||
           fail(error, FAULT_FAILED, "%s not searched, and the totals are of the others",
                counted(report->faults, "term was", "terms were").text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(InquiryOptions) asked = {0};
    gboolean csv = false, html = false, brief = false;
    const GOptionEntry options[] = {
        OPTIONS_SCOPE(&asked),
        OPTION_DEDUPE(&asked),
        OPTION_FLAG("csv", &csv, "Print a table for a spreadsheet"),
        OPTION_FLAG("html", &html, "Print a page for a browser"),
        OPTION_FLAG("no-expansions", &brief, "Leave out the words that each pattern stands for"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !invocation_check_format(invocation, csv || html, error))
        return false;
    if (csv && html)
        return invocation_refuse(invocation, error, "choose one format of output");
    g_autoptr(TermList) list = load_list(invocation->operands[0], error);
    if (!list || !inquiry_open(&asked, invocation, NULL, error))
        return false;
    g_autoptr(Scope) scope = scope_open(asked.searcher, &asked.inquiry, error);
    g_autoptr(TermReport) report = scope ? term_report_make(scope, list, !brief, error) : NULL;
    if (!report)
        return false;
    for (unsigned i = 0; i < list->passed_over->len; i++)
        scope_warn(scope, "%s", (const char *)list->passed_over->pdata[i]);
    ReportPrinter *print = csv ? print_report_as_csv : (html ? print_report_as_html : print_report);
    (invocation->json ? print_report_as_json : print)(report, scope);
    print_warnings(scope);
    return check_searched_all(asked.searcher, error) && check_terms(report, error);
}

const Command command_terms = {
    "terms", "FILE",
    "Report what each term of a list finds: the search-term report\n\n"
    "FILE has a term on each line, numbered or not, or is CSV with a Term column; - is the\n"
    "standard input. A term that cannot be read fails alone, and the status is then 1.",
    run};
