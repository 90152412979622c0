#include "ingest/sources/reader.h"

#include "base/nearest.h"
#include "base/text.h"
#include "base/url.h"
#include "ingest/sources/address.h"
#include "ingest/sources/keys.h"
#include "policy/sections.h"

#define HEADINGS "a heading is [login PATTERN] or [host PATTERN]"

typedef struct {
    Source *source;
    unsigned line;
} Reading;

static const Clause *clause_named(const Section *section, const char *key)
{
    for (unsigned i = 0; i < section->clauses->len; i++)
        if (g_str_equal(((const Clause *)section->clauses->pdata[i])->key, key))
            return section->clauses->pdata[i];
    return NULL;
}

/* `homes` has what each KeyHome stands for under this heading, or NULL. */
static bool check_keys(Reading *reading, const Section *section, void *const *homes, GError **error)
{
    for (unsigned i = 0; i < section->clauses->len; i++) {
        const Clause *clause = section->clauses->pdata[i];
        Nearest nearest = {.typed = clause->key};
        const SourceKey *key = SOURCE_KEYS;
        for (; key->name && !g_str_equal(key->name, clause->key); key++)
            nearest_offer(&nearest, key->name);
        reading->line = clause->line;
        if (!key->name && g_regex_match_simple("^(include|exclude|follow) ", clause->key, 0, 0))
            return fail(error, FAULT_REFUSED, "put a pattern that has an = in quotes");
        if (!key->name)
            return fail(error, FAULT_REFUSED, "there is no key '%s'%s%s%s", clause->key,
                        nearest.name ? "; is it '" : "", nearest.name ? nearest.name : "",
                        nearest.name ? "'?" : "");
        if (!homes[key->home])
            return fail(error, FAULT_REFUSED, "'%s' belongs above the first heading", key->name);
    }
    return true;
}

static bool may_have_comment(const char *value)
{
    bool quoted = false;
    for (const char *at = value; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == '#' && (at == value || g_ascii_isspace(at[-1])))
            return true;
    }
    return false;
}

static bool read_clause(Source *source, const SourceKey *key, void *member, const Clause *clause,
                        GError **error)
{
    if (!(key->kinds & 1U << source->kind))
        return fail(error, FAULT_REFUSED, "it does not go with a source of the kind '%s'",
                    kind_name(source->kind));
    bool verbatim = key_is_verbatim(key->name);
    g_autofree char *whole =
        key->several || verbatim ? g_strdup(clause->value->str) : clause_text(clause);
    if (verbatim && *whole)
        return key->read(source, member, whole, error);
    g_auto(GStrv) values = g_strsplit(whole, "\n", -1);
    for (char **value = values; *value; value++) {
        if (may_have_comment(*value))
            return fail(error, FAULT_REFUSED,
                        "give a comment a line of its own, or put a value that has a # in quotes");
        if (!key->read(source, member, text_unquote(*value), error))
            return false;
    }
    return *values || fail(error, FAULT_REFUSED, "it lacks a value");
}

static bool read_keys(Reading *reading, const Section *section, void *const *homes, GError **error)
{
    if (!check_keys(reading, section, homes, error))
        return false;
    for (const SourceKey *key = SOURCE_KEYS; key->name; key++) {
        const Clause *clause = clause_named(section, key->name);
        reading->line = clause ? clause->line : section->line;
        if (clause && !read_clause(reading->source, key, (char *)homes[key->home] + key->offset,
                                   clause, error))
            return fail_as(error, FAULT_REFUSED, "%s: ", key->name);
    }
    return true;
}

static Method usual_method(const Source *source, const Login *login)
{
    if (kind_of(source->kind)->through_api || login->tenant || login->token_url)
        return METHOD_OAUTH;
    if (login->form || login->keytab)
        return login->form ? METHOD_FORM : METHOD_KERBEROS;
    if (source->kind == KIND_FTP && login->key && !login->certificate && !login->password)
        return METHOD_KEY;
    if (login->user || login->password)
        return METHOD_PASSWORD;
    return login->certificate ? METHOD_CERTIFICATE : METHOD_NONE;
}

static const char *missing_key(const Source *source, const Login *login)
{
    Method method = login->method;
    bool in_address = source->kind == KIND_IMAP && method == METHOD_PASSWORD;
    if (method == METHOD_NONE || method == METHOD_KERBEROS)
        return NULL;
    if (method == METHOD_CERTIFICATE)
        return login->certificate ? NULL : "'certificate'";
    if (method != METHOD_COOKIE && !login->user && !in_address)
        return "'user'";
    if (method == METHOD_OAUTH && !login->tenant && !login->token_url)
        return "'tenant' or 'token url'";
    if (method == METHOD_OAUTH)
        return login->password || login->certificate ? NULL : "'password' or 'certificate'";
    if (method == METHOD_KEY)
        return login->key ? NULL : "'key'";
    if (method == METHOD_FORM && !login->form)
        return "'form'";
    return login->password ? NULL : "'password'";
}

