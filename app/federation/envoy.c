#include "app/federation/envoy.h"

#include "app/federation/description.h"
#include "app/federation/feed_reader.h"
#include "app/federation/location.h"
#include "app/federation/opensearch.h"
#include "app/federation/plain_text.h"
#include "app/federation/template.h"
#include "base/url.h"
#include "discovery/worker/links.h"
#include "ingest/net/agent.h"
#include "ingest/sources/secret.h"

#include <unistd.h>

enum { ANSWER_MOST = 2 * 1000 * 1000, REDIRECTS_MOST = 5, TROUBLE_MOST = 600, KEY_TELLING = 64 };

static const char *const HEADERS[] = {"Accept: " ATOM_TYPE ", " RSS_TYPE ", " DESCRIPTION_TYPE
                                      ", application/xml;q=0.9, */*;q=0.1",
                                      NULL};

/* The ledger names one server for the query, so no redirect may lead to another. */
static bool fetch(Agent *agent, GString *url, Answer *answer, GError **error)
{
    g_autofree char *first = url_of_link(NULL, url->str), *origin = url_origin(first ? first : "");
    for (int hops = 0; hops <= REDIRECTS_MOST; hops++) {
        Ask ask = {.url = url->str, .headers = HEADERS, .most = ANSWER_MOST, .compressed = true};
        if (!agent_ask(agent, &ask, answer, error))
            return false;
        if (!answer_is_redirect(answer))
            return answer->status == 200 || answer_fail(answer, NULL, error);
        g_autofree char *next = url_of_link(url->str, answer_header(answer, "location"));
        g_autofree char *other = next ? url_origin(next) : NULL;
        if (g_strcmp0(origin, other) != 0)
            return fail(error, FAULT_FAILED,
                        "it redirects to %s, and nothing was sent there; is its address right?",
                        other ? other : "no address of the web");
        g_autofree char *request = url_request(next);
        g_string_assign(url, request);
    }
    return fail(error, FAULT_FAILED, "its redirects lead nowhere");
}

/* The header's, where the text does not name its own. */
static char *charset_of(const Answer *answer, const char *text)
{
    const char *type = answer_header(answer, "content-type");
    const char *charset = type ? strcasestr(type, "charset=") : NULL;
    if (!charset || *text != '<' ||
        g_regex_match_simple("^<\\?xml[^>]*\\sencoding", text, G_REGEX_RAW, 0))
        return NULL;
    charset += strlen("charset=");
    charset += *charset == '"';
    return g_strndup(charset, strcspn(charset, "\"; "));
}

static xmlDoc *parse(const Answer *answer, GError **error)
{
    g_autoptr(GString) bytes = answer_bytes(answer, error);
    if (!bytes)
        return NULL;

    /* Scripts print blank lines before the declaration. */
    Slice xml = slice_from(slice_of_buffer(bytes), strspn(bytes->str, " \t\r\n"));
    g_autofree char *charset = charset_of(answer, (const char *)xml.data);
    size_t size = 0;
    g_autofree char *converted = charset ? g_convert((const char *)xml.data, (gssize)xml.size,
                                                     "UTF-8", charset, NULL, &size, NULL)
                                         : NULL;
    xmlDoc *document = dom_parse(converted ? slice_of(converted, size) : xml, error);
    if (!document && answer_is_page(answer)) {
        g_clear_error(error);
        fault_set(error, FAULT_FAILED, "it answered with a web page; does it want a login?");
    }
    return document;
}

/* As it is, and as an address may spell it. A long one goes by its start, since text is cut. */
static GRegex *spellings_of(const Secret *plain)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = plain; *at && at - plain < KEY_TELLING; at++)
        g_string_append_printf(pattern, "(?:\\x%02x|%%(?:25)*%02x%s)", (uint8_t)*at, (uint8_t)*at,
                               *at == ' ' ? "|\\+" : "");
    g_string_append(pattern, strlen(plain) > KEY_TELLING ? "[!-~]*" : "");
    return g_regex_new(pattern->str, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

static bool fill_in_secret(GString *url, const Source *source, GRegex **spellings, GError **error)
{
    if (!strstr(url->str, TEMPLATE_SECRET))
        return true;
    g_autoptr(Secret) plain = secret_fetch(g_array_index(source->logins, Login, 0).password, error);
    if (!plain)
        return false;
    g_autoptr(Secret) escaped = g_uri_escape_string(plain, NULL, false);
    g_string_replace(url, TEMPLATE_SECRET, escaped, 0);
    *spellings = spellings_of(plain);
    return true;
}

/* Servers repeat their parameters in links, titles and complaints. */
static void hide_secret(Json *object, const GRegex *spellings)
{
    const char *name = NULL;
    Json *value = NULL;
    json_object_foreach(object, name, value)
    {
        for (size_t i = 0; i < json_array_size(value); i++)
            hide_secret(json_array_get(value, i), spellings);
        const char *text = json_string_value(value);
        if (!text || !g_regex_match(spellings, text, 0, NULL))
            continue;
        g_autofree char *hidden = g_regex_replace_literal(spellings, text, -1, 0, "[key]", 0, NULL);
        json_put(object, name, g_str_equal(name, "link") ? json_null() : json_of_bytes(hidden));
    }
}

static Json *carry_out(const Json *orders, Source *source, Answer *answer, GRegex **spellings,
                       GError **error)
{
    /* Whoever sent it keeps the time, and says so in one way. */
    source->timeout += G_TIME_SPAN_MINUTE;
    g_autoptr(GString) url = g_string_new(json_text_of(orders, "url"));
    g_autoptr(LinkFinder) finder = link_finder_new();
    g_autoptr(Pace) pace = pace_new(source, NULL, false);
    agent_prepare_process(source);
    g_autoptr(Agent) agent =
        agent_new(source, pace, json_text_of(orders, "scratch"), link_finder_reader(finder));
    g_autoptr(xmlDoc) document =
        fill_in_secret(url, source, spellings, error) && fetch(agent, url, answer, error)
            ? parse(answer, error)
            : NULL;
    if (!document)
        return NULL;
    return json_is_true(json_object_get(orders, "description"))
               ? description_read(document, url->str, error)
               : feed_read(document, url->str, error);
}

static Json *report_failure(const Source *source, const Answer *answer, const GError *error)
{
    bool refused =
        source && g_array_index(source->logins, Login, 0).method != METHOD_NONE &&
        (answer->status == 401 || g_str_has_prefix(error->message, "the login was refused"));
    g_autofree char *words = plain_of_text(error->message, TROUBLE_MOST);
    return json_pack("{ss sb}", "trouble", words, "refused", refused);
}

Json *envoy_serve(void)
{
    g_autoptr(Json) orders = json_loadfd(STDIN_FILENO, 0, NULL);
    const char *connection = json_text_of(orders, "connection"), *url = json_text_of(orders, "url");
    if (!connection || !url || !json_text_of(orders, "scratch"))
        return json_pack("{ss}", "trouble", "its orders could not be read");
    g_autoptr(GError) error = NULL;
    g_auto(Answer) answer = {0};
    g_autoptr(Source) source = location_source(connection, url, &error);
    g_autoptr(GRegex) spellings = NULL;
    Json *report = source ? carry_out(orders, source, &answer, &spellings, &error) : NULL;
    report = report ? report : report_failure(source, &answer, error);
    if (spellings)
        hide_secret(report, spellings);
    return report;
}
