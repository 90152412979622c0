#include "app/cli/output/listing.h"

#include "app/cli/output/hit_json.h"
#include "base/sheet.h"
#include "base/timestamp.h"
#include "ingest/sources/registry.h"

#include <inttypes.h>
#include <unistd.h>

enum { SNIPPET_WIDTH = 160, INDENT = 4 };

static const char USUAL_COLUMNS[] = "id,family,custodian,path,name,version,date,type,size,from,to,"
                                    "cc,bcc,subject,author,reason,sha256";

static bool choose_columns(Listing *listing, GError **error)
{
    const char *names = listing->fields ? listing->fields : (listing->csv ? USUAL_COLUMNS : "");
    g_auto(GStrv) each = g_strsplit(names, ",", -1);
    listing->columns = g_ptr_array_new();
    for (char **name = each; *name; name++) {
        const Field *field = value_field(listing->scope, g_strstrip(*name), error);
        if (!field)
            return false;
        g_ptr_array_add(listing->columns, (void *)field);
    }
    return *each || !listing->fields ||
           fail(error, FAULT_REFUSED, "--fields is empty; name some, as in id,name,date");
}

/* In a table, the columns that were named are all that is wanted. */
static bool has_snippets(const Listing *listing)
{
    return listing->query && !listing->no_snippets && !(listing->csv && listing->fields);
}

static bool marks_hits(const Listing *listing)
{
    const Inquiry *inquiry = listing->hits ? listing->scope->inquiry : NULL;
    return inquiry && (inquiry->families || inquiry->threads || inquiry->linked);
}

static void put_own_columns(const Listing *listing, GString *row, bool heading)
{
    const char *name = NULL;
    Json *value = NULL;
    json_object_foreach(listing->own_columns, name, value)
    {
        if (json_is_integer(value) && !heading)
            sheet_put_number(row, json_integer_value(value));
        else
            sheet_put_text(row, heading ? name : json_string_value(value));
    }
}

static void print_heading(const Listing *listing)
{
    g_autoptr(GString) row = g_string_new(SHEET_START);
    put_own_columns(listing, row, true);
    for (unsigned i = 0; i < listing->columns->len; i++)
        sheet_put_text(row, ((const Field *)listing->columns->pdata[i])->name);
    if (marks_hits(listing))
        sheet_put_text(row, "hit");
    if (has_snippets(listing))
        sheet_put_text(row, "snippet");
    sheet_end_row(row);
    print_raw(row->str);
}

bool listing_begin(Listing *listing, const Invocation *invocation, Scope *scope, const Query *query,
                   const ItemSet *hits, GError **error)
{
    listing->json = invocation->json;
    listing->scope = scope;
    listing->query = query;
    listing->hits = hits;
    if (!invocation_check_format(invocation, listing->csv, error) ||
        !output_choose_color(listing->color, error) || !choose_columns(listing, error))
        return false;
    if (!(listing->displays = sources_displays(searcher_catalog(scope->searcher), error)))
        return false;
    if (listing->csv)
        print_heading(listing);
    return true;
}

static bool is_hit(const Listing *listing, const Hit *hit)
{
    return !listing->hits || itemset_has(listing->hits, hit->item->slot);
}

static bool print_row(Listing *listing, const Hit *hit, const Snippet *snippet, GError **error)
{
    g_autoptr(GString) row = g_string_new(NULL);
    put_own_columns(listing, row, false);
    for (unsigned i = 0; i < listing->columns->len; i++) {
        const Field *field = listing->columns->pdata[i];
        if (!value_read(listing->scope, field, hit, &listing->value, error))
            return false;
        g_autofree char *text = value_text(listing->scope, field, &listing->value);
        if (text && field_is_numeric(field) && field->kind != VALUE_TIME)
            sheet_put_number(row, listing->value.number);
        else
            sheet_put_text(row, text);
    }
    if (marks_hits(listing))
        sheet_put_text(row, is_hit(listing, hit) ? "yes" : "no");
    if (has_snippets(listing))
        sheet_put_text(row, snippet ? snippet->text->str : NULL);
    sheet_end_row(row);
    print_raw(row->str);
    return true;
}

void json_put_snippet(Json *object, const Snippet *snippet)
{
    const char *text = snippet->text->str;
    Json *highlights = json_array();
    for (unsigned i = 0; i < snippet->highlights->len; i++) {
        Highlight span = g_array_index(snippet->highlights, Highlight, i);
        json_array_append_new(highlights,
                              json_pack("[II]", (json_int_t)g_utf8_strlen(text, (long)span.start),
                                        (json_int_t)g_utf8_strlen(text, (long)span.end)));
    }
    json_put(object, "snippet", json_string(text));
    json_put(object, "highlights", highlights);
}

static Json *json_of_value(const Field *field, const Value *value)
{
    if (field->kind == VALUE_TIME)
        return json_of_time(value->number);
    if (field_is_numeric(field))
        return value->number == TIMESTAMP_UNKNOWN ? json_null() : json_integer(value->number);
    return json_of_texts(value->texts);
}

