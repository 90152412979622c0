/*
 * Drives an imager for tests/suite/reviewing/test_imaging.py. Each line of input is a job in JSON;
 * its images go into the current folder, and a line of JSON answers it.
 */
#include "base/file.h"
#include "discovery/imaging/imager.h"

#include <jansson.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool save(void *names, uint64_t page, const char *ending, const Spool *bytes, GError **error)
{
    static unsigned serial;
    g_autofree char *name = g_strdup_printf("%04u-%u.%s", serial++, (unsigned)page, ending);
    g_autoptr(GString) all = g_string_new(NULL);
    json_array_append_new(names, json_string(name));
    return spool_stream(bytes, buffer_sink(all), error) &&
           g_file_set_contents_full(name, all->str, (gssize)all->len, 0, 0600, error);
}

static GArray *blackouts_of(const json_t *job)
{
    GArray *blackouts = g_array_new(false, false, sizeof(Blackout));
    const json_t *list = json_object_get(job, "blackouts");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *each = json_array_get(list, i);
        Blackout blackout = {
            text_in(each, "reason"),  text_in(each, "pattern"), (uint64_t)number_in(each, "page"),
            number_in(each, "left"),  number_in(each, "top"),   number_in(each, "right"),
            number_in(each, "bottom")};
        g_array_append_val(blackouts, blackout);
    }
    return blackouts;
}

static bool render(Imager *imager, const Artwork *artwork, const json_t *job, unsigned pages,
                   json_t *answer, GError **error)
{
    g_autoptr(GPtrArray) stamps = g_ptr_array_new_null_terminated(1, g_free, true);
    for (unsigned i = 0; i < pages; i++)
        g_ptr_array_add(stamps, g_strdup_printf("ABC-%07u", i + 1));
    g_autoptr(GArray) blackouts = blackouts_of(job);
    Finish finish = {(ImageFormat)number_in(job, "format"),
                     json_is_true(json_object_get(job, "letter")),
                     text_in(job, "legend"),
                     (const char *const *)stamps->pdata,
                     (const void *)blackouts->data,
                     blackouts->len};
    json_t *names = json_array(), *covered = json_array();
    json_object_set_new(answer, "files", names);
    json_object_set_new(answer, "covered", covered);
    g_auto(Rendering) rendering = {0};
    if (!imager_render(imager, artwork, &finish, (ImageSink){save, names}, &rendering, error))
        return false;
    for (size_t i = 0; i < blackouts->len; i++)
        json_array_append_new(covered, json_integer(g_array_index(rendering.covered, int64_t, i)));
    return !json_object_update_new(answer,
                                   json_pack("{ss? ss? sI}", "trouble", rendering.trouble, "text",
                                             rendering.text ? rendering.text->str : NULL, "missing",
                                             (json_int_t)rendering.missing));
}

static bool run(Imager *imager, const json_t *job, GError **error)
{
    g_autoptr(Spool) content = spool_new("."), converted = NULL;
    g_autoptr(GString) bytes = file_load(text_in(job, "path"), INT_MAX, error);
    if (!bytes || !spool_write(content, slice_of_buffer(bytes), error))
        return false;
    const json_t *given = json_object_get(job, "lines");
    g_autofree const char **lines = g_new0(const char *, json_array_size(given) + 1);
    for (size_t i = 0; i < json_array_size(given); i++)
        lines[i] = json_string_value(json_array_get(given, i));
    const char *type = text_in(job, "type");
    Artwork artwork = {look_of(type), content, type, NULL, lines, &converted};
    g_auto(Rendering) count = {0};
    if (!imager_count(imager, &artwork, &count, error))
        return false;
    g_autoptr(json_t) answer = json_pack("{si sI ss?}", "look", (int)artwork.look, "pages",
                                         (json_int_t)count.pages, "obstacle", count.trouble);
    double pages = json_object_get(job, "stamps") ? number_in(job, "stamps") : (double)count.pages;
    return (pages < 1 || render(imager, &artwork, job, (unsigned)pages, answer, error)) &&
           !json_dumpf(answer, stdout, 0) && puts("") >= 0 && !fflush(stdout);
}

/* Its argument is the setup, in JSON. */
int main(int argc, char **argv)
{
    g_autoptr(json_t) given = json_loads(argc > 1 ? argv[1] : "{}", 0, NULL);
    WorkerSetup setup = {.seconds = (uint64_t)number_in(given, "seconds"),
                         .memory = (uint64_t)number_in(given, "memory"),
                         .languages = text_in(given, "languages"),
                         .passwords = text_in(given, "passwords"),
                         .scratch = "."};
    g_autoptr(Imager) imager = imager_new(".", &setup);
    g_autoptr(GError) error = NULL;
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        g_autoptr(json_t) job = json_loads(line, 0, NULL);
        if (!run(imager, job, &error)) {
            fprintf(stderr, "%s\n", error ? error->message : "cannot answer");
            return 1;
        }
    }
    return 0;
}
