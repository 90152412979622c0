#include "app/cli/output/facet_output.h"

#include "app/cli/output.h"
#include "base/sheet.h"
#include "base/size.h"

Json *facets_json(const GArray *facets)
{
    Json *object = json_object();
    for (unsigned i = 0; i < facets->len; i++) {
        const Facet *facet = &g_array_index(facets, Facet, i);
        Json *list = json_array();
        for (unsigned j = 0; j < facet->buckets->len; j++) {
            const Bucket *bucket = &g_array_index(facet->buckets, Bucket, j);
            json_array_append_new(list, json_pack("{soso}", "value", json_of_bytes(bucket->value),
                                                  "count", json_of_count(bucket->count)));
        }
        json_put(object, facet->name, list);
    }
    return object;
}

void print_facets(const GArray *facets)
{
    for (unsigned i = 0; i < facets->len; i++) {
        const Facet *facet = &g_array_index(facets, Facet, i);
        print_raw(i ? "\n" : "");
        print_line("By %s", facet->name);
        for (unsigned j = 0; j < facet->buckets->len; j++) {
            const Bucket *bucket = &g_array_index(facet->buckets, Bucket, j);
            print_line("%12s  %s", count_text(bucket->count).text,
                       bucket->value ? bucket->value : "(none)");
        }
    }
}

void print_facets_as_csv(const GArray *facets)
{
    print_csv_heading("facet,value,count");
    for (unsigned i = 0; i < facets->len; i++) {
        const Facet *facet = &g_array_index(facets, Facet, i);
        for (unsigned j = 0; j < facet->buckets->len; j++) {
            const Bucket *bucket = &g_array_index(facet->buckets, Bucket, j);
            g_autoptr(GString) row = g_string_new(NULL);
            sheet_put_text(row, facet->name);
            sheet_put_text(row, bucket->value);
            sheet_put_number(row, (int64_t)bucket->count);
            sheet_end_row(row);
            print_raw(row->str);
        }
    }
}
