#include "discovery/worker/links.h"

#include "base/fault.h"
#include "discovery/worker/process.h"

#include <errno.h>
#include <sys/socket.h>

enum { MESSAGE_MOST = 4 * WEB_PAGE_MOST, PATIENCE_SECONDS = 60 };

struct LinkFinder {
    GMutex mutex;
    WorkerProcess process;
};

bool links_put(int socket, const Member *members, const void *message)
{
    g_autoptr(GString) bytes = g_string_set_size(g_string_new(NULL), sizeof(uint64_t));
    message_encode(members, message, bytes);
    memcpy(bytes->str, &(uint64_t){bytes->len - sizeof(uint64_t)}, sizeof(uint64_t));
    for (Slice rest = slice_of_buffer(bytes); rest.size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(frames_send(socket, rest, -1));
        if (sent <= 0)
            return false;
        rest = slice_from(rest, (size_t)sent);
    }
    return true;
}

static bool read_whole(int socket, char *into, size_t size)
{
    for (ssize_t count = 0; size; into += count, size -= (size_t)count)
        if ((count = TEMP_FAILURE_RETRY(read(socket, into, size))) <= 0)
            return false;
    return true;
}

GString *links_take(int socket, const Member *members, void *message)
{
    uint64_t size = 0;
    if (!read_whole(socket, (char *)&size, sizeof size) || size > MESSAGE_MOST)
        return NULL;
    g_autoptr(GString) bytes = g_string_set_size(g_string_new(NULL), size);
    return read_whole(socket, bytes->str, size) &&
                   message_decode(members, slice_of_buffer(bytes), message)
               ? g_steal_pointer(&bytes)
               : NULL;
}

LinkFinder *link_finder_new(void)
{
    return g_new0(LinkFinder, 1);
}

static bool start(LinkFinder *finder, GError **error)
{
    if (!worker_process_spawn(&finder->process, LINKS_MODE, error))
        return false;
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(finder->process.socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(finder->process.socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return true;
}

/* A worker dies with the thread that started it, so one that is found dead gets a successor. */
static GString *read_page(void *context, const WebPageJob *job, WebPage *page, GError **error)
{
    LinkFinder *finder = context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&finder->mutex);
    for (bool fresh = false; !fresh; worker_process_stop(&finder->process, 0)) {
        fresh = !finder->process.pid;
        if (fresh && !start(finder, error))
            return NULL;
        GString *held = links_put(finder->process.socket, WEB_PAGE_JOB_MEMBERS, job)
                            ? links_take(finder->process.socket, WEB_PAGE_MEMBERS, page)
                            : NULL;
        if (held)
            return held;
    }
    fault_set(error, FAULT_FAILED, "its links could not be read");
    return NULL;
}

PageReader link_finder_reader(LinkFinder *finder)
{
    return (PageReader){read_page, finder};
}

void link_finder_free(LinkFinder *finder)
{
    worker_process_stop(&finder->process, 0);
    g_mutex_clear(&finder->mutex);
    g_free(finder);
}