static bool kind_has_method(SourceKind kind, Method method)
{
    if (method == METHOD_KEY)
        return kind == KIND_FTP;
    switch (kind) {
    case KIND_FTP:
        return method == METHOD_NONE || method == METHOD_PASSWORD;
    case KIND_EXCHANGE:
        return method == METHOD_OAUTH;
    case KIND_EWS:
        return method <= METHOD_CERTIFICATE;
    case KIND_IMAP:
        return method == METHOD_NONE || method == METHOD_PASSWORD || method == METHOD_OAUTH;
    case KIND_SMB:
        return method == METHOD_NONE || method == METHOD_PASSWORD || method == METHOD_NTLM ||
               method == METHOD_KERBEROS;
    case KIND_LDAP:
        return method == METHOD_NONE || method == METHOD_PASSWORD;
    default:
        return true;
    }
}

/* A database may trust a user without a password, and a program may take a password alone. */
static bool check_plain_login(const Source *source, const Login *login, GError **error)
{
    bool given = login->user || login->password;
    if (login->paths || login->method != (given ? METHOD_PASSWORD : METHOD_NONE))
        return fail(error, FAULT_REFUSED,
                    "a source of the kind '%s' takes 'user' and 'password', and no other login",
                    kind_name(source->kind));
    bool served = false;
    for (unsigned i = 0; i < source->starts->len; i++)
        served |= url_has_scheme(source->starts->pdata[i]);
    return served || !(given || source->connection) ||
           fail(error, FAULT_REFUSED, "an SQLite file takes no 'connection', 'user' or 'password'");
}

/* Entra knows a tenant by each of its domains. */
static void assume_tenant(const Source *source, Login *login)
{
    g_autofree char *domain =
        source->kind == KIND_EXCHANGE ? url_host(source->starts->pdata[0]) : NULL;
    if (domain && !login->tenant && !g_str_equal(domain, "*"))
        login->tenant = g_string_chunk_insert(source->strings, domain);
}

static bool complete_login(const Source *source, Login *login, const Section *section,
                           GError **error)
{
    if (!clause_named(section, "login"))
        login->method = usual_method(source, login);
    if (!kind_has_method(source->kind, login->method))
        return fail(error, FAULT_REFUSED, "a source of the kind '%s' has no login by %s",
                    kind_name(source->kind), METHOD_NAMES[login->method]);
    if (source->kind == KIND_DATABASE || source->kind == KIND_PROGRAM)
        return check_plain_login(source, login, error);
    assume_tenant(source, login);
    const char *missing = missing_key(source, login);
    return !missing || fail(error, FAULT_REFUSED, "a login by %s needs %s",
                            METHOD_NAMES[login->method], missing);
}

static bool read_login(Reading *reading, const Section *section, GError **error)
{
    Source *source = reading->source;
    g_autofree char *typed = url_origin(section->name);
    bool own = kind_owns(source->kind, typed) && !kind_of(source->kind)->through_api;
    g_autofree char *url = strpbrk(typed, own ? "*" : "*@") ? NULL
                           : own ? source_resolve(source->kind, typed, NULL)
                                 : url_of_link(NULL, typed);
    if (own && url && *url_path(section->name) && !g_str_equal(url_path(section->name), "/"))
        return fail(error, FAULT_REFUSED, "this login is for the whole of %s; leave out the path",
                    url);
    if (!url)
        return fail(
            error, FAULT_REFUSED,
            "a login is for one server; write [login https://HOST/PATH], with no * in HOST");
    g_autofree char *origin = url_origin(url);
    g_autofree char *paths = g_strconcat(origin, own ? NULL : url_path(section->name), NULL);
    g_array_set_size(source->logins, source->logins->len + 1);
    Login *login = &g_array_index(source->logins, Login, source->logins->len - 1);
    *login = (Login){pattern_new(paths, error),
                     .origin = g_string_chunk_insert(source->strings, origin)};
    return login->paths && read_keys(reading, section, (void *[]){NULL, login, NULL}, error) &&
           complete_login(source, login, section, error);
}

static bool read_impact(Reading *reading, const Section *section, GError **error)
{
    GArray *impacts = reading->source->impacts;
    if (strchr(section->name, '/') && g_ascii_strncasecmp(section->name, "regex ", 6) != 0)
        return fail(error, FAULT_REFUSED, "give the host's name alone, as [host *.corp.example]");
    Impact impact = {pattern_new_name(section->name, error),
                     g_array_index(impacts, Impact, 0).requests, 0};
    g_array_append_val(impacts, impact);
    return impact.hosts &&
           read_keys(reading, section,
                     (void *[]){NULL, NULL, &g_array_index(impacts, Impact, impacts->len - 1)},
                     error);
}

static bool check_collector(const Source *source, GError **error)
{
    const char *start = source->starts->pdata[0];
    g_autofree char *host = url_host(start);
    if (source->starts->len > 1)
        return fail(error, FAULT_REFUSED, "a collector has one address at a time");
    if (!source->public_key)
        return fail(error, FAULT_REFUSED,
                    "a collector needs 'public key', which 'muniment public-key' prints there");
    if (g_str_has_prefix(start, "http:") &&
        !g_regex_match_simple("^(localhost|127(\\.\\d+){3}|\\[?::1\\]?)$", host, 0, 0))
        return fail(error, FAULT_REFUSED,
                    "its token would cross the network in the clear; give an https address");
    return !url_has_scheme(start) || source->token ||
           fail(error, FAULT_REFUSED,
                "a collector's server needs 'token', which 'muniment token issue' gives there");
}

