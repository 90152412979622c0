#include "discovery/worker/setup.h"

const Member WORKER_SETUP_MEMBERS[] = {
    MEMBER(1, NUMBER, WorkerSetup, seconds),   MEMBER(2, NUMBER, WorkerSetup, memory),
    MEMBER(3, NUMBER, WorkerSetup, text),      MEMBER(4, NUMBER, WorkerSetup, children),
    MEMBER(5, NUMBER, WorkerSetup, expansion), MEMBER(6, TEXT, WorkerSetup, languages),
    MEMBER(7, TEXT, WorkerSetup, off),         MEMBER(8, TEXT, WorkerSetup, filters),
    MEMBER(9, TEXT, WorkerSetup, passwords),   MEMBER(10, TEXT, WorkerSetup, archive),
    MEMBER(11, TEXT, WorkerSetup, scratch),    {0},
};

uint64_t setup_unpacked_most(const WorkerSetup *setup, uint64_t size)
{
    enum { BYTES_LEAST = 1000 * 1000 * 1000 /* whatever the item's own size */ };
    uint64_t bytes = 0;
    if (!g_uint64_checked_mul(&bytes, setup->expansion, size) || bytes > INT64_MAX)
        bytes = INT64_MAX;
    return BYTES_LEAST + bytes;
}

static bool is_of_kind(const char *kind, size_t length, const char *type, const char *name)
{
    if (kind[0] == '.')
        return name && strlen(name) >= length &&
               g_ascii_strncasecmp(name + strlen(name) - length, kind, length) == 0;
    bool open = kind[length - 1] == '*';
    return type && g_ascii_strncasecmp(type, kind, length - open) == 0 && (open || !type[length]);
}

/* The list's elements end at `end`, and each starts with a kind. */
static int find_kind(const char *list, char end, const char *type, const char *name)
{
    for (int index = 0; list && *list; index++) {
        size_t length = strcspn(list, " ");
        if (length && is_of_kind(list, length, type, name))
            return index;
        list = strchr(list, end);
        list = list ? list + 1 : NULL;
    }
    return -1;
}

bool setup_is_off(const WorkerSetup *setup, const char *type, const char *name)
{
    return find_kind(setup->off, ' ', type, name) >= 0;
}

int setup_find_filter(const WorkerSetup *setup, const char *type, const char *name)
{
    return find_kind(setup->filters, '\n', type, name);
}
