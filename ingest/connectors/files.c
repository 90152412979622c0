/* Folders on this machine, and whatever is mounted on it. */
#include "base/fault.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "ingest/connectors/files/properties.h"
#include "ingest/connectors/files/state.h"
#include "ingest/connectors/files/walk.h"

#include <errno.h>
#include <fcntl.h>

enum {
    IN_MEMORY_MOST = 16 * 1000 * 1000,
    TRIES = 4,
    RETRY_PAUSE = G_USEC_PER_SEC / 2,
    SHORT_WAIT = 50 * 1000,
};

/* A file that is tried again after the walk. Times are of the monotonic clock. */
typedef struct {
    char *path;
    unsigned tries;
    FileStamp stamp;
    int64_t since; /* when it was seen with that stamp */
    int64_t due;
} Retry;

/* Who may read a file that has no ACL. Neighbours mostly share it. */
typedef struct {
    Json *way;
    uint32_t mode, owner, group;
    char *readers;
} Guess;

typedef struct {
    SourceOptions options;
    Walk *walk;
    WalkStep step;
    GQueue retries; /* of Retry */
    Retry current;  /* what is known from earlier tries of the file last sighted */
    FileStamp stamp;
    int64_t identity[3];
    uint64_t device; /* that `system` describes */
    FileSystem system;
    bool has_permissions; /* likewise */
    Guess guess;
    char *readers;
    int fd;
    GString *content;
    FileProperties *properties;
    char *reason;
} Files;

static void *files_open(const SourceOptions *options, GError **error)
{
    Files *files = g_new(Files, 1);
    *files = (Files){.options = *options, .device = UINT64_MAX, .fd = -1};
    files->properties = file_properties_new();
    files->walk = walk_open(&files->options, files->properties, error);
    if (!files->walk) {
        file_properties_free(files->properties);
        g_free(files);
        return NULL;
    }
    files->content = g_string_new(NULL);
    return files;
}

static void guess_clear(Guess *guess)
{
    json_decref(guess->way);
    g_free(guess->readers);
}

static const char *guess_readers(Files *files)
{
    const struct statx *status = &files->step.status;
    Json *way = files->has_permissions ? files->step.way : NULL;
    Guess *last = &files->guess;
    if (last->way != way || last->mode != status->stx_mode || last->owner != status->stx_uid ||
        last->group != status->stx_gid) {
        guess_clear(last);
        *last = (Guess){json_incref(way), status->stx_mode, status->stx_uid, status->stx_gid,
                        way_readers(files->properties, way, -1, status)};
    }
    return last->readers;
}

/* Of the open file. */
static void read_properties(Files *files, Sighting *sighting)
{
    const struct statx *status = &files->step.status;
    sighting->properties = slice_of_buffer(
        file_properties_read(files->properties, files->fd, status->stx_uid, status->stx_gid));
    sighting->attributes.access =
        file_properties_access(files->properties, files->fd, status->stx_uid, status->stx_gid);
    if (file_properties_are_bare(files->properties)) {
        sighting->attributes.readers = guess_readers(files);
        return;
    }
    g_free(files->readers);
    sighting->attributes.readers = files->readers = way_readers(
        files->properties, files->has_permissions ? files->step.way : NULL, files->fd, status);
}

