#include "base/interrupt.h"

#include "base/fault.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_bool requested;

static void on_signal(G_GNUC_UNUSED int number)
{
    requested = true;
}

void interrupt_catch_signals(void)
{
    struct sigaction once = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);

    /* Under nohup the hang-up must stay ignored. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &once, NULL);
}

void interrupt_request(void)
{
    requested = true;
}

bool interrupt_requested(void)
{
    return requested;
}

bool interrupt_check(GError **error)
{
    return !requested || fail(error, FAULT_INTERRUPTED, "stopped on request");
}
