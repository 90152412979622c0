/* 7z, on libarchive for as far as that can go, and from there on 7-Zip. */
#include "base/fault.h"
#include "discovery/extract/containers/seven_zip.h"
#include "discovery/extract/containers/unpacking.h"
#include "discovery/extract/extractor.h"

enum { START_SIZE = 32 };

static Match match_7z(const Input *input)
{
    return slice_starts(input->head, "7z\xbc\xaf\x27\x1c") ? MATCH_CONTAINER : MATCH_NONE;
}

/* False if it stopped after `*done` entries, and there may be more. */
static bool put_plain(Members *members, uint64_t *done)
{
    g_auto(View) view = {.input = members->input};
    Window window = {.view = &view, .end = members->input->size};
    g_autoptr(Unpacking) unpacking = unpacking_new_seeking(PACKING_7Z, &window);
    Entry entry = {0};
    Step step = STEP_END;
    while (!unpacking_failed(unpacking) &&
           (step = unpacking_step(unpacking, &entry)) == STEP_ENTRY) {
        entry.number++;
        if (!unpacking_put(unpacking, members, &entry))
            return false;
        *done = entry.number;
    }
    return step == STEP_END;
}

static bool extract_7z(const Input *input, Output *output, GError **error)
{
    g_auto(Members) members = members_begin(input, output);
    uint64_t offset = number_at(input->head, 12, 8), size = number_at(input->head, 20, 8);
    uint64_t room = input->size - START_SIZE, done = 0;
    if (input->size < START_SIZE || offset > room || size > room - offset)
        return fail(error, FAULT_DAMAGED,
                    "its list of members is missing: it is cut short, or one part of a split "
                    "archive");
    if (!put_plain(&members, &done))
        seven_zip_put_7z(&members, done);
    members_end(&members);
    return true;
}

const Extractor extractor_7z = {
    .name = "7z",
    .version = 1,
    .type = "application/x-7z-compressed",
    .match = match_7z,
    .extract = extract_7z,
};
