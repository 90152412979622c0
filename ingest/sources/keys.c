#include "ingest/sources/keys.h"

#include "archive/ledger/verifier.h"
#include "archive/space.h"
#include "base/encoding.h"
#include "base/http.h"
#include "base/mail.h"
#include "base/name.h"
#include "base/size.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/url.h"
#include "ingest/sources/address.h"
#include "ingest/sources/secret.h"
#include "ingest/sources/sql_text.h"
#include "policy/sections.h"

enum { RULES_MOST = 5000, REQUESTS_MOST = 64 };

#define READER(name)                                                                               \
    static bool name(G_GNUC_UNUSED Source *source, G_GNUC_UNUSED void *member, char *text,         \
                     G_GNUC_UNUSED GError **error)

static const char *keep(Source *source, const char *text)
{
    return g_string_chunk_insert(source->strings, text);
}

static bool read_choice(const char *const *names, const char *text, unsigned *choice,
                        GError **error)
{
    for (*choice = 0; names[*choice]; ++*choice)
        if (g_ascii_strcasecmp(names[*choice], text) == 0)
            return true;
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    return fail(error, FAULT_REFUSED, "'%s' is none of: %s", text, all);
}

READER(read_kind)
{
    return kind_parse(text, member, error);
}

READER(read_priority)
{
    return read_choice(PRIORITY_NAMES, text, member, error);
}

READER(read_method)
{
    return read_choice(METHOD_NAMES, text, member, error);
}

READER(read_flag)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", NULL};
    unsigned choice = 0;
    bool known = read_choice(words, text, &choice, NULL);
    *(bool *)member = choice % 2;
    return known || fail(error, FAULT_REFUSED, "'%s' is neither yes nor no", text);
}

READER(read_text)
{
    *(const char **)member = keep(source, text_unquote(text));
    return true;
}

READER(read_path)
{
    return read_text(source, member, text, error) &&
           (g_path_is_absolute(*(const char **)member) ||
            fail(error, FAULT_REFUSED, "give the whole path of %s", *(const char **)member));
}

READER(read_url)
{
    g_autofree char *url = source_resolve(KIND_WEB, text_unquote(text), error);
    return url && read_text(source, member, url, error);
}

READER(read_proxy)
{
    return strchr(text, '@') ? fail(error, FAULT_REFUSED,
                                    "a source is recorded for good, so it may hold no secret; give "
                                    "'proxy user' and 'proxy password'")
                             : read_text(source, member, text, error);
}

READER(read_secret)
{
    *(const char **)member = keep(source, text);
    return secret_check(text, error);
}

/* People paste the whole line that ssh-keygen -l prints. */
READER(read_host_key)
{
    g_autoptr(GRegex) form =
        g_regex_new("(?i)SHA256:([a-z0-9+/]{43})=?(?: |\\.?$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return fail(error, FAULT_REFUSED,
                    "give a fingerprint as 'ssh-keygen -l' prints it: SHA256: and 43 characters");
    g_autofree char *coded = g_match_info_fetch(match, 1),
                    *print = g_strconcat("SHA256:", coded, NULL);
    g_ptr_array_add(source->host_keys, (char *)keep(source, print));
    return true;
}

READER(read_public_key)
{
    Verifier key;
    return read_text(source, member, text, error) &&
           verifier_parse(&key, *(const char **)member, error) &&
           (g_str_has_prefix(key.name, ORIGIN_START) ||
            fail(error, FAULT_REFUSED, "it is not an archive's"));
}

READER(read_custodian)
{
    g_autofree char *name = name_parse(text_unquote(text), "a custodian", error);
    return name && read_text(source, member, name, error);
}

READER(read_mailbox)
{
    return read_text(source, member, text, error) &&
           (mail_is_address(*(const char **)member) ||
            fail(error, FAULT_REFUSED, "'%s' is not a mail address such as ana@example.com", text));
}

READER(read_count)
{
    return (decimal_parse(text, member) && *(uint64_t *)member <= G_MAXINT32) ||
           fail(error, FAULT_REFUSED, "'%s' is not a whole number of plain digits", text);
}

