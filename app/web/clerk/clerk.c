#include "app/web/clerk/clerk.h"

#include "app/cli/meter.h"
#include "app/cli/program.h"
#include "app/cli/viewed.h"
#include "app/cli/visitor.h"
#include "app/web/clerk/kept_searcher.h"
#include "app/web/clerk/protocol.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/notice.h"
#include "discovery/search/facts.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>

enum { IDLE_LOOK_MS = 2000 };

static const Command *const OWN_COMMANDS[] = {
    &command_results,        &command_reading, &command_own_notices,   &command_source_form,
    &command_capture_upload, &command_deliver, &command_location_form, &command_outside_search};

static Json *setup;

/* One order, while it is carried out. */
typedef struct {
    const Json *order;
    KeptSearcher *kept;
    User *user;
    Visitor visitor;
    GArray *files; /* of Fd: those that its words name */
    Json *end;
} Errand;

static Errand *errand;

const char *clerk_workspace(void)
{
    return json_text_of(setup, "workspace");
}

const Json *clerk_folders(void)
{
    return json_object_get(setup, "folders");
}

static void note_hits(uint64_t hits)
{
    json_put(errand->end, "hits", json_of_count(hits));
}

/* Takes `message`. Any thread may call it. */
static void report(FrameKind kind, Json *message)
{
    static GMutex mutex;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    protocol_send(WORKER_SOCKET, kind, message, -1);
    json_decref(message);
}

/* Without what only a person at a terminal could use. */
static Json *json_of_words(const char *message)
{
    g_autoptr(GRegex) aside =
        g_regex_new("; the usage is '.*|; 'muniment [a-z -]+' (shows|lists) [a-z ]+$|"
                    " \\(see 'muniment [a-z ]+'\\)|^/dev/fd/\\d+[,:] ",
                    0, 0, NULL);
    g_autofree char *valid = escape_bytes(message);
    g_autofree char *plain = g_regex_replace_literal(aside, valid, -1, 0, "", 0, NULL);
    return json_string(plain);
}

static void send_notice(const char *message)
{
    report(FRAME_FACTS, json_pack("{so}", "notice", json_of_words(message)));
}

static void send_progress(const char *line, double share)
{
    report(FRAME_FACTS, json_pack("{ss sf}", "progress", line, "share", MIN(share, 1)));
}

static bool impose_sight(GError **error)
{
    bool lenient = json_is_true(json_object_get(errand->order, "lenient"));
    Searcher *searcher =
        errand->visitor.sight ? NULL : kept_searcher_get(errand->kept, lenient, error);
    if (searcher)
        errand->visitor.sight =
            sight_impose(searcher, errand->user, json_text_of(errand->order, "matter"), error);
    return errand->visitor.sight;
}

static Searcher *lend(G_GNUC_UNUSED void *context, GError **error)
{
    return impose_sight(error) ? searcher_ref(errand->kept->searcher) : NULL;
}

/* Whatever a command may overlook, no id that is hidden from the user reaches it. */
static bool check_ids(GError **error)
{
    const Json *ids = json_object_get(errand->order, "ids");
    Id id;
    for (size_t i = 0; i < json_array_size(ids); i++)
        if (!id_parse(&id, json_string_value(json_array_get(ids, i)), error) ||
            !visitor_admit(id, error))
            return false;
    return true;
}

static bool put_name(void *end, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(end, "name", json_of_bytes(hit->item->name));
    return true;
}

/* For naming a download. */
static void note_name(void)
{
    const char *text = json_text_of(errand->order, "named");
    uint32_t slot = 0;
    if (text && impose_sight(NULL) && slot_of_id(errand->kept->searcher, text, &slot, NULL))
        searcher_visit(errand->kept->searcher, slot, put_name, errand->end, NULL);
}

/* It is in memory alone, since it may be a password. */
static int file_of(const char *base64, GError **error)
{
    g_autoptr(GString) bytes = base64_parse(base64);
    int file = memfd_create("order", MFD_CLOEXEC);
    g_array_append_val(errand->files, file);
    if (!bytes)
        fault_set(error, FAULT_REFUSED, "a file's bytes are not in base64");
    return bytes && file_write(file, slice_of_buffer(bytes), "a file in memory", error) ? file : -1;
}

/* Where a word names the output, what the command prints beside it is not wanted. */
static GStrv spell_words(int output, bool *prints, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const Json *given = json_object_get(errand->order, "words");
    for (size_t i = 0; i < json_array_size(given); i++) {
        const Json *word = json_array_get(given, i);
        if (json_is_string(word)) {
            g_strv_builder_add(words, json_string_value(word));
            continue;
        }
        const char *content = json_string_value(json_array_get(word, 1));
        int file = content ? file_of(content, error) : output;
        if (file < 0)
            return NULL;
        *prints &= content != NULL;
        g_autofree char *whole =
            g_strdup_printf("%s/dev/fd/%d", json_string_value(json_array_get(word, 0)), file);
        g_strv_builder_add(words, whole);
    }
    return g_strv_builder_end(words);
}

