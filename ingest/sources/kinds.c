#include "ingest/sources/kinds.h"

#include "archive/space.h"
#include "base/fault.h"
#include "base/http.h"
#include "base/url.h"

const Kind *kind_of(SourceKind kind)
{
    static const Kind kinds[KINDS] = {
        [KIND_FILES] = {"files", "a path", "file", "files", .takes_paths = true},

        [KIND_GIT] = {"git", "a path, or an HTTP or HTTPS address", "version", "versions",
                      .takes_paths = true, .takes_http = true, .errands = 2},

        [KIND_WEB] = {"web", "https://HOST/PATH", "address", "addresses", .takes_http = true},

        [KIND_SHAREPOINT] = {"sharepoint", "https://HOST/PATH", "version", "versions",
                             .takes_http = true},

        [KIND_GRAPH] = {"graph", "https://HOST/PATH", "version", "versions", .takes_http = true,
                        .through_api = true},

        [KIND_IMAP] = {"imap", "imaps://USER@HOST/FOLDER", "message", "messages",
                       .schemes = {"imap", "imaps"}, .takes_user = true},

        [KIND_EXCHANGE] = {"exchange", "exchange://USER@DOMAIN", "message", "messages",
                           .schemes = {"exchange"}, .takes_user = true, .through_api = true},

        [KIND_EWS] = {"ews", "https://HOST/public/FOLDER", "item", "items", .takes_http = true},

        [KIND_SMB] = {"smb", "smb://HOST/SHARE/FOLDER", "version", "versions", .schemes = {"smb"}},

        [KIND_FTP] = {"ftp", "sftp://HOST/FOLDER", "file", "files",
                      .schemes = {"ftp", "ftps", "sftp"}},

        [KIND_DATABASE] = {"database", "odbc://DSN/NAME, or an SQLite file's PATH/NAME", "row",
                           "rows", .schemes = {"odbc"}, .takes_paths = true, .errands = 1},

        [KIND_LDAP] = {"ldap", "ldaps://HOST/BASE", "entry", "entries",
                       .schemes = {"ldap", "ldaps"}, .errands = 1},

        [KIND_NOTES] = {"notes", "a path", "document", "documents", .takes_paths = true,
                        .errands = 1},

        [KIND_SLACK] = {"slack", "a path", "document", "documents", .takes_paths = true,
                        .errands = 1},

        [KIND_TEAMS] = {"teams", "a path", "document", "documents", .takes_paths = true,
                        .errands = 1},

        [KIND_PROGRAM] = {"program", "program://NAME", "version", "versions",
                          .schemes = {"program"}, .errands = 1},

        [KIND_COLLECTOR] = {COLLECTOR_KIND, "https://HOST, or the path of a folder of pouches",
                            "version", "versions", .takes_paths = true, .takes_http = true},
    };
    return &kinds[kind];
}

bool kind_parse(const char *name, SourceKind *kind, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (*kind = 0; *kind < KINDS; ++*kind) {
        if (g_ascii_strcasecmp(kind_name(*kind), name) == 0)
            return true;
        g_string_append_printf(all, "%s%s", *kind ? ", " : "", kind_name(*kind));
    }
    *kind = KIND_FILES;
    return fail(error, FAULT_REFUSED, "there is no connector for '%s' sources, only for: %s", name,
                all->str);
}

bool kind_owns(SourceKind kind, const char *address)
{
    size_t length = url_has_scheme(address) ? strcspn(address, ":") : 0;
    for (const char *const *scheme = kind_of(kind)->schemes; *scheme; scheme++)
        if (strlen(*scheme) == length && g_ascii_strncasecmp(address, *scheme, length) == 0)
            return true;
    return false;
}

SourceKind kind_usual(const char *address)
{
    for (SourceKind kind = 0; kind < KINDS; kind++)
        if (kind_owns(kind, address))
            return kind;
    if (g_str_has_prefix(address, UNC_PREFIX))
        return KIND_SMB;
    if (g_str_has_suffix(address, ".git") && url_has_scheme(address))
        return KIND_GIT;
    return http_is_url(address) ? KIND_WEB : KIND_FILES;
}
