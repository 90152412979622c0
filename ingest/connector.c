#include "ingest/connector.h"

#include "base/fault.h"

/* A new kind of source is one new file under connectors/ and one entry. */
static const Connector *const CONNECTORS[] = {&connector_files};

const Connector *connector_choose(const char *kind, const char *address, GError **error)
{
    g_autofree char *scheme = strstr(address, "://") ? g_uri_parse_scheme(address) : NULL;
    const char *wanted = kind ? kind : scheme ? scheme : connector_files.kind;
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CONNECTORS); i++) {
        if (g_ascii_strcasecmp(CONNECTORS[i]->kind, wanted) == 0)
            return CONNECTORS[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", CONNECTORS[i]->kind);
    }
    fault_set(error, FAULT_REFUSED,
              "there is no connector for '%s' sources, only for: %s; give the path of a folder",
              wanted, known->str);
    return NULL;
}
