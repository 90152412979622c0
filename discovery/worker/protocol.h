/*
 * What passes over a worker's socket: frames of a kind byte, a 32-bit size and a payload.
 *
 * The parent sends jobs without waiting for answers, and the worker answers them in order. It may
 * hold back the answers to quick jobs, but once any frame of a job has left it sends that job's
 * FRAME_DONE before it starts the next. So if a worker dies with a job half answered, that job
 * is to blame. If it dies between answers, the rest are sent again as JOB_CAREFUL.
 */
#pragma once
#include "base/slice.h"

enum {
    WORKER_SOCKET = 3,       /* the descriptor that a worker is started with */
    WORKER_EXIT_MEMORY = 12, /* its status when it dies for want of memory */
    FRAME_HEADER = 5,
    FRAME_MOST = 2 * 1024 * 1024, /* bytes of payload */
    LABEL_MOST = 16 * 1024,       /* bytes in a name, place, type, character set or message */
    PROPERTY_MOST = 1000 * 1000,  /* bytes in one property's value */
};

typedef enum {
    FRAME_SETUP = 1,   /* a WorkerSetup; the parent sends it once, first */
    FRAME_JOB,         /* JobField; all else that the parent sends */
    FRAME_READY,       /* the worker is confined, and has these extractors; sent once, first */
    FRAME_UNABLE,      /* instead of FRAME_READY: why it is not, as text */
    FRAME_FACTS,       /* FactField; with none, it only shows that the job has begun */
    FRAME_TEXT,        /* whole UTF-8 characters */
    FRAME_CHILD,       /* ChildField */
    FRAME_CHILD_BYTES, /* the next bytes of that child */
    FRAME_CHILD_END,
    FRAME_DONE,
} FrameKind;

typedef enum {
    JOB_BYTES = 1,
    JOB_FILE_SIZE, /* instead of the bytes: a descriptor comes with the frame */
    JOB_CHARSET,
    JOB_CAREFUL, /* send a frame before looking at the bytes */
    JOB_NAME,
    JOB_OCR,
} JobField;

typedef enum {
    FACT_TYPE = 1,
    FACT_EXTRACTOR,
    FACT_DATE,
    FACT_CONTAINER,
    FACT_VERBATIM,
    FACT_NAME,
    FACT_VALUE, /* of the property named before it */
    FACT_REASON,
    FACT_MESSAGE,  /* of the reason before it */
    FACT_PROGRESS, /* its time starts anew */
} FactField;

typedef enum { CHILD_NAME = 1, CHILD_PLACE, CHILD_CHARSET, CHILD_FOLDER, CHILD_DATE } ChildField;

typedef struct {
    FrameKind kind;
    Slice payload;
} Frame;

/* Append the payload between the two calls. The first returns what the second takes. */
size_t frame_open(GString *out, FrameKind kind);
void frame_close(GString *out, size_t start);

void frame_put(GString *out, FrameKind kind, Slice payload);

/* Bytes received and not yet taken as frames. */
typedef struct {
    uint8_t *data;
    size_t start, end;
    bool broken; /* a frame is larger than FRAME_MOST */
} Inbox;

void inbox_init(Inbox *inbox);
void inbox_clear(Inbox *inbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inbox, inbox_clear)

/*
 * Receives once, after inbox_take has returned false, and returns as recvmsg does. A descriptor
 * that came along is added to `files`, or refused if that is NULL.
 */
ssize_t inbox_receive(Inbox *inbox, int socket, GQueue *files);

/* The next whole frame, which lasts until the next inbox_receive. */
bool inbox_take(Inbox *inbox, Frame *frame);

/* Sends what the socket has room for, with `file` unless it is -1. Returns as sendmsg does. */
ssize_t frames_send(int socket, Slice bytes, int file);
