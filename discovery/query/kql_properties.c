#include "discovery/query/kql_properties.h"

#include "base/fault.h"

enum { NAME_MOST = 1000 };

static const struct {
    const char *name;
    const char *fields[KQL_FIELDS_MOST];
} PROPERTIES[] = {
    {"attachmentnames", {"attachment"}},
    {"body", {"text"}},
    {"contents", {"text"}},
    {"createdby", {"author"}},
    {"detectedlanguage", {"language"}},
    {"documentlink", {"path"}},
    {"fileextension", {"ext"}},
    {"filename", {"name"}},
    {"filetype", {"ext"}},
    {"internetmessageid", {"messageid"}},
    {"kind", {NULL}},
    {"lastmodifiedtime", {"saved", "modified"}},
    {"participantdomains", {"domain"}},
    {"participants", {"from", "to", "cc", "bcc"}},
    {"recipientdomains", {"todomain", "ccdomain", "bccdomain"}},
    {"recipients", {"to", "cc", "bcc"}},
    {"sender", {"from"}},
    {"senderauthor", {"from", "author"}},
    {"senderdomain", {"fromdomain"}},
    {"sent", {"date"}},
    {"site", {"path"}},
    {"subjecttitle", {"subject", "title"}},
    {"write", {"saved", "modified"}},
};

bool kql_property_find(KqlProperty *property, const Dialect *dialect, const char *start,
                       const char *end, GError **error)
{
    g_autofree char *name = g_strndup(start, MIN((size_t)(end - start), NAME_MOST));
    g_autoptr(GError) cause = NULL;
    *property = (KqlProperty){{dialect_field(dialect, name, &cause)}};
    if (property->fields[0])
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(PROPERTIES); i++) {
        if (g_ascii_strcasecmp(name, PROPERTIES[i].name) != 0)
            continue;
        for (size_t j = 0; j < KQL_FIELDS_MOST && PROPERTIES[i].fields[j]; j++)
            property->fields[j] = dialect_field(dialect, PROPERTIES[i].fields[j], NULL);
        return true;
    }
    return fail_with(error, &cause);
}

const char *const *kql_kind_types(const char *kind, GError **error)
{
    static const char *const kinds[][5] = {
        {"email", "message/rfc822", "message/x-emlx", "application/vnd.ms-outlook"},
        {"meetings", "text/calendar"},
        {"contacts", "text/vcard"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_ascii_strcasecmp(kind, kinds[i][0]) == 0)
            return &kinds[i][1];
    fault_set(error, FAULT_REFUSED,
              "'kind' can be email, meetings or contacts; for anything else use filetype or type");
    return NULL;
}