READER(read_positive)
{
    return read_count(source, member, text, error) &&
           (*(uint64_t *)member || fail(error, FAULT_REFUSED, "it must be 1 or more"));
}

READER(read_requests)
{
    return read_positive(source, member, text, error) &&
           (*(uint64_t *)member <= REQUESTS_MOST ||
            fail(error, FAULT_REFUSED, "the most is %d", REQUESTS_MOST));
}

READER(read_duration)
{
    return duration_parse(text, member, error);
}

READER(read_timeout)
{
    return read_duration(source, member, text, error) &&
           (source->timeout > 0 || fail(error, FAULT_REFUSED, "it must be more than 0"));
}

READER(read_rate)
{
    g_autoptr(GRegex) per =
        g_regex_new(" *(/ *s(ec(ond)?)?|(a|per) second)$", G_REGEX_CASELESS, 0, NULL);
    g_autofree char *size = g_regex_replace_literal(per, text, -1, 0, "", 0, NULL);
    if (g_regex_match_simple("(?i)bit|bps|(?-i)[kKMG]b$", size, 0, 0))
        return fail(error, FAULT_REFUSED, "'%s' may mean bits; give bytes a second, as 5MB/s",
                    text);
    return size_parse(size, member, error);
}

READER(read_timetable)
{
    return timetable_parse(member, text, error);
}

READER(read_continuous)
{
    bool wanted = false;
    if (!read_flag(source, &wanted, text, NULL))
        return timetable_parse(member, text, error);

    /* A folder tells of its changes, and is walked only for those that it has not told of. */
    int64_t minutes = source->kind == KIND_FILES ? 15 : 1;
    *(Timetable *)member = (Timetable){.every = wanted ? minutes * G_TIME_SPAN_MINUTE : 0};
    return true;
}

READER(read_hours)
{
    return hours_parse(member, text, error);
}

READER(read_zone)
{
    GTimeZone *zone = timestamp_zone(text, error);
    if (zone) {
        g_time_zone_unref(*(GTimeZone **)member);
        *(GTimeZone **)member = zone;
    }
    return zone;
}

READER(read_types)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " \t,;|\"'", -1);
    g_autoptr(GStrvBuilder) types = g_strv_builder_new();
    for (char **word = words; *word; word++) {
        const char *type = *word + strspn(*word, "*.");
        if (strpbrk(type, "./*?[]{}()") || (**word && !*type))
            return fail(error, FAULT_REFUSED, "'%s' is not the last ending of a name, such as pdf",
                        *word);
        if (*type)
            g_strv_builder_add(types, type);
    }
    *(GStrv *)member = g_strv_builder_end(types);
    return **(GStrv *)member || fail(error, FAULT_REFUSED, "it lacks a value");
}

READER(read_openness)
{
    return read_choice((const char *[]){"nothing", "people", "all", NULL}, text, member, error);
}

READER(read_domain)
{
    return read_text(source, member, text, error) &&
           (g_regex_match_simple("^[^\\\\/@.\\s]{1,15}$", *(const char **)member, 0, 0) ||
            fail(error, FAULT_REFUSED, "give its short name, as CORP in CORP\\ana"));
}

READER(read_attributes)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t,;", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **word = words; *word; word++) {
        if (**word && !g_regex_match_simple("^[A-Za-z][A-Za-z0-9-]*$", *word, 0, 0))
            return fail(error, FAULT_REFUSED, "'%s' is not the name of an attribute", *word);
        if (g_regex_match_simple("pass|pwd|hash|secret|key|credential|history|pkcs|trustauth",
                                 *word, G_REGEX_CASELESS, 0))
            return fail(error, FAULT_REFUSED, "'%s' may hold a secret, which is never archived",
                        *word);
        if (**word)
            g_strv_builder_add(names, *word);
    }
    *(GStrv *)member = g_strv_builder_end(names);
    return true;
}

