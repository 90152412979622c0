#include "app/cli/reasons.h"

#include "base/fault.h"
#include "discovery/worker/reading.h"

static const struct {
    const char *reason, *cure;
} REASONS[] = {
    {REASON_ENCRYPTED, "give passwords to 'muniment reprocess --passwords FILE', or 'muniment "
                       "attach' a decrypted copy"},
    {REASON_CORRUPT, "what could be read is searchable; 'muniment attach' a repaired copy"},
    {REASON_UNSUPPORTED, "set a filter and 'muniment reprocess', or 'muniment attach' a converted "
                         "copy"},
    {REASON_LIMIT,
     "raise the setting named, then 'muniment config apply' and 'muniment reprocess'"},
    {REASON_NEEDS_OCR, "run 'muniment ocr'"},
    {REASON_ILLEGIBLE, "look at it, or add its language to ocr.languages and 'muniment reprocess'"},
    {REASON_OFF,
     "take it out of extract.off, then 'muniment config apply' and 'muniment reprocess'"},
    {REASON_CRASHED,
     "'muniment reprocess' after an upgrade, or 'muniment attach' a converted copy"},
    {REASON_DAMAGED, "put back the files that 'muniment verify' names, then 'muniment reprocess'"},
};

const char *reason_cure(const char *reason)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REASONS); i++)
        if (g_str_equal(reason, REASONS[i].reason))
            return REASONS[i].cure;
    return NULL;
}

bool reason_check(char *typed, GError **error)
{
    for (char *c = typed; c && *c; c++)
        *c = g_ascii_tolower(*c);
    if (!typed || reason_cure(typed))
        return true;
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(REASONS); i++)
        g_string_append_printf(all, "%s%s", i ? ", " : "", REASONS[i].reason);
    return fail(error, FAULT_REFUSED, "there is no reason '%s'; there are %s", typed, all->str);
}