static void describe(Files *files, Sighting *sighting)
{
    const struct statx *status = &files->step.status;
    uint64_t device = (uint64_t)status->stx_dev_major << 32 | status->stx_dev_minor;
    if (device != files->device) {
        g_auto(Fd) handle = openat(files->step.folder, files->step.name, O_PATH | O_CLOEXEC);
        files->system = file_system_of(handle);
        files->has_permissions = file_system_has_permissions(handle);
        files->device = handle < 0 ? UINT64_MAX : device;
    }
    files->stamp = file_stamp(status);
    sighting->size = status->stx_size;
    sighting->stamp =
        slice_of(&files->stamp, files->system.has_change_time ? sizeof(FileStamp) : 0);
    sighting->attributes = (Attributes){.modified = file_time(status->stx_mtime),
                                        .created = TIMESTAMP_UNKNOWN,
                                        .mode = status->stx_mode,
                                        .owner = status->stx_uid,
                                        .group = status->stx_gid,
                                        .readers = guess_readers(files)};

    /* An inode's number alone is soon used again for another file. */
    if (files->stamp.born[0]) {
        files->identity[0] = GINT64_TO_LE(status->stx_ino);
        files->identity[1] = GINT64_TO_LE(files->stamp.born[0]);
        files->identity[2] = GINT64_TO_LE(files->stamp.born[1]);
        sighting->attributes.identity = slice_of(files->identity, sizeof files->identity);
        sighting->attributes.created = file_time(status->stx_btime);
    }
}

static void release(Files *files)
{
    if (files->fd >= 0)
        close(files->fd);
    files->fd = -1;
    g_free(files->current.path);
    files->current = (Retry){0};
}

static bool files_next(void *source, Sighting *sighting, GError **error)
{
    Files *files = source;
    release(files);
    if (!walk_next(files->walk, &files->step, error))
        return false;
    if (files->step.kind == SIGHTING_END && files->retries.length) {
        g_autofree Retry *retry = g_queue_pop_head(&files->retries);
        files->current = *retry;
        while (g_get_monotonic_time() < retry->due) {
            if (!interrupt_check(error))
                return false;
            g_usleep(SHORT_WAIT / 5);
        }
        walk_revisit(files->walk, retry->path, &files->step);
    }
    *sighting = (Sighting){files->step.kind, files->step.path, .reason = files->step.reason,
                           .ruled_out = files->step.ruled_out};
    if (sighting->kind == SIGHTING_DOCUMENT)
        describe(files, sighting);
    return true;
}

static Fetch give_up(Files *files, Sighting *sighting, const char *reason)
{
    g_free(files->reason);
    sighting->reason = files->reason = g_strdup(reason);
    sighting->kind = SIGHTING_FAILED;
    return FETCH_FAILED;
}

static Fetch retry_after(Files *files, Sighting *sighting, const char *reason, int64_t pause)
{
    if (files->current.tries + 1 == TRIES)
        return give_up(files, sighting, reason);
    int64_t now = g_get_monotonic_time();
    Retry retry = {g_strdup(sighting->path), files->current.tries + 1, files->stamp, now,
                   now + pause};
    g_queue_push_tail(&files->retries, g_memdup2(&retry, sizeof retry));
    return FETCH_LATER;
}

static Fetch files_put_off(void *source, Sighting *sighting, const char *reason)
{
    return retry_after(source, sighting, reason, RETRY_PAUSE);
}

static bool restat(const Files *files, struct statx *status)
{
    return statx(files->fd, "", AT_EMPTY_PATH, WALK_STATX, status) == 0;
}

/* False with errno set. */
static bool open_step(Files *files)
{
    /* Not blocking, in case a pipe has taken the name; and leaving the time of access if allowed.
     */
    int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC |
                (files->options.follow_links ? 0 : O_NOFOLLOW);
    files->fd = openat(files->step.folder, files->step.name, flags | O_NOATIME);
    if (files->fd < 0 && errno == EPERM)
        files->fd = openat(files->step.folder, files->step.name, flags);
    return files->fd >= 0;
}

static void files_inspect(void *source, Sighting *sighting)
{
    sighting->attributes.readers = NULL;
    if (open_step(source))
        read_properties(source, sighting);
}

static Fetch open_file(Files *files, Sighting *sighting)
{
    if (!open_step(files) || !restat(files, &files->step.status)) {
        bool lasting = errno == EACCES || errno == EPERM;
        g_autofree char *reason = g_strconcat("cannot open it: ", g_strerror(errno), NULL);
        return lasting ? give_up(files, sighting, reason) : files_put_off(files, sighting, reason);
    }
    if (!S_ISREG(files->step.status.stx_mode))
        return files_put_off(files, sighting, "it was replaced while it was read");
    describe(files, sighting);
    return FETCH_DONE;
}

