#include "ingest/remote/envoy.h"

#include "archive/keys.h"
#include "ingest/remote/child.h"

#include <sys/wait.h>

enum { QUOTE_MOST = 600 };

struct Envoy {
    const Setting *setting;
    const char *secret;
    Child *child;
    uint64_t bytes;
};

static GStrv environment(void)
{
    GStrv variables = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "MUNIMENT_"))
            variables = g_environ_unsetenv(variables, *name);
    return variables;
}

Envoy *envoy_start(char *const *words, const char *folder, const Setting *setting,
                   const char *secret, GError **error)
{
    g_auto(GStrv) variables = environment();
    Child *child = child_start((const char *const *)words, (const char *const *)variables, folder,
                               WIRING_PIPES, error);
    return child ? g_memdup2(&(Envoy){setting, secret, child, 0}, sizeof(Envoy)) : NULL;
}

void envoy_tell(Envoy *envoy, const Json *message)
{
    g_autoptr(Secret) line = json_text(message, false);
    child_tell(envoy->child, slice_of_text(line));
    child_tell(envoy->child, slice_of_text("\n"));
}

void envoy_hang_up(Envoy *envoy)
{
    child_hang_up(envoy->child);
}

static bool check_exit(const Envoy *envoy, GError **error)
{
    int status = child_status(envoy->child);
    g_autofree char *cause =
        WIFEXITED(status) ? g_strdup_printf("the program ended with status %d", WEXITSTATUS(status))
                          : g_strdup_printf("the program died of signal %d", WTERMSIG(status));
    return status == 0 || envoy_fail(envoy, error, cause);
}

bool envoy_hear(Envoy *envoy, GString *heard, bool *ended, GError **error)
{
    const Setting *setting = envoy->setting;
    g_autoptr(GError) cause = NULL;
    Slice bytes;
    if (!child_hear(envoy->child, SIZE_MAX, setting->pace, setting->source->timeout, &bytes,
                    &cause))
        return fault_is(cause, FAULT_OFFLINE) ? envoy_fail(envoy, error, cause->message)
                                              : fail_with(error, &cause);
    buffer_append(heard, bytes);
    envoy->bytes += bytes.size;
    *ended = !bytes.size;
    return *ended ? check_exit(envoy, error) : pace_spend(setting->pace, bytes.size, error);
}

uint64_t envoy_bytes(const Envoy *envoy)
{
    return envoy->bytes;
}

/* As it is, and as it stands in the line that the program was told. */
static void hide(GString *text, const char *secret)
{
    g_autoptr(Json) string = json_string(secret);
    g_autoptr(Secret) quoted = string ? json_dumps(string, JSON_ENCODE_ANY) : NULL;
    if (quoted) {
        quoted[strlen(quoted) - 1] = '\0';
        g_string_replace(text, quoted + 1, "(the password)", 0);
    }
    if (!quoted || !g_str_equal(quoted + 1, secret))
        g_string_replace(text, secret, "(the password)", 0);
}

static char *quote(const Envoy *envoy, const char *text, bool from_end)
{
    g_autoptr(GString) whole = g_string_new(text);
    if (envoy->secret)
        hide(whole, envoy->secret);
    size_t skipped = from_end ? whole->len - MIN(whole->len, QUOTE_MOST) : 0;
    g_string_truncate(whole, skipped + QUOTE_MOST);
    GString *line = g_string_new(skipped ? "..." : NULL);
    for (const char *at = whole->str + skipped; *at; at++)
        if (!g_ascii_iscntrl(*at) && *at != ' ')
            g_string_append_c(line, *at);
        else if (line->len && line->str[line->len - 1] != ' ')
            g_string_append_c(line, ' ');
    g_autofree char *bytes = g_string_free(line, false);
    return g_utf8_make_valid(g_strchomp(bytes), -1);
}

char *envoy_quote(const Envoy *envoy, const char *text)
{
    return quote(envoy, text, false);
}

bool envoy_fail(const Envoy *envoy, GError **error, const char *cause)
{
    g_autofree char *said = quote(envoy, child_complaints(envoy->child), true);
    return fail(error, FAULT_FAILED, "%s%s%s", cause, *said ? "; it said: " : "", said);
}

void envoy_free(Envoy *envoy)
{
    child_free(envoy->child);
    g_free(envoy);
}
