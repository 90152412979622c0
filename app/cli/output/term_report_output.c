#include "app/cli/output/term_report_output.h"

#include "app/cli/output.h"
#include "app/cli/output/expansion_json.h"
#include "base/sheet.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "discovery/query/expansion.h"
#include "discovery/search/casework.h"
#include "discovery/search/inquiry_parts.h"

#include <inttypes.h>

/* A spreadsheet's cell holds 32,767 characters. */
enum { CELL_MOST = 30000 };

const char *const FIGURE_HEADINGS[FIGURES] = {"Hits", "With families", "Unique", "Versions",
                                              "Documents"};

uint64_t figure_at(const Figures *figures, size_t index)
{
    const uint64_t all[FIGURES] = {figures->hits, figures->with_families, figures->unique,
                                   figures->versions, figures->documents};
    return all[index];
}

static void put_made(Json *object, const char *label, char *text)
{
    json_put(object, label, json_of_bytes(text));
    g_free(text);
}

static char *scope_text(const Inquiry *inquiry)
{
    g_autofree char *options = inquiry_text(inquiry);
    return g_strdup(*options ? options : "the whole archive, in every version");
}

Json *report_particulars(const TermReport *report, const Scope *scope)
{
    const Archive *archive = catalog_archive(searcher_catalog(scope->searcher));
    const char *shortfall = searcher_shortfall(scope->searcher);
    Json *object = json_object();
    put_made(
        object, "Archive",
        g_strdup_printf(
            "%s, at %s", archive->verifier.name,
            counted(searcher_position(scope->searcher), "ledger entry", "ledger entries").text));
    put_made(object, "Made",
             g_strdup_printf("%s, by Muniment " MUNIMENT_VERSION,
                             timestamp_text_in(timestamp_now(), scope->dialect.zone).text));
    Inquiry own = *scope->inquiry;
    const Named *matter = casework_matter(scope);
    own.matter = NULL;
    if (matter)
        json_put(object, "Matter", json_of_bytes(matter->is.name));
    if (matter && !own.whole_archive)
        put_made(object, "The matter's scope", scope_text(&matter->inquiry));
    if (!matter || own.whole_archive || inquiry_has_options(&own))
        put_made(object, "Scope and options", scope_text(&own));
    g_autoptr(GPtrArray) used = casework_used(scope);
    for (unsigned i = 0; i < used->len; i++) {
        const Named *named = used->pdata[i];
        g_autofree char *label =
            g_strdup_printf("The %s '%s'", named_kind(named->action), named->is.name);
        if (named != matter)
            put_made(object, label, scope_text(&named->inquiry));
    }
    put_made(object, "Searched",
             g_strdup_printf("%s, in %s of %s", counted(report->scope.hits, "item", "items").text,
                             counted(report->scope.versions, "version", "versions").text,
                             counted(report->scope.documents, "document", "documents").text));
    put_made(object, "Not wholly searchable",
             g_strdup(counted(report->unsearchable, "item", "items").text));
    if (report->undated)
        put_made(object, "Left out as undated",
                 g_strdup(counted(report->undated, "item", "items").text));
    if (report->undated_unsearchable)
        put_made(object, "Undated, unsearchable",
                 g_strdup_printf("%s, left out of the scope",
                                 counted(report->undated_unsearchable, "item", "items").text));
    if (report->folded)
        put_made(object, "Left out as duplicates",
                 g_strdup(counted(report->folded, "hit", "hits").text));
    if (report->faults)
        put_made(object, "Not searched", g_strdup(counted(report->faults, "term", "terms").text));
    if (shortfall)
        json_put(object, "Incomplete", json_of_bytes(shortfall));
    return object;
}

const char *report_custodian(const TermReport *report, size_t index)
{
    const char *name = report->custodians->pdata[index];
    return name ? name : "(no custodian)";
}

char *expansion_line(const void *data)
{
    const Expansion *expansion = data;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s, %s", expansion->term,
                    counted(expansion->variants->len, "word", "words").text);
    for (unsigned i = 0; i < expansion->variants->len; i++) {
        const Variant *variant = &g_array_index(expansion->variants, Variant, i);
        g_string_append_printf(line, "%s%s (%" PRIu64 ")", i ? ", " : ": ", variant->word,
                               variant->items);
    }
    return g_string_free(line, false);
}

static Json *json_of_figures(const TermReport *report, const Figures *figures)
{
    static const char *const keys[FIGURES] = {"hits", "with_families", "unique", "versions",
                                              "documents"};
    Json *object = json_object(), *custodians = json_array();
    bool known = figures->by_custodian != NULL;
    for (size_t i = 0; i < FIGURES; i++)
        json_put(object, keys[i], known ? json_of_count(figure_at(figures, i)) : json_null());
    for (unsigned i = 0; known && i < report->custodians->len; i++)
        json_array_append_new(
            custodians,
            json_pack("{soso}", "custodian", json_of_bytes(report->custodians->pdata[i]), "hits",
                      json_of_count(g_array_index(figures->by_custodian, uint64_t, i))));
    json_put(object, "by_custodian", custodians);
    return object;
}

