#include "base/size.h"

#include "base/fault.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char PREFIXES[] = "kmgt";

static bool unit_factor(const char *unit, double *factor)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(unit, -1));
    *factor = 1;
    if (g_strv_contains((const char *[]){"", "b", "byte", "bytes", NULL}, lower))
        return true;
    const char *prefix = strchr(PREFIXES, lower[0]);
    if (!prefix || !g_strv_contains((const char *[]){"", "b", "ib", NULL}, lower + 1))
        return false;
    for (const char *step = PREFIXES; step <= prefix; step++)
        *factor *= lower[1] == 'i' ? 1024 : 1000;
    return true;
}

bool size_parse(const char *text, uint64_t *size, GError **error)
{
    g_autofree char *digits = g_strndup(text, strspn(text, "0123456789."));
    char *end = NULL;
    double amount = g_ascii_strtod(digits, &end), factor = 1;
    if (end == digits || *end || !unit_factor(text + strlen(digits), &factor) ||
        amount * factor > 1e18)
        return fail(error, FAULT_REFUSED, "cannot read '%s' as a size; write it like 30GB or 1.5MB",
                    text);
    *size = (uint64_t)llround(amount * factor);
    return true;
}

SizeText size_text(uint64_t size)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
    SizeText out;
    if (size < 1000) {
        snprintf(out.text, sizeof out.text, "%" PRIu64 " B", size);
        return out;
    }
    size_t unit = 0;
    for (; size >= 999950; size /= 1000)
        unit++;
    unsigned tenths = (unsigned)(size + 50) / 100;
    snprintf(out.text, sizeof out.text, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
    return out;
}

SizeText count_text(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    SizeText out = {0};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}
