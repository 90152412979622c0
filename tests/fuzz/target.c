/*
 * The libFuzzer target of every extractor. $FUZZ_FORMAT names one; without it, they are listed.
 * $FUZZ_OCR reaches the decoders of pixels too, and is far slower.
 */
#include "discovery/extract/extractor.h"

#include <fcntl.h>
#include <stdio.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const Extractor *extractor;
static Output *output;

static void ignore_message(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                           G_GNUC_UNUSED const char *message, G_GNUC_UNUSED void *context)
{
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    const char *name = g_getenv("FUZZ_FORMAT");
    extractor = name ? extractor_named(name) : NULL;
    if (!extractor) {
        char *labels = extractor_labels();
        puts(labels);
        g_free(labels);
        exit(name != NULL);
    }
    g_log_set_default_handler(ignore_message, NULL);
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
    if (extractor->identify)
        extractor->identify(&input);
    g_autoptr(GError) error = NULL;
    if (!extractor->extract(&input, output, &error))
        g_assert(error);
    output_done(output);
    return 0;
}