/* A path was resolved when it was typed, and must not move with a link. */
static const char *read_address(Source *source, char *text, GError **error)
{
    const char *typed = text_unquote(text);
    if (!url_has_scheme(typed) && !g_path_is_absolute(typed) && source->kind != KIND_SMB) {
        fault_set(error, FAULT_REFUSED, "'%s' is neither a whole path nor a URL", typed);
        return NULL;
    }
    g_autofree char *address = url_has_scheme(typed) || !kind_of(source->kind)->takes_paths
                                   ? source_resolve(source->kind, typed, error)
                                   : g_canonicalize_filename(typed, "/");
    return address ? keep(source, address) : NULL;
}

READER(read_start)
{
    const char *start = read_address(source, text, error);
    if (start && source->starts->len == STARTS_MOST)
        return fail(error, FAULT_REFUSED, "a source may have %d start addresses", STARTS_MOST);
    g_ptr_array_add(source->starts, (char *)start);
    return start;
}

static bool take_word(char **text, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(*text, word, length) != 0 || !g_ascii_isspace((*text)[length]))
        return false;
    *text = text_trim(*text + length);
    return true;
}

READER(read_rule)
{
    static const char *const verbs[] = {"include", "follow", "exclude"};
    CrawlRule rule = {.text = keep(source, text)};
    while (rule.take <= TAKE_NOTHING && !take_word(&text, verbs[rule.take]))
        rule.take++;
    if (rule.take > TAKE_NOTHING)
        return fail(error, FAULT_REFUSED,
                    "'%s' is not a rule; write include, exclude or follow, and then a pattern",
                    text);
    if (source->rules->len == RULES_MOST)
        return fail(error, FAULT_REFUSED, "a source may have %d rules", RULES_MOST);
    rule.queries = rule.take != TAKE_NOTHING && take_word(&text, "queries");
    rule.pattern = pattern_check(text, error) ? pattern_new(text, error) : NULL;
    g_array_append_val(source->rules, rule);
    return rule.pattern;
}

/* Cuts `text` before its last arrow, and gives what follows; NULL if it has none. */
static char *split_at_arrow(char *text, GError **error)
{
    char *plain = g_strrstr(text, "->"), *arrow = plain ? plain : g_strrstr(text, "\u2192");
    char *to = arrow ? text_unquote(text_trim(arrow + (plain ? 2 : 3))) : NULL;
    if (!to || !*to) {
        fault_set(error, FAULT_REFUSED, "'%s' lacks '-> VALUE'", text);
        return NULL;
    }
    *arrow = '\0';
    text_trim(text);
    return to;
}

READER(read_custodian_mapping)
{
    const char *to = split_at_arrow(text, error);
    if (!to)
        return false;
    Mapping mapping = {.to = keep(source, to), .by_author = take_word(&text, "author")};
    if (!mapping.by_author && !pattern_check(text, error))
        return false;
    mapping.pattern = (mapping.by_author ? pattern_new_name : pattern_new)(text, error);
    g_array_append_val(source->custodians, mapping);
    return mapping.pattern;
}

READER(read_shown)
{
    const char *to = split_at_arrow(text, error);
    const char *from = to ? read_address(source, text, error) : NULL;
    if (from)
        g_array_append_vals(source->shown, &(Mapping){.from = from, .to = keep(source, to)}, 1);
    return from;
}

READER(read_budget)
{
    const char *size = split_at_arrow(text, NULL);
    Mapping budget = {.from = size ? read_address(source, text, error) : NULL};
    if ((size && !budget.from) || !size_parse(size ? size : text, &budget.size, error))
        return false;
    if (size && source_start_of(source, budget.from) < 0)
        return fail(error, FAULT_REFUSED, "%s is not within a start address", budget.from);
    for (unsigned i = 0; i < (size ? 1 : source->starts->len); i++) {
        budget.from = size ? budget.from : source->starts->pdata[i];
        g_array_append_val(source->budgets, budget);
    }
    return true;
}

READER(read_sql)
{
    char *sql = text_unquote(text);
    bool sound = sql_check_query(sql, error);
    source->sql = keep(source, sql);
    return sound;
}

READER(read_connection)
{
    g_autofree char *attributes = sql_read_attributes(text_unquote(text), error);
    return attributes && read_text(source, member, attributes, error);
}