static const Command *command_of(const Json *order)
{
    const char *name = json_text_of(order, "command");
    for (size_t i = 0; i < G_N_ELEMENTS(OWN_COMMANDS); i++)
        if (g_str_equal(OWN_COMMANDS[i]->name, name))
            return OWN_COMMANDS[i];
    return program_command(name);
}

static bool run_command(const Invocation *own, int output, GError **error)
{
    bool prints = true;
    g_auto(GStrv) words = check_ids(error) ? spell_words(output, &prints, error) : NULL;
    if (!words)
        return false;
    if (prints)
        output_divert(output);
    if (!program_call(own, command_of(errand->order), words, error))
        return false;
    print_flush();
    note_name();
    return output_check(error) &&
           (!errand->visitor.sight || !errand->kept->behind ||
            !json_object_get(errand->end, "hits") ||
            fail(error, FAULT_FAILED,
                 "these hits may not be all: a crawl is running, and its last seconds are not "
                 "searched yet"));
}

/* NULL for the server's own work. */
static User *user_of(const Json *order)
{
    if (!json_text_of(order, "user"))
        return NULL;
    g_autoptr(GString) bytes = base64_parse(json_text_of(order, "user"));
    UserDefinition is;
    message_decode(USER_DEFINITION_MEMBERS, slice_of_buffer(bytes), &is);
    return user_new(json_count_of(order, "entry"), &is);
}

static void close_file(void *file)
{
    close(*(int *)file);
}

static void carry_out(const Invocation *own, KeptSearcher *kept, const Json *order, int output)
{
    g_autoptr(User) user = user_of(order);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(files, close_file);
    Errand now = {order,          kept,
                  user,           {user, .lend = lend, .found = note_hits},
                  .files = files, .end = json_object()};
    errand = &now;
    visitor_receive(user ? &now.visitor : NULL);
    g_autoptr(GError) error = NULL;
    if (!run_command(own, output, &error) && error) {
        json_put(now.end, "fault", json_integer(error->domain == FAULT ? error->code : 0));
        json_put(now.end, "message", json_of_words(error->message));
    }
    visitor_receive(NULL);
    output_divert(STDIN_FILENO);
    g_clear_pointer(&now.visitor.sight, sight_free);
    if (fault_is(error, FAULT_DAMAGED))
        kept_searcher_drop(kept);
    errand = NULL;
    report(FRAME_DONE, now.end);
}

/* NULL once the server has closed the socket. */
static Json *await_frame(Inbox *inbox, GQueue *files, KeptSearcher *kept)
{
    Frame frame;
    while (!inbox_take(inbox, &frame)) {
        if (poll(&(struct pollfd){WORKER_SOCKET, POLLIN, 0}, 1, IDLE_LOOK_MS) > 0) {
            if (inbox_receive(inbox, WORKER_SOCKET, files) <= 0)
                return NULL;
        } else if (kept) {
            kept_searcher_tidy(kept);
            store_forget(kept->archive->store); /* a disposal may have replaced an open pack */
            viewed_forget(kept->searcher ? kept->archive : NULL);
        }
    }
    return protocol_read(&frame);
}

static Archive *open_archive(const Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive = invocation_open_public(invocation, NULL, error);
    g_autoptr(Keys) keys =
        archive
            ? keys_from_storage_line(&archive->verifier, json_text_of(setup, "keys"), NULL, error)
            : NULL;
    json_object_del(setup, "keys");
    return keys && archive_unlock_with(archive, keys, error) ? g_steal_pointer(&archive) : NULL;
}

bool clerk_serve(Invocation *invocation, GError **error)
{
    /* In a group of its own, so that its workers are slowed and stopped with it. */
    setpgid(0, 0);
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    g_auto(Fd) nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nowhere, STDIN_FILENO);
    g_auto(Inbox) inbox = {0};
    inbox_init(&inbox);
    GQueue files = G_QUEUE_INIT;
    g_autoptr(Json) first = setup = await_frame(&inbox, &files, NULL);
    if (!first)
        return fail(error, FAULT_REFUSED, "only the server starts a clerk");
    g_autoptr(Archive) archive = open_archive(invocation, error);
    if (!archive)
        return false;
    invocation_use_keys(archive->keys);
    notice_set_handler(send_notice);
    meter_divert(send_progress);
    g_auto(KeptSearcher) kept = {.archive = archive};
    while (!interrupt_requested()) {
        g_autoptr(Json) order = await_frame(&inbox, &files, &kept);
        if (!order)
            break;
        g_auto(Fd) output = GPOINTER_TO_INT(g_queue_pop_head(&files));
        fcntl(output, F_SETFD, FD_CLOEXEC);
        carry_out(invocation, &kept, order, output);
    }
    viewed_forget(NULL);
    return true;
}
