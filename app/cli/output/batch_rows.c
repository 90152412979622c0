#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "app/cli/output/batch_output.h"
#include "base/size.h"

static Json *row_of(const Named *matter, const ReviewBatch *batch, const BatchCount *count)
{
    Json *row = json_object(), *decisions = json_array();
    json_put(row, "name", json_of_bytes(batch->is.name));
    json_put(row, "set", json_of_bytes(batch->is.set));
    json_put(row, "matter", json_of_bytes(matter->is.name));
    json_put(row, "items", json_of_count(count->slots->len));
    json_put(row, "reviewed", json_of_count(count->reviewed));
    json_put(row, "superseded", json_of_count(count->superseded));
    json_put(row, "reviewer", json_of_bytes(batch->is.reviewer));
    json_put(row, "state", json_string(batch->removed ? "removed" : review_batch_state(batch)));
    for (char **tag = batch->decisions; *tag; tag++)
        json_array_append_new(decisions, json_of_bytes(*tag));
    json_put(row, "decisions", decisions);
    json_put_stamp(row, "created", &batch->made);
    json_put(row, "assigned_at", json_of_time(batch->assigned));
    json_put(row, "finished_by", json_null());
    json_put(row, "finished_at", json_null());
    if (batch->finished.entry)
        json_put_stamp(row, "finished", &batch->finished);
    json_put(row, "reason", json_of_bytes(batch->is.reason));
    return row;
}

bool batch_rows(Searcher *searcher, const Named *matter, const GPtrArray *batches, Json *rows,
                GError **error)
{
    const Roster *roster = searcher_roster(searcher, error);
    g_autoptr(Decisions) decisions =
        roster ? decisions_load(searcher_catalog(searcher), roster, batches, error) : NULL;
    for (unsigned i = 0; decisions && i < batches->len; i++) {
        g_auto(BatchCount) count = {0};
        if (!batch_count_items(searcher, decisions, batches->pdata[i], &count, error))
            return false;
        json_array_append_new(rows, row_of(matter, batches->pdata[i], &count));
    }
    return decisions;
}

void print_batch_rows(const Json *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const Json *row = json_array_get(rows, i);
        const char *reviewer = json_text_of(row, "reviewer");
        uint64_t superseded = json_count_of(row, "superseded");
        g_autofree char *also =
            superseded ? g_strdup_printf("  (and %s superseded)", count_text(superseded).text)
                       : NULL;
        print_line("%-20s %-11s %6s of %-6s %-16s %s%s", json_text_of(row, "name"),
                   json_text_of(row, "state"), count_text(json_count_of(row, "reviewed")).text,
                   count_text(json_count_of(row, "items")).text, reviewer ? reviewer : "-",
                   json_text_of(row, "matter"), also ? also : "");
    }
}