static Json *json_of_row(const TermReport *report, const TermRow *row)
{
    Json *object = json_of_figures(report, &row->figures);
    json_put(object, "line", json_of_count(row->listed->line));
    json_put(object, "label", json_of_bytes(row->listed->label));
    json_put(object, "term", json_of_bytes(row->listed->text));
    json_put(object, "reading", json_of_bytes(row->reading));
    json_put(object, "error", json_of_bytes(row->fault));
    json_put(object, "warnings", json_of_texts(row->warnings));
    json_put(object, "expansions",
             row->expansions ? expansions_json(row->expansions) : json_null());
    return object;
}

void print_report_as_json(const TermReport *report, const Scope *scope)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "position", json_of_count(searcher_position(scope->searcher)));
    json_put(object, "options", inquiry_json(scope->inquiry));
    json_put(object, "searched", json_of_count(report->scope.hits));
    json_put(object, "searched_versions", json_of_count(report->scope.versions));
    json_put(object, "searched_documents", json_of_count(report->scope.documents));
    json_put(object, "unsearchable", json_of_count(report->unsearchable));
    json_put(object, "undated", json_of_count(report->undated));
    json_put(object, "undated_unsearchable", json_of_count(report->undated_unsearchable));
    json_put(object, "duplicates", json_of_count(report->folded));
    json_put(object, "warnings", json_of_texts(scope->warnings));
    json_put(object, "total", json_of_figures(report, &report->total));
    json_put(object, "terms", json_array());
    /* Expansions can be large, so one row at a time is turned into JSON. */
    print_json_part(object, "", "]}");
    for (unsigned i = 0; i < report->rows->len; i++) {
        g_autoptr(Json) row = json_of_row(report, &g_array_index(report->rows, TermRow, i));
        print_raw(i ? "," : "");
        print_json_part(row, "", "");
    }
    print_raw("]}\n");
}

/* All rows have the same columns. `notes` holds the last four, and `figures` may be NULL. */
static void print_csv_row(const TermReport *report, const char *label, const char *term,
                          const Figures *figures, const char *const notes[4])
{
    g_autoptr(GString) row = g_string_new(NULL);
    sheet_put_text(row, label);
    sheet_put_text(row, term);
    for (size_t i = 0; i < FIGURES + report->custodians->len; i++)
        if (!figures || !figures->by_custodian)
            sheet_put_text(row, NULL);
        else
            sheet_put_number(row, (int64_t)(i < FIGURES ? figure_at(figures, i)
                                                        : g_array_index(figures->by_custodian,
                                                                        uint64_t, i - FIGURES)));
    for (size_t i = 0; i < 4; i++)
        sheet_put_text(row, notes ? notes[i] : NULL);
    sheet_end_row(row);
    print_raw(row->str);
}

static char *take_cellful(const char **rest)
{
    const char *start = *rest, *end = start + strnlen(start, CELL_MOST);
    const char *space = *end ? memrchr(start, ' ', (size_t)(end - start)) : end;
    *rest = space ? space + (*space != '\0') : g_utf8_prev_char(end);
    return g_strndup(start, (size_t)((space ? space : *rest) - start));
}

/* What one cell cannot hold goes on in further rows with the same number. */
static void print_csv_term(const TermReport *report, const TermRow *row)
{
    g_autoptr(GString) warnings = g_string_new(NULL), words = g_string_new(NULL);
    for (unsigned i = 0; i < row->warnings->len; i++)
        g_string_append_printf(warnings, "%s%s", i ? ". " : "", (char *)row->warnings->pdata[i]);
    for (unsigned i = 0; row->expansions && i < row->expansions->len; i++) {
        g_autofree char *line = expansion_line(row->expansions->pdata[i]);
        g_string_append_printf(words, "%s%s", i ? "; " : "", line);
    }
    const char *rest = words->str;
    g_autofree char *first = take_cellful(&rest);
    print_csv_row(report, row->listed->label, row->listed->text, &row->figures,
                  (const char *[]){row->reading, row->fault, warnings->str, first});
    while (*rest) {
        g_autofree char *more = take_cellful(&rest);
        print_csv_row(report, row->listed->label, NULL, NULL, (const char *[4]){[3] = more});
    }
}

void print_report_as_csv(const TermReport *report, const Scope *scope)
{
    g_autoptr(GString) heading = g_string_new(SHEET_START "\"No.\",\"Term\",");
    for (size_t i = 0; i < FIGURES; i++)
        sheet_put_text(heading, FIGURE_HEADINGS[i]);
    for (size_t i = 0; i < report->custodians->len; i++) {
        g_autofree char *name = g_strconcat("Hits: ", report_custodian(report, i), NULL);
        sheet_put_text(heading, name);
    }
    print_raw(g_string_append(heading, "\"Read as\",\"Error\",\"Warnings\",\"Words\"\r\n")->str);
    for (unsigned i = 0; i < report->rows->len; i++)
        print_csv_term(report, &g_array_index(report->rows, TermRow, i));
    print_csv_row(report, "Total", "Any term, each item once", &report->total, NULL);
    g_autoptr(Json) particulars = report_particulars(report, scope);
    const char *label = NULL;
    Json *text = NULL;
    json_object_foreach(particulars, label, text)
        print_csv_row(report, label, json_string_value(text), NULL, NULL);
    for (unsigned i = 0; i < scope->warnings->len; i++)
        print_csv_row(report, "Note", scope->warnings->pdata[i], NULL, NULL);
}
