#include "base/fault.h"

#include <errno.h>

GQuark fault_quark(void)
{
    return g_quark_from_static_string("muniment-fault");
}

void fault_set(GError **error, Fault code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, FAULT, (int)code, message);
}

void fault_set_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fault_set(error, number == ENOENT ? FAULT_MISSING : FAULT_FAILED, "%s: %s", message,
              g_strerror(number));
    errno = number;
}

void fault_recast(GError **error, Fault code, const char *format, ...)
{
    if (!error || !*error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *prefix = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_prefix_error_literal(error, prefix);
    (*error)->domain = FAULT;
    (*error)->code = (int)code;
}
