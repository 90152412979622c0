#include "ingest/succession.h"

#include "archive/catalog/history.h"

static bool find_predecessor(Catalog *catalog, uint64_t *record, GError **error)
{
    g_autoptr(GArray) links = catalog_links(catalog, *record, error);
    uint64_t before = 0;
    for (unsigned i = 0; links && i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        if (link->action == ACTION_CAPTURED && link->entry < *record)
            before = link->entry;
    }
    *record = before;
    return links;
}

/* Judged by the newest version that was captured under that name. */
static bool was_corrected(Catalog *catalog, const Custodians *custodians, uint64_t entry,
                          const char *name, bool *corrected, GError **error)
{
    g_auto(Record) record = {0};
    *corrected = false;
    while (entry) {
        if (!catalog_record(catalog, entry, &record, error))
            return false;
        if (record.custodian &&
            g_str_equal(custodians_current_name(custodians, record.custodian), name)) {
            *corrected = g_strcmp0(custodians_of(custodians, &record), name) != 0;
            return true;
        }
        if (!find_predecessor(catalog, &entry, error))
            return false;
    }
    return true;
}

bool succession_custodian(Catalog *catalog, const Custodians *custodians, const Record *earlier,
                          const char *named, const char **custodian, GError **error)
{
    const char *current = custodians_of(custodians, earlier);
    bool inherits = !named || g_strcmp0(named, current) == 0;
    if (!inherits && !was_corrected(catalog, custodians, earlier->entry, named, &inherits, error))
        return false;
    *custodian = inherits ? current : named;
    return true;
}