/* A file is quiet if its change time is old, or if we have ourselves seen it stay the same. */
static bool await_quiet(const Files *files, int64_t quiet)
{
    const Retry *before = &files->current;
    if (before->tries && file_stamp_equal(&before->stamp, &files->stamp) &&
        g_get_monotonic_time() - before->since >= quiet)
        return true;
    int64_t wait = file_time(files->step.status.stx_ctime) + quiet - timestamp_now();
    if (wait > SHORT_WAIT)
        return false;
    if (wait > 0)
        g_usleep((gulong)wait);
    return true;
}

/* Reads to the end, which on some file systems is not where the size says. */
static bool read_small(Files *files, Blob *blob, GError **error)
{
    GString *content = g_string_set_size(files->content, files->stamp.size + 1);
    size_t filled = 0;
    for (ssize_t count = 1; count; filled += (size_t)count) {
        if (filled > IN_MEMORY_MOST)
            return fail(error, FAULT_FAILED, "it is larger than its folder says");
        if (filled == content->len)
            g_string_set_size(content, 2 * filled + 4096);
        count = TEMP_FAILURE_RETRY(
            pread(files->fd, content->str + filled, content->len - filled, (off_t)filled));
        if (count < 0)
            return fail_errno(error, "cannot read it");
    }
    *blob = blob_of_memory(slice_of(content->str, filled));
    return true;
}

static bool read_file(Files *files, Blob *blob, GError **error)
{
    if (files->stamp.size <= IN_MEMORY_MOST)
        return read_small(files, blob, error);
    *blob = (Blob){.fd = files->fd, .size = files->stamp.size, .streamed = blob->streamed};
    return blob_hash(blob, error);
}

#define CHANGING "it kept changing while it was read"

static bool read_steady(Files *files, Writers writers, Blob *blob, GError **error)
{
    if (!read_file(files, blob, error))
        return false;

    /* A write through a mapping moves no time, so only a second reading shows it. */
    Digest first = blob->sha256;
    if (writers == WRITERS_SOME && !read_file(files, blob, error))
        return false;
    struct statx status;
    if (!restat(files, &status))
        return fail_errno(error, "cannot read it");
    FileStamp after = file_stamp(&status);
    return (digest_equal(&first, &blob->sha256) && file_stamp_equal(&files->stamp, &after)) ||
           fail(error, FAULT_FAILED, CHANGING);
}

static Fetch files_fetch(void *source, Sighting *sighting, Blob *blob)
{
    Files *files = source;
    Fetch opened = open_file(files, sighting);
    if (opened != FETCH_DONE)
        return opened;
    Writers writers = file_writers(files->fd, files->system);
    int64_t quiet = file_quiet_time(&files->stamp, writers);
    if (!await_quiet(files, quiet))
        return retry_after(files, sighting, CHANGING, quiet);
    g_autoptr(GError) cause = NULL;
    if (!read_steady(files, writers, blob, &cause))
        return fault_is(cause, FAULT_INTERRUPTED) ? FETCH_STOPPED
                                                  : files_put_off(files, sighting, cause->message);
    read_properties(files, sighting);
    if (writers == WRITERS_SOME) {
        sighting->stamp = (Slice){0};
        sighting->remark = "a program had it open for writing, and had left it alone for 2 seconds";
    }
    return FETCH_DONE;
}

static void free_retry(void *retry)
{
    g_free(((Retry *)retry)->path);
    g_free(retry);
}

static void files_close(void *source)
{
    Files *files = source;
    release(files);
    walk_free(files->walk);
    g_queue_clear_full(&files->retries, free_retry);
    g_string_free(files->content, true);
    file_properties_free(files->properties);
    guess_clear(&files->guess);
    g_free(files->readers);
    g_free(files->reason);
    g_free(files);
}

const Connector connector_files = {files_open,    files_next,    files_fetch,
                                   files_inspect, files_put_off, files_close};
