#include "base/http.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/version.h"

#include <curl/curl.h>

enum {
    TRIES = 7,
    TRIES_UNREACHABLE = 3,
    FIRST_PAUSE = 100 * 1000, /* microseconds; it doubles */
    RETRY_AFTER_MOST = 60,    /* seconds */
    CONNECT_SECONDS = 15,
    SILENT_SECONDS = 60,
    BODY_MOST = 16 * 1000 * 1000,
};

typedef struct curl_slist HeaderList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeaderList, curl_slist_free_all)

static CURL *own_handle(void)
{
    static GPrivate handles = G_PRIVATE_INIT(curl_easy_cleanup);
    static GMutex starting;
    if (!g_private_get(&handles)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&starting);
        CURL *handle = curl_easy_init();
        if (!handle)
            g_error("libcurl cannot start");
        g_private_set(&handles, handle);
    }
    return g_private_get(&handles);
}

typedef struct {
    const HttpRequest *request;
    HttpReply *reply;
    uint64_t received, delivered; /* in this try, and in all */
    GError *failure;              /* not the server's, so no reason to try again */
} Exchange;

static size_t receive(char *data, size_t one, size_t count, void *context)
{
    Exchange *exchange = context;
    HttpReply *reply = exchange->reply;
    Slice bytes = slice_of(data, one * count);
    curl_easy_getinfo(own_handle(), CURLINFO_RESPONSE_CODE, &reply->status);
    if (!exchange->request->out.write || reply->status != 200) {
        buffer_append(reply->body, bytes);
        if (reply->body->len > BODY_MOST)
            fault_set(&exchange->failure, FAULT_FAILED, "the server's answer does not end");
        return exchange->failure ? 0 : bytes.size;
    }
    Slice news = slice_from(bytes, MIN(bytes.size, exchange->delivered - exchange->received));
    exchange->received += bytes.size;
    exchange->delivered += news.size;
    return sink_write(exchange->request->out, news, &exchange->failure) ? bytes.size : 0;
}

static int watch(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t a,
                 G_GNUC_UNUSED curl_off_t b, G_GNUC_UNUSED curl_off_t c, G_GNUC_UNUSED curl_off_t d)
{
    return interrupt_requested();
}

static void set_up(CURL *handle, Exchange *exchange, const HeaderList *headers)
{
    const HttpRequest *request = exchange->request;
    curl_easy_reset(handle);
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "Muniment/" MUNIMENT_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, MAX((long)SILENT_SECONDS, request->seconds));
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, request->seconds);
    if (request->roots)
        curl_easy_setopt(handle, CURLOPT_CAINFO, request->roots);
    if (request->sigv4) {
        curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, request->sigv4);
        curl_easy_setopt(handle, CURLOPT_USERNAME, request->user);
        curl_easy_setopt(handle, CURLOPT_PASSWORD, request->password);
    } else {
        curl_easy_setopt(handle, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    }
    if (g_str_equal(request->method, "HEAD"))
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    else
        curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    if (*request->method == 'P') {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS,
                         request->body.size ? (const char *)request->body.data : "");
    }
}

static unsigned tries_allowed(CURLcode code, long status)
{
    switch (code) {
    case CURLE_OK:
        return status == 429 || status == 500 || (status >= 502 && status <= 504) ? TRIES : 1;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
        return TRIES_UNREACHABLE;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return TRIES;
    default:
        return 1;
    }
}

static bool pause_after(unsigned tries, GError **error)
{
    const char *asked = http_header("Retry-After");
    uint64_t seconds = 0;
    int64_t pause = asked && decimal_parse(asked, &seconds)
                        ? (int64_t)MIN(seconds, RETRY_AFTER_MOST) * G_USEC_PER_SEC
                        : (int64_t)(g_random_double_range(0.5, 1) * (FIRST_PAUSE << tries));
    for (; pause > 0 && !interrupt_requested(); pause -= FIRST_PAUSE)
        g_usleep((unsigned long)MIN(pause, FIRST_PAUSE));
    return interrupt_check(error);
}

bool http_send(const HttpRequest *request, HttpReply *reply, GError **error)
{
    g_autoptr(HeaderList) headers = NULL;
    for (unsigned i = 0; request->headers && i < request->headers->len; i++)
        headers = curl_slist_append(headers, request->headers->pdata[i]);
    http_reply_clear(reply);
    *reply = (HttpReply){.body = g_string_new(NULL)};
    Exchange exchange = {request, reply, 0, 0, NULL};
    CURL *handle = own_handle();
    for (;;) {
        char cause[CURL_ERROR_SIZE] = "";
        exchange.received = 0;
        g_string_truncate(reply->body, 0);
        set_up(handle, &exchange, headers);
        curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, cause);
        CURLcode code = curl_easy_perform(handle);
        curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, NULL);
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
        if (exchange.failure)
            return fail_with(error, &exchange.failure);
        if (++reply->tries >= tries_allowed(code, reply->status) || request->seconds)
            return code == CURLE_OK ||
                   (interrupt_check(error) &&
                    fail(error, FAULT_FAILED, "%s", *cause ? cause : curl_easy_strerror(code)));
        if (!pause_after(reply->tries, error))
            return false;
    }
}

const char *http_header(const char *name)
{
    struct curl_header *header = NULL;
    return curl_easy_header(own_handle(), name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
               ? header->value
               : NULL;
}

bool http_check_url(const char *url, GError **error)
{
    g_autoptr(GUri) uri = http_is_url(url) ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (uri && g_uri_get_userinfo(uri))
        return fail(
            error, FAULT_REFUSED,
            "an address is recorded for good, so it may hold no login; put that in ~/.netrc");
    return (uri && *g_uri_get_host(uri) && !strpbrk(url, " \t\r\n")) ||
           fail(error, FAULT_REFUSED, "'%s' is not an address such as https://HOST/PATH", url);
}

void http_reply_clear(HttpReply *reply)
{
    g_autoptr(GString) body = g_steal_pointer(&reply->body);
}
