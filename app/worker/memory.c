#include "app/worker/memory.h"

#include "base/fault.h"
#include "base/file.h"
#include "discovery/worker/protocol.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static volatile sig_atomic_t refused;

void memory_exit_if_refused(void)
{
    if (refused)
        _exit(WORKER_EXIT_MEMORY);
}

#ifdef __SANITIZE_ADDRESS__

bool memory_limit(G_GNUC_UNUSED uint64_t bytes, G_GNUC_UNUSED GError **error)
{
    return true;
}

#else

/* Each library meets a refusal in its own way, so it is noted where they all ask. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static void *noted(void *block, size_t size)
{
    if (!block && size)
        refused = true;
    return block;
}

void *malloc(size_t size)
{
    return noted(__libc_malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    return noted(__libc_calloc(count, size), size);
}

void *realloc(void *block, size_t size)
{
    return noted(__libc_realloc(block, size), size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = noted(__libc_memalign(alignment, size), size);
    return *block ? 0 : ENOMEM;
}

static void on_crash(int number)
{
    memory_exit_if_refused();
    raise(number);
}

static uint64_t data_in_use(void)
{
    g_autoptr(GString) status = file_load("/proc/self/status", 1024 * 1024, NULL);
    const char *line = status ? strstr(status->str, "VmData:") : NULL;
    return line ? g_ascii_strtoull(line + strlen("VmData:"), NULL, 10) * 1024 : 0;
}

bool memory_limit(uint64_t bytes, GError **error)
{
    static const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGTRAP, SIGILL};
    /* GLib asks for memory to say that there is none, and so on until the stack is used up. */
    static char spare[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, NULL);

    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) < 0)
        return fail_errno(error, "cannot limit memory");
    limit.rlim_max = MIN(limit.rlim_max, MIN(bytes, INT64_MAX) + data_in_use());
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_DATA, &limit) == 0 || fail_errno(error, "cannot limit memory");
}

#endif
