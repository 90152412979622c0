#include "discovery/worker/protocol.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RECEIVE_MOST = 256 * 1024 };

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} Control;

size_t frame_open(GString *out, FrameKind kind)
{
    uint8_t header[FRAME_HEADER] = {(uint8_t)kind};
    buffer_append(out, slice_of(header, sizeof header));
    return out->len;
}

void frame_close(GString *out, size_t start)
{
    g_assert(out->len - start <= FRAME_MOST);
    uint32_t size = (uint32_t)(out->len - start);
    memcpy(out->str + start - sizeof size, &size, sizeof size);
}

void frame_put(GString *out, FrameKind kind, Slice payload)
{
    size_t start = frame_open(out, kind);
    buffer_append(out, payload);
    frame_close(out, start);
}

void inbox_init(Inbox *inbox)
{
    *inbox = (Inbox){.data = g_malloc(FRAME_HEADER + FRAME_MOST + RECEIVE_MOST)};
}

void inbox_clear(Inbox *inbox)
{
    g_free(inbox->data);
    *inbox = (Inbox){0};
}

ssize_t inbox_receive(Inbox *inbox, int socket, GQueue *files)
{
    if (inbox->start) {
        memmove(inbox->data, inbox->data + inbox->start, inbox->end - inbox->start);
        inbox->end -= inbox->start;
        inbox->start = 0;
    }
    g_assert(inbox->end <= FRAME_HEADER + FRAME_MOST);

    Control control = {0};
    struct iovec room = {inbox->data + inbox->end, RECEIVE_MOST};
    struct msghdr message = {.msg_iov = &room, .msg_iovlen = 1};
    if (files) {
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, 0));
    if (count <= 0)
        return count;
    inbox->end += (size_t)count;
    if (files && message.msg_controllen) {
        int file = -1;
        memcpy(&file, CMSG_DATA(&control.header), sizeof file);
        g_queue_push_tail(files, GINT_TO_POINTER(file));
    }
    return count;
}

bool inbox_take(Inbox *inbox, Frame *frame)
{
    const uint8_t *header = inbox->data + inbox->start;
    size_t held = inbox->end - inbox->start;
    uint32_t size = 0;
    if (held < FRAME_HEADER)
        return false;
    memcpy(&size, header + 1, sizeof size);
    inbox->broken = size > FRAME_MOST;
    if (inbox->broken || held - FRAME_HEADER < size)
        return false;
    *frame = (Frame){(FrameKind)header[0], slice_of(header + FRAME_HEADER, size)};
    inbox->start += FRAME_HEADER + (size_t)size;
    return true;
}

ssize_t frames_send(int socket, Slice bytes, int file)
{
    Control control = {0};
    struct iovec data = {(void *)bytes.data, bytes.size};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};
    if (file >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof file);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &file, sizeof file);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
}
