#include "archive/ledger/overhang.h"

#include "archive/ledger/segment.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/message.h"

#include <inttypes.h>

static bool fail_outdated(const char *folder, const Head *head, GError **error)
{
    g_autofree char *tail = segment_path(folder, head->checkpoint.size / SEGMENT_ENTRIES);
    return fail(error, FAULT_DAMAGED,
                "%s/head is older than the entries beside it; put back the newest head, or give "
                "up all that came after this one by cutting %s to %" PRIu64 " bytes",
                folder, tail, head->tail_length);
}

bool overhang_check(const char *folder, const Head *head, GError **error)
{
    uint64_t number = head->checkpoint.size, signed_bytes = head->tail_length;
    int64_t time = 0; /* which all entries of a commit share */
    for (uint64_t index = number / SEGMENT_ENTRIES; index == number / SEGMENT_ENTRIES; index++) {
        g_autofree char *path = segment_path(folder, index);
        g_autoptr(GError) cause = NULL;
        g_autoptr(GString) bytes = file_load(path, SEGMENT_MOST, &cause);
        if (!bytes)
            return fault_is(cause, FAULT_MISSING) ||
                   fail(error, FAULT_FAILED, "%s", cause->message);
        Slice rest = slice_from(slice_of_buffer(bytes), MIN(signed_bytes, bytes->len)), next;
        for (Entry entry; list_take(&rest, &next) && entry_decode(&entry, next, number, NULL);) {
            if (number++ > head->checkpoint.size && entry.time != time)
                return fail_outdated(folder, head, error);
            time = entry.time;
        }
        signed_bytes = 0;
    }
    return true;
}
