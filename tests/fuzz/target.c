/*
 * The libFuzzer target of every extractor, and of each reader of what an outside program prints.
 * $FUZZ_FORMAT names one; without it, they are listed.
 * $FUZZ_OCR reaches the decoders of pixels too, and is far slower.
 */
#include "discovery/extract/containers/seven_zip.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/filters/callbacks.h"
#include "discovery/extract/filters/filter.h"
#include "tests/fuzz/script.h"

#include <fcntl.h>
#include <stdio.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const Extractor *extractor;
static Output *output;

static Match match_listing(const Input *input)
{
    return slice_holds(input->head, "Path = ") ? MATCH_EXACT : MATCH_NONE;
}

static bool read_listing(const Input *input, Output *to, G_GNUC_UNUSED GError **error)
{
    static const char *const passwords[] = {"first", "second", NULL};
    Input locked = *input;
    locked.passwords = passwords;
    script_set(input->memory);
    g_auto(Members) members = members_begin(&locked, to);
    seven_zip_put_7z(&members, 0);
    members_end(&members);
    return true;
}

static Match match_callbacks(const Input *input)
{
    return slice_holds(input->head, "startDocument") ? MATCH_EXACT : MATCH_NONE;
}

static bool read_callbacks(const Input *input, Output *to, G_GNUC_UNUSED GError **error)
{
    filter_run(input, COMMAND_WORDPERFECT, callbacks_read_document, to);
    return true;
}

static const Extractor PRINTOUTS[] = {
    {"7zip-output", .match = match_listing, .extract = read_listing},
    {"callbacks", .match = match_callbacks, .extract = read_callbacks},
};

static void ignore_message(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           G_GNUC_UNUSED const char *message, G_GNUC_UNUSED void *context)
{
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    const char *name = g_getenv("FUZZ_FORMAT");
    extractor = name ? extractor_named(name) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(PRINTOUTS); i++)
        if (!name)
            puts(PRINTOUTS[i].name);
        else if (g_str_equal(name, PRINTOUTS[i].name))
            extractor = &PRINTOUTS[i];
    if (!extractor) {
        char *labels = extractor_labels();
        puts(labels);
        g_free(labels);
        exit(name != NULL);
    }
    g_log_set_default_handler(ignore_message, NULL);
    script_connect();
    output = output_new(open("/dev/null", O_WRONLY | O_CLOEXEC), UINT64_C(20000000));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const no_passwords[] = {NULL};
    static const WorkerSetup setup = {.seconds = 10,
                                      .memory = 1000000000,
                                      .text = 20000000,
                                      .children = 10000,
                                      .expansion = 200,
                                      .languages = "eng"};
    Input input = input_of_memory(
        &(Input){.passwords = no_passwords, .setup = &setup, .ocr = g_getenv("FUZZ_OCR") != NULL},
        slice_of(data, size));
    if (extractor->match(&input) == MATCH_NONE)
        return -1;
    script_set((Slice){0});
    if (extractor->identify)
        extractor->identify(&input);
    g_autoptr(GError) error = NULL;
    if (!extractor->extract(&input, output, &error))
        g_assert(error);
    output_done(output);
    return 0;
}