static bool read_head(Reading *reading, const Section *head, GError **error)
{
    Source *source = reading->source;
    const Clause *start = clause_named(head, "start");
    g_autofree char *first =
        start ? g_strndup(start->value->str, strcspn(start->value->str, "\n")) : NULL;
    source->kind = first ? kind_usual(text_unquote(first)) : KIND_FILES;
    source->kind = clause_named(head, "public key") ? KIND_COLLECTOR : source->kind;
    Login *login = &g_array_index(source->logins, Login, 0);
    return read_keys(reading, head, (void *[]){source, login, source->impacts->data}, error) &&
           (start || fail(error, FAULT_REFUSED, "a source needs 'start = ADDRESS'")) &&
           (source->kind != KIND_COLLECTOR || check_collector(source, error)) &&
           complete_login(source, login, head, error);
}

static bool read_sections(Reading *reading, const GPtrArray *sections, GError **error)
{
    bool done = read_head(reading, sections->pdata[0], error);
    for (unsigned i = 1; done && i < sections->len; i++) {
        const Section *section = sections->pdata[i];
        reading->line = section->line;
        if (g_str_equal(section->kind, "login"))
            done = read_login(reading, section, error);
        else if (g_str_equal(section->kind, "host"))
            done = read_impact(reading, section, error);
        else
            done = fail(error, FAULT_REFUSED, HEADINGS);
    }
    return done;
}

Source *source_parse(const char *name, const char *text, const char *origin, GError **error)
{
    g_autoptr(Source) source = source_new(name, text);
    Reading reading = {source, 0};
    g_autoptr(GPtrArray) sections = sections_parse(text, &reading.line, error);
    if (sections && read_sections(&reading, sections, error))
        return g_steal_pointer(&source);
    if (error && strstr((*error)->message, "[class NAME]")) {
        g_clear_error(error);
        fault_set(error, FAULT_REFUSED, HEADINGS);
    }
    if (origin)
        g_prefix_error(error, "%s, line %u: ", origin, reading.line);
    return NULL;
}

/* The line, from 1, of the first key or heading after `line`; or 0. */
static unsigned line_after(const GPtrArray *sections, unsigned line)
{
    const GPtrArray *clauses = ((const Section *)sections->pdata[0])->clauses;
    for (unsigned i = 0; i < clauses->len; i++)
        if (((const Clause *)clauses->pdata[i])->line > line)
            return ((const Clause *)clauses->pdata[i])->line;
    return sections->len > 1 ? ((const Section *)sections->pdata[1])->line : 0;
}

/* On a line of its own it would be a comment, a heading or a key. */
static bool needs_quotes(const char *value)
{
    return may_have_comment(value) ||
           g_regex_match_simple("^\\s*(\\[|[A-Za-z][A-Za-z \\t_-]*=)", value, G_REGEX_RAW, 0);
}

static void append_clause(GString *text, const char *key, char *const *values)
{
    for (char *const *value = values; value && *value; value++) {
        const char *quote =
            !key_is_verbatim(key) && needs_quotes(*value) && !strchr(*value, '"') ? "\"" : "";
        g_string_append_printf(text, "%*s%s%s%s%s\n", (int)strlen(key), value == values ? key : "",
                               value == values ? " = " : "   ", quote, *value, quote);
    }
}

bool source_text_set(GString *text, const char *key, char *const *values, GError **error)
{
    for (char *const *value = values; value && *value; value++)
        if (strpbrk(*value, "\r\n") || strstr(*value, "\u00a0") || strstr(*value, "\u201c") ||
            strstr(*value, "\u201d"))
            return fail(error, FAULT_REFUSED,
                        "%s: a value cannot hold a line break, a no-break space or a curly quote",
                        key);
    for (char *const *value = values; value && *value; value++)
        if (!key_is_verbatim(key) && needs_quotes(*value) && strchr(*value, '"'))
            return fail(error, FAULT_REFUSED, "%s: put the part that has a #, [ or = in the quotes",
                        key);
    g_autoptr(GPtrArray) sections = sections_parse(text->str, &(unsigned){0}, error);
    if (!sections)
        return false;
    const Clause *old = clause_named(sections->pdata[0], key);
    unsigned end = line_after(sections, old ? old->line : UINT_MAX), first = old ? old->line : end;
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    g_string_truncate(text, 0);
    for (unsigned line = 1; lines[line - 1] && (lines[line] || *lines[line - 1]); line++) {
        const char *whole = lines[line - 1], *start = whole + strspn(whole, " \t");
        if (line == first)
            append_clause(text, key, g_steal_pointer(&values));
        if (!old || line < first || (end && line >= end) || !*start || *start == '#')
            g_string_append_printf(text, "%s\n", whole);
    }
    append_clause(text, key, values);
    return true;
}