READER(read_attachment)
{
    const char *name = split_at_arrow(text, NULL);
    g_autofree char *all =
        g_strdup_printf("%s%s\n%s\n", source->attachments ? source->attachments : "",
                        text_unquote(text), name ? name : "");
    source->attachments = keep(source, all);
    return true;
}

/* It runs in a folder of its own, and from the daemon. */
READER(read_command)
{
    g_auto(GStrv) words = NULL;
    source->command = keep(source, text);
    if (!g_shell_parse_argv(text, NULL, &words, NULL) || !*words)
        return fail(error, FAULT_REFUSED, "its quotes do not pair up");
    for (char **word = words; *word; word++)
        if (g_strv_contains((const char *const[]){"|", ">", ">>", "<", "&&", "||", NULL}, *word))
            return fail(error, FAULT_REFUSED, "no shell runs it, so put '%s' in a script", *word);
    return g_path_is_absolute(*words) || !strchr(*words, '/') ||
           fail(error, FAULT_REFUSED, "give the whole path of %s", *words);
}

/* A collector's own sources say what is taken, whose it is, and how they are logged in to. */
#define COLLECTOR (1U << KIND_COLLECTOR)
#define ANY ((1U << KINDS) - 1)
#define ALL (ANY & ~COLLECTOR)
#define FILES (1U << KIND_FILES)
#define SMB (1U << KIND_SMB)
#define WEB (1U << KIND_WEB)
#define GRAPH (1U << KIND_GRAPH)
#define MICROSOFT (1U << KIND_SHAREPOINT | GRAPH)
#define EXCHANGE (1U << KIND_EXCHANGE)
#define EWS (1U << KIND_EWS)
#define DATABASE (1U << KIND_DATABASE)
#define PROGRAM (1U << KIND_PROGRAM)
#define CHAT (1U << KIND_SLACK | 1U << KIND_TEAMS)
#define EXPORTS (1U << KIND_NOTES | CHAT)
#define REMOTE (ALL & ~(FILES | DATABASE | PROGRAM | EXPORTS))
#define IMAP (1U << KIND_IMAP)
#define FTP (1U << KIND_FTP)
#define LDAP (1U << KIND_LDAP)
#define BY_TLS (REMOTE & ~SMB)
#define BY_HTTP (BY_TLS & ~(LDAP | IMAP | FTP))
#define BY_FORM (BY_HTTP & ~(EXCHANGE | EWS))
#define BY_TOKEN ((BY_HTTP | IMAP) & ~EWS)

#define OWN(member) OF_SOURCE, offsetof(Source, member)
#define LOGIN(member) OF_LOGIN, offsetof(Login, member)
#define IMPACT(member) OF_IMPACT, offsetof(Impact, member)

