#include "base/relay.h"

static void change(Relay *relay, bool close)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);
    relay->state.signals++;
    relay->state.closed |= close;
    g_cond_broadcast(&relay->changed);
}

void relay_signal(Relay *relay)
{
    change(relay, false);
}

void relay_close(Relay *relay)
{
    change(relay, true);
}

RelayState relay_state(Relay *relay)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);
    return relay->state;
}

void relay_wait(Relay *relay, RelayState seen)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);
    while (relay->state.signals == seen.signals)
        g_cond_wait(&relay->changed, &relay->mutex);
}

bool relay_wait_for(Relay *relay, RelayState seen, int64_t most)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->mutex);
    int64_t deadline = g_get_monotonic_time() + most;
    while (relay->state.signals == seen.signals)
        if (!g_cond_wait_until(&relay->changed, &relay->mutex, deadline))
            return false;
    return true;
}

void relay_clear(Relay *relay)
{
    g_mutex_clear(&relay->mutex);
    g_cond_clear(&relay->changed);
}
