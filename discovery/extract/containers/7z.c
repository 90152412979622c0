/* 7z, on libarchive for as far as that can go, and from there on 7-Zip. */
#include "base/fault.h"
#include "discovery/extract/containers/seven_zip.h"
#include "discovery/extract/containers/stub.h"
#include "discovery/extract/containers/unpacking.h"
#include "discovery/extract/extractor.h"

#include <zlib.h>

#define SEVEN_MARK MARK("7z\xbc\xaf\x27\x1c")

enum { START_SIZE = 32 };

static bool is_start(Slice start)
{
    return start.size >= START_SIZE &&
           crc32_z(0, start.data + 12, START_SIZE - 12) == number_at(start, 8, 4);
}

static Match match_7z(const Input *input)
{
    uint64_t start = 0;
    return stub_find_archive(input, SEVEN_MARK, is_start, &start) ? MATCH_CONTAINER : MATCH_NONE;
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
    g_auto(View) view = {.input = input};
    uint64_t start = 0, done = 0;
    stub_find_archive(input, SEVEN_MARK, is_start, &start);
    Slice header = view_at(&view, start, START_SIZE);
    uint64_t offset = number_at(header, 12, 8), size = number_at(header, 20, 8);
    uint64_t room = input->size - start - header.size;
    /* Its maker fills the header in last. */
    if (!is_start(header) || offset > room || size > room - offset)
        return fail(error, FAULT_DAMAGED,
                    "its list of members is missing: it is cut short, or one part of a split "
                    "archive");
    if (start || !put_plain(&members, &done))
        seven_zip_put_7z(&members, done);
    /* A program's signature follows its archive. */
    if (!start)
        members_remainder(&members, START_SIZE + offset + size);
    members_end(&members);
    return true;
}

const Extractor extractor_7z = {
    .name = "7z",
    .version = 2,
    .type = "application/x-7z-compressed",
    .match = match_7z,
    .extract = extract_7z,
};
