#include "discovery/worker/paper.h"

#include "base/fault.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/worker/process.h"

#include <sys/mman.h>

#define FILE_NAME "the pages being printed"

const Member PAPER_MEMBERS[] = {
    MEMBER(1, NEEDED, Paper, title),         MEMBER(2, NEEDED, Paper, footer),
    MEMBER(3, NUMBER, Paper, letter),        MEMBER(4, BYTES, Paper, blocks),
    MEMBER(5, TEXT, Paper, attachment_name), MEMBER(6, TEXT, Paper, attachment_type),
    MEMBER(7, BYTES, Paper, attachment),     {0},
};

const Member PRINT_MEMBERS[] = {
    MEMBER(1, BYTES, Print, pdf),
    MEMBER(2, NUMBER, Print, missing),
    MEMBER(3, TEXT, Print, failure),
    {0},
};

void paper_add_cells(GString *blocks, BlockKind kind, const char *const *cells)
{
    g_autoptr(GString) block = g_string_new(NULL);
    list_append(block, slice_of(&(uint8_t){(uint8_t)kind}, 1));
    for (; *cells; cells++)
        list_append(block, slice_of(*cells, strlen(*cells) + 1));
    list_append(blocks, slice_of_buffer(block));
}

bool press_file_put(int file, const Member *members, const void *message, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    message_encode(members, message, bytes);
    return (ftruncate(file, 0) == 0 || fail_errno(error, "cannot empty %s", FILE_NAME)) &&
           file_write_at(file, slice_of_buffer(bytes), 0, FILE_NAME, error);
}

GString *press_file_take(int file, const Member *members, void *message, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    off_t size = lseek(file, 0, SEEK_END);
    bool taken = (size >= 0 || fail_errno(error, "cannot read %s", FILE_NAME)) &&
                 file_stream(file, (uint64_t)size, buffer_sink(bytes), FILE_NAME, error) &&
                 (message_decode(members, slice_of_buffer(bytes), message) ||
                  fail(error, FAULT_FAILED, "%s are malformed", FILE_NAME));
    return taken ? g_steal_pointer(&bytes) : NULL;
}

GString *paper_print(const Paper *paper, GError **error)
{
    g_auto(Fd) file = memfd_create("paper", MFD_CLOEXEC);
    if (file < 0) {
        fault_set_errno(error, "cannot make a file for %s", FILE_NAME);
        return NULL;
    }
    if (!press_file_put(file, PAPER_MEMBERS, paper, error) ||
        !worker_process_run(PRESS_MODE, file, error))
        return NULL;
    Print print;
    g_autoptr(GString) answer = press_file_take(file, PRINT_MEMBERS, &print, error);
    if (!answer)
        return NULL;
    if (print.failure) {
        fault_set(error, FAULT_FAILED, "cannot make the PDF: %s", print.failure);
        return NULL;
    }
    if (print.missing)
        notice("no installed font has %s of the PDF's characters, so boxes with their numbers "
               "stand for them; install a font for their script",
               count_text(print.missing).text);
    return g_string_new_len((const char *)print.pdf.data, (gssize)print.pdf.size);
}
