#include "discovery/cluster/footprint.h"

#include "base/fault.h"
#include "base/file.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>

/* A writer's number is a count, followed by random bits that tell a clone's from this folder's. */
enum { RUNS_KEPT = 16, RUN_RANDOM_BITS = 24, NOTES_BYTES_MOST = 16 * 1000 * 1000 };

static char *notes_path(const Premises *premises)
{
    return g_build_filename(premises->config, FOOTPRINT_FILE, NULL);
}

static bool are_notes(Json *notes)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *text = NULL;
        if (json_unpack(json_array_get(notes, i), "{sI ss ss ss ss s{} s[]}", "id",
                        &(json_int_t){0}, "name", &text, "home", &text, "cluster", &text,
                        "settings", &text, "nodes", "runs") < 0)
            return false;
    }
    return json_is_array(notes);
}

Json *footprint_load(const Premises *premises, GError **error)
{
    g_autofree char *path = notes_path(premises);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GString) text = file_load(path, NOTES_BYTES_MOST, &cause);
    if (fault_is(cause, FAULT_MISSING))
        return json_array();
    g_autoptr(Json) notes = text ? json_loads(text->str, 0, NULL) : NULL;
    if (!text)
        fail_with(error, &cause);
    else if (!are_notes(notes))
        fault_set(error, FAULT_FAILED,
                  "%s is damaged; delete it, run 'muniment rebuild', and drop the earlier indexes "
                  "that 'muniment cluster' lists",
                  path);
    else
        return g_steal_pointer(&notes);
    return NULL;
}

bool footprint_save(const Premises *premises, const Json *notes, GError **error)
{
    g_autofree char *path = notes_path(premises), *folder = g_path_get_dirname(path);
    g_autofree char *text = json_text(notes, true);
    return folder_make(folder, error) && file_replace(path, slice_of_text(text), error);
}

Json *footprint_find(const Json *notes, uint64_t id)
{
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_count_of(json_array_get(notes, i), "id") == id)
            return json_array_get(notes, i);
    return NULL;
}

char *footprint_family(const Premises *premises)
{
    Digest digest = digest_of(slice_of_text(premises->origin));
    return g_strdup_printf("-%.12s-", digest_hex(&digest).text);
}

/* A folder keeps its inode and its time of birth when it is renamed, and a copy has neither. */
static char *home_of(const Premises *premises)
{
    struct statx status;
    if (statx(AT_FDCWD, premises->ledger, 0, STATX_INO | STATX_BTIME, &status) < 0)
        return NULL;
    bool dated = status.stx_mask & STATX_BTIME;
    return g_strdup_printf("%llu.%u", (unsigned long long)status.stx_ino,
                           dated ? status.stx_btime.tv_nsec : 0);
}

bool footprint_claim(const Premises *premises, Json *note, GError **error)
{
    g_autofree char *home = home_of(premises);
    if (!home)
        return fail_errno(error, "cannot look at %s", premises->ledger);
    json_put(note, "home", json_string(home));
    return true;
}

bool footprint_is_own(const Premises *premises, const Json *note)
{
    g_autofree char *home = home_of(premises);
    return g_strcmp0(home, json_text_of(note, "home")) == 0;
}

bool footprint_fail_foreign(const Json *note, GError **error)
{
    const char *name = json_text_of(note, "name");
    return cluster_fail(error,
                        "the cluster's index %s belongs to another folder of this archive. If the "
                        "archive was moved here, run 'muniment cluster adopt'; if this is a copy, "
                        "'muniment cluster forget %s' and 'muniment rebuild'",
                        name, name);
}

/* It asks for the gaps between the numbers, which are empty, and so costs next to nothing. */
Json *footprint_strangers(const Json *note)
{
    const Json *runs = json_object_get(note, "runs");
    Json *gaps = json_array();
    json_int_t from = json_integer_value(json_array_get(runs, 0)) >> RUN_RANDOM_BITS
                                                                         << RUN_RANDOM_BITS;
    for (size_t i = 0; i <= json_array_size(runs); i++) {
        const Json *run = json_array_get(runs, i);
        json_int_t to = run ? json_integer_value(run) : INT64_MAX;
        json_array_append_new(gaps,
                              json_pack("{s{s{sI sI}}}", "range", "run", "gte", from, "lt", to));
        from = run ? to + 1 : to;
    }
    return json_pack("{s{so}}", "bool", "should", gaps);
}

uint64_t footprint_add_run(Json *note)
{
    Json *runs = json_object_get(note, "runs");
    uint64_t last = (uint64_t)json_integer_value(json_array_get(runs, json_array_size(runs) - 1));
    uint64_t run = ((last >> RUN_RANDOM_BITS) + 1) << RUN_RANDOM_BITS |
                   randombytes_uniform(1 << RUN_RANDOM_BITS);
    json_array_append_new(runs, json_of_count(run));
    if (json_array_size(runs) > RUNS_KEPT)
        json_array_remove(runs, 0);
    return run;
}

bool footprint_call_nodes(Json *note, ClusterLine *line, GString *absent, GError **error)
{
    g_autoptr(Json) answer =
        line_ask(line, "GET", NULL, error, "/_nodes/data:true/os?filter_path=nodes.*.name");
    if (!answer)
        return false;
    Json *present = json_object_get(answer, "nodes"), *noted = json_object_get(note, "nodes");
    const char *id = NULL;
    Json *node = NULL;
    json_object_foreach(present, id, node)
        json_put(noted, id, json_of_bytes(json_text_of(node, "name")));
    json_object_foreach(noted, id, node) if (absent && !json_object_get(present, id))
        g_string_append_printf(absent, "%s%s", absent->len ? ", " : "",
                               json_is_string(node) ? json_string_value(node) : id);
    return true;
}
