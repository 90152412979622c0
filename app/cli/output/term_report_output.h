/* The search-term report in each of its formats. */
#pragma once
#include "base/json.h"
#include "discovery/review/term_report.h"

typedef void ReportPrinter(const TermReport *report, const Scope *scope);

ReportPrinter print_report, print_report_as_json, print_report_as_csv, print_report_as_html;

/* The rest is what the formats share. */

enum { FIGURES = 5 };

extern const char *const FIGURE_HEADINGS[FIGURES];

/* As FIGURE_HEADINGS has them. */
uint64_t figure_at(const Figures *figures, size_t index);

/* When, where and how it was made, and what it could not search: a text for each label. */
Json *report_particulars(const TermReport *report, const Scope *scope);

const char *report_custodian(const TermReport *report, size_t index);

/* As `con*, 2 words: contact (3), contract (12)`. It takes an Expansion. */
char *expansion_line(const void *expansion);
