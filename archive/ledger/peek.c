#include "archive/ledger/peek.h"

#include "archive/ledger/segment.h"
#include "base/message.h"

bool ledger_peek(const char *folder, uint64_t number, GString *entry)
{
    g_autofree char *path = segment_path(folder, number / SEGMENT_ENTRIES);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return false;
    Slice rest = slice_of(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)), bytes;
    for (uint64_t i = 0; i <= number % SEGMENT_ENTRIES; i++)
        if (!list_take(&rest, &bytes))
            return false;
    buffer_append(g_string_truncate(entry, 0), bytes);
    return true;
}