const SourceKey SOURCE_KEYS[] = {
    {"kind", OWN(kind), read_kind, ANY, false, "KIND", "Where the address does not tell"},
    {"start", OWN(starts), read_start, ANY, true, "ADDRESS", "Where a crawl starts"},
    {"priority", OWN(priority), read_priority, ANY, false, "WORD", "high, normal or low"},
    {"custodian", OWN(custodian), read_custodian, ALL, false, "NAME", "Whose documents these are"},
    {"custodians", OWN(custodians), read_custodian_mapping, ALL, true, "'PATTERN -> NAME'",
     "Whose some of them are"},
    {"rules", OWN(rules), read_rule, ALL, true, "RULE",
     "include, exclude or follow, and a pattern"},
    {"types", OWN(types), read_types, ALL & ~(DATABASE | EXPORTS), false, "ENDINGS",
     "Take only these types of file"},
    {"skip types", OWN(skipped_types), read_types, ALL & ~(DATABASE | EXPORTS), false, "ENDINGS",
     "Leave out these types"},
    {"depth", OWN(depth), read_count, ALL & ~EXPORTS, false, "N",
     "Folders, or links, below a start address"},
    {"site depth", OWN(site_depth), read_count, MICROSOFT, false, "N", "Levels of subsites"},
    {"hops", OWN(hops), read_count, WEB, false, "N", "Follow links over so many other servers"},
    {"addresses", OWN(addresses), read_positive, WEB, false, "N",
     "The most that one crawl takes up"},
    {"ignore robots", OWN(ignore_robots), read_flag, WEB, false, "yes", "Pass over robots.txt"},
    {"follow links", OWN(follow_links), read_flag, FILES | SMB, false, "yes",
     "Follow symbolic links, or a share's junctions"},
    {"previous versions", OWN(previous_versions), read_flag, SMB, false, "no",
     "Leave out a share's snapshots"},
    {"open shares", OWN(open_shares), read_flag, SMB, false, "yes",
     "A share whose own permissions cannot be read lets everyone in"},
    {"bypass traverse", OWN(bypass_traverse), read_flag, SMB, false, "yes",
     "The folders on the way to a file keep nobody out"},
    {"encrypt", OWN(encrypt), read_flag, SMB, false, "yes", "Refuse a share that does not encrypt"},
    {"show", OWN(shown), read_shown, ALL, true, "'ADDRESS -> OTHER'", "Show an address as another"},
    {"full", OWN(full), read_timetable, ANY, false, "WHEN", "The schedule of full crawls"},
    {"incremental", OWN(incremental), read_timetable, ANY, false, "WHEN",
     "The schedule of incremental crawls"},
    {"continuous", OWN(continuous), read_continuous, ANY, false, "yes|WHEN", "Watch for changes"},
    {"hours", OWN(hours), read_hours, ANY, false, "HOURS", "When scheduled crawls may run"},
    {"zone", OWN(zone), read_zone, ANY, false, "ZONE", "The time zone of schedules and hours"},
    {"day zone", OWN(day_zone), read_zone, CHAT, false, "ZONE", "Whose midnight ends a chat's day"},
    {"bandwidth", OWN(bandwidth), read_rate, ANY, false, "SIZE", "The most bytes a second"},
    {"requests", IMPACT(requests), read_requests, REMOTE | DATABASE, false, "N",
     "At once, to one host"},
    {"pause", IMPACT(pause), read_duration, REMOTE | DATABASE, false, "TIME",
     "Between requests to one host"},
    {"tries", OWN(tries), read_positive, REMOTE | COLLECTOR, false, "N", "For each request"},
    {"timeout", OWN(timeout), read_timeout, ANY & ~(FILES | EXPORTS), false, "TIME",
     "For a server that is silent"},
    {"contact", OWN(contact), read_text, BY_HTTP, false, "ADDRESS",
     "Whom a server's owner can ask"},
    {"ca", OWN(ca), read_path, BY_TLS | COLLECTOR, false, "FILE",
     "The site's own authority, in PEM"},
    {"unencrypted", OWN(unencrypted), read_flag, LDAP | IMAP | FTP, false, "yes",
     "Log in even where the server offers no TLS"},
    {"host key", OWN(host_keys), read_host_key, FTP, true, "FINGERPRINT",
     "An SFTP server's, as SHA256:..."},
    {"proxy", OWN(proxy), read_proxy, (BY_TLS & ~LDAP) | COLLECTOR, false, "URL",
     "The proxy to go through"},
    {"proxy user", OWN(proxy_user), read_text, (BY_TLS & ~LDAP) | COLLECTOR, false, "NAME",
     "The account at the proxy"},
    {"proxy password", OWN(proxy_password), read_secret, (BY_TLS & ~LDAP) | COLLECTOR, false,
     "FROM", "As for --password"},
    {"login", LOGIN(method), read_method, ALL & ~(FILES | EXPORTS), false, "METHOD",
     "basic, digest, ntlm, kerberos, certificate, key, form, cookie or oauth"},
    {"user", LOGIN(user), read_text, ALL & ~(FILES | EXPORTS), false, "NAME",
     "The account, or OAuth's client id"},
    {"password", LOGIN(password), read_secret, ALL & ~(FILES | EXPORTS), false, "FROM",
     "'file PATH', 'env NAME' or 'command LINE'"},
    {"keytab", LOGIN(keytab), read_path, BY_HTTP & ~EXCHANGE, false, "FILE",
     "For getting Kerberos tickets"},
    {"certificate", LOGIN(certificate), read_path, BY_TLS & ~LDAP, false, "FILE",
     "The client's, in PEM"},
    {"key", LOGIN(key), read_path, BY_TLS & ~LDAP, false, "FILE",
     "The certificate's key, or SSH's"},
    {"key password", LOGIN(key_password), read_secret, BY_TLS & ~LDAP, false, "FROM",
     "As for --password"},
    {"form", LOGIN(form), read_url, BY_FORM, false, "URL", "The page with the login form"},
    {"user field", LOGIN(user_field), read_text, BY_FORM, false, "NAME", "Of that form"},
    {"password field", LOGIN(password_field), read_text, BY_FORM, false, "NAME", "Of that form"},
    {"login marker", LOGIN(marker), read_text, WEB, false, "TEXT", "What only a login page says"},
    {"tenant", LOGIN(tenant), read_text, MICROSOFT | IMAP | EXCHANGE, false, "ID",
     "At Microsoft Entra"},
    {"token url", LOGIN(token_url), read_url, BY_TOKEN, false, "URL",
     "Where OAuth tokens come from"},
    {"scope", LOGIN(scope), read_text, BY_TOKEN, false, "SCOPE", "Of those tokens"},
    {"api", OWN(api), read_url, GRAPH | EXCHANGE, false, "URL",
     "Graph's address, in a national cloud"},
    {"own mailbox", OWN(own_mailbox), read_mailbox, EWS, false, "ADDRESS",
     "The account's mail address, for finding public folders"},
    {"connection", OWN(connection), read_connection, DATABASE, false, "'NAME=VALUE;...'",
     "ODBC's attributes, without a password"},
    {"sql", OWN(sql), read_sql, DATABASE, false, "QUERY", "The SELECT whose rows are captured"},
    {"key columns", OWN(key_columns), read_text, DATABASE, false, "NAMES",
     "Those that tell rows apart"},
    {"change column", OWN(columns[COLUMN_CHANGE]), read_text, DATABASE, false, "NAME",
     "A time or counter that each change sets"},
    {"title column", OWN(columns[COLUMN_TITLE]), read_text, DATABASE, false, "NAME",
     "A row's title"},
    {"author column", OWN(columns[COLUMN_AUTHOR]), read_text, DATABASE, false, "NAME",
     "Its author"},
    {"date column", OWN(columns[COLUMN_DATE]), read_text, DATABASE, false, "NAME", "Its date"},
    {"custodian column", OWN(columns[COLUMN_CUSTODIAN]), read_text, DATABASE, false, "NAME",
     "Its custodian"},
    {"readers column", OWN(columns[COLUMN_READERS]), read_text, DATABASE, false, "NAME",
     "Who may read it"},
    {"attachments", OWN(attachments), read_attachment, DATABASE, true, "'COLUMN [-> COLUMN]'",
     "A file in a row, and its name"},
    {"command", OWN(command), read_command, PROGRAM, false, "LINE",
     "The program that prints documents"},
    {"domain", OWN(domain), read_domain, LDAP, false, "NAME",
     "The Windows domain, if the directory does not tell"},
    {"skills", OWN(skills), read_attributes, LDAP, false, "ATTRIBUTES",
     "Those that hold people's skills"},
    {"employees see", OWN(openness), read_openness, LDAP, false, "WORD",
     "Of a directory: nothing, people or all"},
    {"public key", OWN(public_key), read_public_key, COLLECTOR, false, "KEY",
     "A collector's, or a file that holds it"},
    {"token", OWN(token), read_secret, COLLECTOR, false, "FROM",
     "A receiver's at that collector; as for --password"},
    {"pass over", OWN(pass_over), read_flag, COLLECTOR, false, "yes",
     "Go on without what it has offline or damaged"},
    {"budget", OWN(budgets), read_budget, MICROSOFT, true, "'[ADDRESS ->] SIZE'",
     "What a site collection or library may take up"},
    {"copies", OWN(copies), read_positive, MICROSOFT, false, "N", "That offload must read back"},
    {0},
};

bool source_key_is_path(const SourceKey *key)
{
    return key->read == read_path;
}