static bool print_object(Listing *listing, const Hit *hit, const Snippet *snippet, GError **error)
{
    g_autoptr(Json) object = hit_json(hit);
    g_autofree char *shown =
        display_address(listing->displays, hit->record->source, hit->record->path);
    if (shown)
        json_put(object, "shown_as", json_of_bytes(shown));
    json_object_update(object, listing->own_columns);
    if (listing->hits)
        json_put(object, "hit", json_boolean(is_hit(listing, hit)));
    if (listing->score > 0)
        json_put(object, "score", json_real(listing->score));
    if (listing->columns->len)
        json_put(object, "fields", json_object());
    for (unsigned i = 0; i < listing->columns->len; i++) {
        const Field *field = listing->columns->pdata[i];
        if (!value_read(listing->scope, field, hit, &listing->value, error))
            return false;
        json_put(json_object_get(object, "fields"), field->name,
                 json_of_value(field, &listing->value));
    }
    if (snippet)
        json_put_snippet(object, snippet);
    if (listing->rows)
        json_array_append(listing->rows, object);
    else
        print_json(object);
    return true;
}

void print_snippet(const Snippet *snippet)
{
    const char *text = snippet->text->str;
    size_t done = 0;
    print_styled(STYLE_PLAIN, "%*s", INDENT, "");
    for (unsigned i = 0; i < snippet->highlights->len; i++) {
        Highlight span = g_array_index(snippet->highlights, Highlight, i);
        print_styled(STYLE_PLAIN, "%.*s", (int)(span.start - done), text + done);
        print_styled(STYLE_MATCH, output_has_color() ? "%.*s" : "[%.*s]",
                     (int)(span.end - span.start), text + span.start);
        done = span.end;
    }
    print_line("%s", text + done);
}

static void print_title(const Listing *listing, const Hit *hit)
{
    const Item *item = hit->item;
    int64_t date = item->measures[MEASURE_DATE];
    if (listing->lead)
        print_styled(STYLE_PLAIN, "%s", listing->lead);
    print_styled(STYLE_ID, "%s  ", id_text(hit->id).text);
    g_autofree char *shown =
        display_address(listing->displays, hit->record->source, hit->record->path);
    const char *label = record_property(hit->record, PROPERTY_LABEL);
    print_styled(STYLE_PATH, "%s%s%s", shown ? shown : hit->record->path, item->number ? " > " : "",
                 item->number ? item->name : "");
    print_styled(STYLE_FAINT, "  v%" PRIu64, hit->record->version);
    if (label)
        print_styled(STYLE_FAINT, " (%.10s)", label);
    if (date != TIMESTAMP_UNKNOWN)
        print_styled(STYLE_FAINT, "  %.10s",
                     timestamp_text_in(date, listing->scope->dialect.zone).text);
    if (hit->custodian)
        print_styled(STYLE_FAINT, "  %s", hit->custodian);
    if (item->reason)
        print_styled(STYLE_FAINT, "  (%s)", item->reason);
    if (!is_hit(listing, hit))
        print_styled(STYLE_FAINT, "  (%s)",
                     listing->scope->inquiry->threads || listing->scope->inquiry->linked
                         ? "related"
                         : "family");
    print_raw("\n");
}

static bool print_lines(Listing *listing, const Hit *hit, const Snippet *snippet, GError **error)
{
    print_title(listing, hit);
    for (unsigned i = 0; i < listing->columns->len; i++) {
        const Field *field = listing->columns->pdata[i];
        if (!value_read(listing->scope, field, hit, &listing->value, error))
            return false;
        g_autofree char *text = value_text(listing->scope, field, &listing->value);
        if (text)
            print_line("%*s%s: %s", INDENT, "", field->name, text);
    }
    if (snippet && snippet->text->len)
        print_snippet(snippet);
    return true;
}

static bool print_hit(void *context, const Hit *hit, GError **error)
{
    Listing *listing = context;
    unsigned columns = listing->json || listing->csv ? 0 : output_width(STDOUT_FILENO);
    size_t width = columns > 40 ? MIN(columns - 2 * INDENT, SNIPPET_WIDTH) : SNIPPET_WIDTH;
    g_autoptr(Snippet) snippet =
        has_snippets(listing)
            ? searcher_snippet(listing->scope->searcher, listing->query, hit->item, width,
                               listing->lost_text ? NULL : &listing->lost_text)
            : NULL;
    if (listing->csv)
        return print_row(listing, hit, snippet, error);
    return (listing->json ? print_object : print_lines)(listing, hit, snippet, error);
}

bool listing_add(Listing *listing, uint32_t slot, float score, GError **error)
{
    listing->score = score;
    return searcher_visit(listing->scope->searcher, slot, print_hit, listing, error) &&
           output_check(error);
}

bool listing_end(const Listing *listing, GError **error)
{
    return !listing->lost_text ||
           fail(error, FAULT_DAMAGED, "these are all the hits, but some have no snippet: %s",
                listing->lost_text->message);
}

void listing_clear(Listing *listing)
{
    g_free(listing->fields);
    g_free(listing->color);
    g_clear_pointer(&listing->columns, g_ptr_array_unref);
    g_clear_pointer(&listing->displays, g_tree_unref);
    value_clear(&listing->value);
    g_clear_error(&listing->lost_text);
}
