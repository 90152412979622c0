#include "ingest/fingerprints.h"

#include "base/file.h"

#include <fcntl.h>
#include <inttypes.h>

/* Arrays by record number, each file well under the least cap, read a page at a time. */
enum { PAGE_RECORDS = 512, FILE_PAGES = 128, CACHED_PAGES = 256 };

typedef struct {
    uint64_t index; /* counted from 1, so that 0 is none */
    bool dirty;
    uint64_t values[PAGE_RECORDS];
} Page;

struct Fingerprints {
    const Keys *keys;
    char *folder;
    GString *input;
    Page pages[CACHED_PAGES];
};

static char *folder_of(const Archive *archive)
{
    return g_build_filename(archive->state, "fingerprints", NULL);
}

Fingerprints *fingerprints_open(const Archive *archive)
{
    Fingerprints *fingerprints = g_new0(Fingerprints, 1);
    fingerprints->keys = archive->keys;
    fingerprints->folder = folder_of(archive);
    fingerprints->input = g_string_new(NULL);
    folder_make(fingerprints->folder, NULL);
    return fingerprints;
}

uint64_t fingerprint_of(Fingerprints *fingerprints, const char *path, Slice stamp)
{
    if (stamp.size == 0)
        return 0;
    buffer_append(g_string_assign(fingerprints->input, path), stamp);
    return keys_fingerprint(fingerprints->keys, slice_of_buffer(fingerprints->input));
}

static int open_page(const Fingerprints *fingerprints, const Page *page, int flags,
                     uint64_t *offset)
{
    g_autofree char *path =
        g_strdup_printf("%s/%06" PRIu64, fingerprints->folder, (page->index - 1) / FILE_PAGES);
    *offset = (page->index - 1) % FILE_PAGES * sizeof page->values;
    return open(path, flags | O_CLOEXEC, 0600);
}

static void save(const Fingerprints *fingerprints, Page *page)
{
    if (!page->dirty)
        return;
    uint64_t offset = 0;
    g_auto(Fd) file = open_page(fingerprints, page, O_WRONLY | O_CREAT, &offset);
    if (file >= 0)
        file_write_at(file, slice_of(page->values, sizeof page->values), offset, "", NULL);
    page->dirty = false;
}

static Page *page_of(Fingerprints *fingerprints, uint64_t record)
{
    uint64_t index = record / PAGE_RECORDS + 1, offset = 0;
    Page *page = &fingerprints->pages[index % CACHED_PAGES];
    if (page->index == index)
        return page;
    save(fingerprints, page);
    *page = (Page){.index = index};
    g_auto(Fd) file = open_page(fingerprints, page, O_RDONLY, &offset);
    if (file >= 0)
        file_read_at(file, page->values, sizeof page->values, offset, "", NULL);
    return page;
}

bool fingerprints_match(Fingerprints *fingerprints, uint64_t record, uint64_t fingerprint)
{
    return fingerprint &&
           page_of(fingerprints, record)->values[record % PAGE_RECORDS] == fingerprint;
}

void fingerprints_set(Fingerprints *fingerprints, uint64_t record, uint64_t fingerprint)
{
    Page *page = page_of(fingerprints, record);
    page->dirty |= page->values[record % PAGE_RECORDS] != fingerprint;
    page->values[record % PAGE_RECORDS] = fingerprint;
}

void fingerprints_flush(Fingerprints *fingerprints)
{
    for (size_t i = 0; i < CACHED_PAGES; i++)
        save(fingerprints, &fingerprints->pages[i]);
}

void fingerprints_free(Fingerprints *fingerprints)
{
    g_free(fingerprints->folder);
    g_string_free(fingerprints->input, true);
    g_free(fingerprints);
}

bool fingerprints_forget(const Archive *archive, GError **error)
{
    g_autofree char *folder = folder_of(archive);
    return folder_remove(folder, error);
}
