#include "tests/fuzz/script.h"

#include "discovery/extract/bytes.h"
#include "discovery/extract/filters/launcher.h"
#include "discovery/extract/filters/program.h"

#include <sys/socket.h>
#include <sys/wait.h>

enum { PIECE = 1000 /* so that lines and members are cut */, RUNS_MOST = 32 };

static Cursor rest;
static unsigned runs;

void script_set(Slice script)
{
    rest = (Cursor){.rest = script};
    runs = 0;
}

static void run(int socket, Slice input)
{
    uint32_t ending = 0;
    Cursor printed = {.rest = runs++ < RUNS_MOST ? input : (Slice){0}};
    if (rest.rest.size && runs < RUNS_MOST) {
        printed.rest = cursor_terminated(&rest, 1);
        ending = cursor_number(&printed, 1);
    }
    while (printed.rest.size)
        launch_send(socket, LAUNCH_OUTPUT, cursor_bytes(&printed, PIECE), -1);
    int status = W_EXITCODE(ending == '!' || ending == '?' ? 2 : 0, 0);
    g_autoptr(GString) end = g_string_new_len((const char *)&status, sizeof status);
    g_string_append(end, ending == '?' ? "Wrong password" : "");
    launch_send(socket, LAUNCH_ENDED, slice_of_buffer(end), -1);
}

static void *serve(void *context)
{
    int socket = GPOINTER_TO_INT(context);
    g_autoptr(GString) input = g_string_new(NULL);
    g_auto(Inbox) inbox = {0};
    inbox_init(&inbox);
    while (inbox_receive(&inbox, socket, NULL) > 0) {
        for (Frame frame; inbox_take(&inbox, &frame);) {
            LaunchFrame kind = (LaunchFrame)frame.kind;
            if (kind == LAUNCH_INPUT)
                buffer_append(input, frame.payload);
            else if (kind == LAUNCH_FORGET)
                g_string_truncate(input, 0);
            else if (kind == LAUNCH_RUN)
                run(socket, slice_of_buffer(input));
        }
    }
    return NULL;
}

void script_connect(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        g_error("cannot make a socket");
    programs_connect(ends[0]);
    g_thread_unref(g_thread_new("launcher", serve, GINT_TO_POINTER(ends[1])));
}
