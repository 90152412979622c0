#include "app/cli/verify_state.h"

#include "base/file.h"
#include "base/timestamp.h"

#define LAST "verified.json"
#define STOPPED "verify-stopped.json"

static Json *load(const Archive *archive, const char *name)
{
    g_autofree char *path = g_build_filename(archive->state, name, NULL);
    g_autoptr(GString) text = file_load(path, 4096, NULL);
    return text ? json_loads(text->str, 0, NULL) : NULL;
}

/* Only as far as it can: the archive may be read-only. */
static void save(const Archive *archive, const char *name, const Json *value)
{
    g_autofree char *path = g_build_filename(archive->state, name, NULL);
    g_autofree char *text = value ? json_text(value, false) : NULL;
    if (!text)
        unlink(path);
    else if (folder_make(archive->state, NULL))
        file_replace(path, slice_of_text(text), NULL);
}

Json *verify_state_last(const Archive *archive)
{
    return load(archive, LAST);
}

void verify_state_save_last(const Archive *archive, const Json *result)
{
    save(archive, LAST, result);
}

/* A copy of the archive has other files to read, so the place is part of it. */
static Json *describe_work(const Archive *archive)
{
    g_autofree char *place = realpath(archive->path, NULL);
    return json_pack("[oob]", json_of_digest(&ledger_head(archive->ledger)->checkpoint.root),
                     json_of_bytes(place), archive->keys != NULL);
}

uint64_t verify_state_step(const Archive *archive)
{
    g_autoptr(Json) stopped = load(archive, STOPPED);
    g_autoptr(Json) work = describe_work(archive);
    int64_t time = json_integer_value(json_object_get(stopped, "time")), now = timestamp_now();
    int64_t step = json_integer_value(json_object_get(stopped, "step"));
    return json_equal(json_object_get(stopped, "work"), work) && time <= now &&
                   time > now - G_TIME_SPAN_DAY && step > 0
               ? (uint64_t)step
               : 0;
}

void verify_state_save_step(const Archive *archive, uint64_t step)
{
    g_autoptr(Json) stopped = json_pack("{s:o s:I s:o}", "work", describe_work(archive), "time",
                                        (json_int_t)timestamp_now(), "step", json_of_count(step));
    save(archive, STOPPED, step ? stopped : NULL);
}
