#include "discovery/extract/containers/stub.h"

enum { STUB_MOST = 1024 * 1024, START_SIZE = 64 };

bool stub_is_program(Slice head)
{
    return (slice_starts(head, "MZ") && memchr(head.data, 0, MIN(head.size, START_SIZE))) ||
           slice_starts(head, "\177ELF");
}

bool stub_find_archive(const Input *input, Slice mark, StartTest is_start, uint64_t *offset)
{
    *offset = 0;
    if (!stub_is_program(input->head))
        return has_mark(input->head, 0, mark);
    g_auto(View) view = {.input = input};
    /* The program has the mark in its own code too. */
    for (uint64_t end = MIN(input->size, STUB_MOST);
         (*offset = view_find(&view, *offset, end, mark)) < end; ++*offset)
        if (is_start(view_at(&view, *offset, START_SIZE)))
            return true;
    return false;
}
