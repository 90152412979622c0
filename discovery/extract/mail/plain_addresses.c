#include "discovery/extract/mail/plain_addresses.h"

static const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')
        at++;
    return at;
}

/* Two hyphens may be the mark of an international domain. */
static bool is_in_atom(const char *at, bool in_domain)
{
    return g_ascii_isalnum(*at) || (*at == '-' && at[1] != '-') ||
           (!in_domain && (*at == '_' || *at == '+'));
}

/* These give what follows, or NULL if something else is there. */
static const char *skip_dotted(const char *at, bool in_domain)
{
    for (;; at++) {
        if (!is_in_atom(at, in_domain))
            return NULL;
        while (is_in_atom(at, in_domain))
            at++;
        if (*at != '.')
            return at;
    }
}

static const char *skip_address(const char *at)
{
    at = skip_dotted(at, false);
    return at && *at == '@' ? skip_dotted(at + 1, true) : NULL;
}

static const char *skip_name(const char *at)
{
    if (*at != '"') {
        while (g_ascii_isalnum(*at) || *at == '-' || *at == '\'')
            at = skip_space(at + 1);
        return at;
    }
    for (at++; g_ascii_isprint(*at) && *at != '"' && *at != '\\' && *at != '=';)
        at++;
    return *at == '"' ? skip_space(at + 1) : NULL;
}

static const char *take_mailbox(const char *at, GPtrArray *addresses)
{
    const char *end = skip_address(at);
    bool bracketed = !end;
    if (bracketed) {
        at = skip_name(at);
        end = at && *at == '<' ? skip_address(++at) : NULL;
        if (!end || *end != '>')
            return NULL;
    }
    g_ptr_array_add(addresses, g_ascii_strdown(at, end - at));
    return skip_space(end + bracketed);
}

GPtrArray *plain_addresses(const char *raw)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new_with_free_func(g_free);
    const char *at = raw ? take_mailbox(skip_space(raw), addresses) : NULL;
    while (at && *at == ',')
        at = take_mailbox(skip_space(at + 1), addresses);
    return at && !*at ? g_steal_pointer(&addresses) : NULL;
}
