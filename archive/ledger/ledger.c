#include "archive/ledger/ledger.h"

#include "archive/ledger/merkle.h"
#include "archive/ledger/overhang.h"
#include "archive/ledger/peek.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/message.h"

#include <errno.h>
#include <fcntl.h>

enum { CACHED_SEGMENTS = 4 };

struct Ledger {
    char *folder;
    Verifier verifier;
    Head *head;
    /* These are read when first needed. */
    GArray *roots; /* of Digest, one for each full segment */
    Segment *tail;
    GQueue full; /* of Segment, the last used first */
    MerkleMemory lower, upper;
};

static uint64_t full_segments(const Ledger *ledger)
{
    return ledger_size(ledger) / SEGMENT_ENTRIES;
}

static void forget(Ledger *ledger)
{
    g_clear_pointer(&ledger->roots, g_array_unref);
    g_clear_pointer(&ledger->tail, segment_free);
}

static Ledger *ledger_new(const char *folder, const Verifier *verifier, Head *head)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){.folder = g_strdup(folder), .verifier = *verifier, .head = head};
    return ledger;
}

Ledger *ledger_open(const char *folder, const Verifier *verifier, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_new(folder, verifier, head_new(0));
    return ledger_refresh(ledger, error) ? g_steal_pointer(&ledger) : NULL;
}

Ledger *ledger_copy(const Ledger *ledger)
{
    return ledger_new(ledger->folder, &ledger->verifier, head_copy(ledger->head));
}

bool ledger_refresh(Ledger *ledger, GError **error)
{
    g_autofree char *path = g_build_filename(ledger->folder, "head", NULL);
    g_autoptr(Head) head = head_load(path, &ledger->verifier, error);
    if (!head)
        return false;
    if (head->checkpoint.size < ledger_size(ledger))
        return fail(error, FAULT_DAMAGED, "%s was replaced by an older one", path);
    if (!digest_equal(&head->checkpoint.root, &ledger->head->checkpoint.root))
        forget(ledger);
    head_free(ledger->head);
    ledger->head = g_steal_pointer(&head);
    return true;
}

const char *ledger_folder(const Ledger *ledger)
{
    return ledger->folder;
}

const Head *ledger_head(const Ledger *ledger)
{
    return ledger->head;
}

uint64_t ledger_size(const Ledger *ledger)
{
    return ledger->head->checkpoint.size;
}

/* The roots of the segments that hold the first `size` entries; `last` is of a partial one. */
static GArray *top_level(const GArray *roots, uint64_t size, const Digest *last)
{
    GArray *nodes = g_array_new(false, false, sizeof(Digest));
    g_array_append_vals(nodes, roots->data, (unsigned)(size / SEGMENT_ENTRIES));
    if (size % SEGMENT_ENTRIES)
        g_array_append_vals(nodes, last, 1);
    return nodes;
}

static Digest tree_root(const GArray *roots, uint64_t size, const Digest *last)
{
    g_autoptr(GArray) nodes = top_level(roots, size, last);
    return merkle_root((const Digest *)nodes->data, nodes->len);
}

bool ledger_accepts_roots(const Ledger *ledger, Slice bytes)
{
    if (bytes.size != full_segments(ledger) * sizeof(Digest))
        return false;
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(Digest));
    g_array_append_vals(roots, bytes.data, (unsigned)full_segments(ledger));
    Digest root = tree_root(roots, ledger_size(ledger), &ledger->head->tail_root);
    return digest_equal(&root, &ledger->head->checkpoint.root);
}

bool ledger_check_roots(Ledger *ledger, GError **error)
{
    if (ledger->roots)
        return true;
    g_autofree char *path = g_build_filename(ledger->folder, "roots", NULL);
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(Digest));
    g_array_set_size(roots, (unsigned)full_segments(ledger));
    if (roots->len) {
        g_auto(Fd) file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            return fail_errno(error, "cannot open %s", path);
        if (!file_read_at(file, roots->data, roots->len * sizeof(Digest), 0, path, error))
            return false;
    }
    if (!ledger_accepts_roots(ledger, slice_of(roots->data, roots->len * sizeof(Digest))))
        return fail(error, FAULT_DAMAGED, "%s does not hold the hashes that were signed", path);
    ledger->roots = g_steal_pointer(&roots);
    return true;
}

bool ledger_accepts_segment(Ledger *ledger, uint64_t index, Slice bytes)
{
    g_autoptr(Segment) segment = segment_new(index);
    bool is_tail = index == full_segments(ledger);
    if (!segment_add_all(segment, bytes) || (!is_tail && !ledger_check_roots(ledger, NULL)))
        return false;
    Digest root = segment_root(segment, segment->leaves->len);
    return digest_equal(&root, is_tail ? &ledger->head->tail_root
                                       : &g_array_index(ledger->roots, Digest, index));
}

bool ledger_check_newest(const Ledger *ledger, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (overhang_check(ledger->folder, ledger->head, &cause))
        return true;

    /* A writer may only have moved on since this view was taken. */
    g_autoptr(Ledger) now = ledger_open(ledger->folder, &ledger->verifier, NULL);
    return (now && ledger_size(now) > ledger_size(ledger)) || fail_with(error, &cause);
}

static Segment *load_segment(Ledger *ledger, uint64_t index, GError **error)
{
    if (index == full_segments(ledger)) {
        if (!ledger->tail)
            ledger->tail = segment_load(ledger->folder, index, ledger->head->tail_length,
                                        &ledger->head->tail_root, error);
        return ledger->tail;
    }
    for (GList *link = ledger->full.head; link; link = link->next)
        if (((Segment *)link->data)->index == index) {
            g_queue_unlink(&ledger->full, link);
            g_queue_push_head_link(&ledger->full, link);
            return link->data;
        }
    if (!ledger_check_roots(ledger, error))
        return NULL;
    Segment *segment = segment_load(ledger->folder, index, UINT64_MAX,
                                    &g_array_index(ledger->roots, Digest, index), error);
    if (segment)
        g_queue_push_head(&ledger->full, segment);
    if (ledger->full.length > CACHED_SEGMENTS)
        segment_free(g_queue_pop_tail(&ledger->full));
    return segment;
}

bool ledger_read(Ledger *ledger, uint64_t number, Slice *bytes, GError **error)
{
    g_assert(number < ledger_size(ledger));
    const Segment *segment = load_segment(ledger, number / SEGMENT_ENTRIES, error);
    if (segment)
        *bytes = segment_entry(segment, number % SEGMENT_ENTRIES);
    return segment;
}

bool ledger_mark(Ledger *ledger, uint64_t position, Mark *mark, GError **error)
{
    *mark = (Mark){.position = position};
    if (position == 0)
        return true;
    const Segment *segment = load_segment(ledger, (position - 1) / SEGMENT_ENTRIES, error);
    if (segment)
        mark->anchor = g_array_index(segment->leaves, Digest, (position - 1) % SEGMENT_ENTRIES);
    return segment;
}

bool ledger_shows_mark(const Ledger *ledger, Mark mark)
{
    g_autoptr(GString) entry = g_string_new(NULL);
    if (mark.position == 0 || mark.position > ledger_size(ledger) ||
        !ledger_peek(ledger->folder, mark.position - 1, entry))
        return false;
    Digest leaf = merkle_leaf(slice_of_buffer(entry));
    return digest_equal(&leaf, &mark.anchor);
}

bool ledger_root_at(Ledger *ledger, uint64_t size, Digest *root, GError **error)
{
    g_assert(size <= ledger_size(ledger));
    if (!ledger_check_roots(ledger, error))
        return false;
    const Segment *segment = load_segment(ledger, size / SEGMENT_ENTRIES, error);
    if (!segment)
        return false;
    Digest last = segment_root(segment, size % SEGMENT_ENTRIES);
    *root = tree_root(ledger->roots, size, &last);
    return true;
}

bool ledger_node(Ledger *ledger, uint64_t first, uint64_t end, Digest *hash, GError **error)
{
    g_assert(first < end && end <= ledger_size(ledger));
    size_t index = first / SEGMENT_ENTRIES;
    if (first % SEGMENT_ENTRIES || (end - first < SEGMENT_ENTRIES && end < ledger_size(ledger))) {
        const Segment *segment = load_segment(ledger, index, error);
        if (segment)
            *hash = merkle_root(&g_array_index(segment->leaves, Digest, first % SEGMENT_ENTRIES),
                                end - first);
        return segment;
    }
    if (!ledger_check_roots(ledger, error))
        return false;
    g_autoptr(GArray) top = top_level(ledger->roots, end, &ledger->head->tail_root);
    *hash = merkle_root(&g_array_index(top, Digest, index), top->len - index);
    return true;
}

bool ledger_path(Ledger *ledger, uint64_t number, GArray *path, GError **error)
{
    if (!ledger_check_roots(ledger, error))
        return false;
    const Segment *segment = load_segment(ledger, number / SEGMENT_ENTRIES, error);
    if (!segment)
        return false;
    merkle_path(&ledger->lower, (const Digest *)segment->leaves->data, segment->leaves->len,
                number % SEGMENT_ENTRIES, path);
    g_autoptr(GArray) top = top_level(ledger->roots, ledger_size(ledger), &ledger->head->tail_root);
    merkle_path(&ledger->upper, (const Digest *)top->data, top->len, segment->index, path);
    return true;
}

/* Makes the file hold `content`, of which it has the first `kept` bytes already. */
static bool extend(const char *path, Slice content, size_t kept, GError **error)
{
    g_auto(Fd) file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, (off_t)kept) < 0)
        return fail_errno(error, "cannot write %s", path);
    return file_write_at(file, slice_from(content, kept), kept, path, error) &&
           file_sync(file, path, error);
}

static bool write_tail(const Ledger *ledger, size_t kept, GError **error)
{
    g_autofree char *path = segment_path(ledger->folder, ledger->tail->index);
    return extend(path, slice_of_buffer(ledger->tail->bytes), kept, error);
}

static bool remove_later_segments(const Ledger *ledger, GError **error)
{
    for (uint64_t index = full_segments(ledger) + 1;; index++) {
        g_autofree char *path = segment_path(ledger->folder, index);
        if (unlink(path) < 0)
            return errno == ENOENT || fail_errno(error, "cannot remove %s", path);
    }
}

static bool write_entries(Ledger *ledger, Slice entries, GError **error)
{
    size_t kept = ledger->tail->bytes->len, kept_roots = ledger->roots->len;
    for (Slice entry; list_take(&entries, &entry);) {
        segment_add(ledger->tail, entry);
        if (ledger->tail->leaves->len < SEGMENT_ENTRIES)
            continue;
        if (!write_tail(ledger, kept, error))
            return false;
        Digest root = segment_root(ledger->tail, SEGMENT_ENTRIES);
        g_array_append_val(ledger->roots, root);
        segment_free(ledger->tail);
        ledger->tail = segment_new(ledger->roots->len);
        kept = 0;
    }
    g_autofree char *path = g_build_filename(ledger->folder, "roots", NULL);
    Slice roots = slice_of(ledger->roots->data, ledger->roots->len * sizeof(Digest));
    if (!write_tail(ledger, kept, error) ||
        (ledger->roots->len > kept_roots &&
         !extend(path, roots, kept_roots * sizeof(Digest), error)))
        return false;

    /* A new file's name must be durable before a head relies on it. */
    return kept || folder_sync(ledger->folder, error);
}

static bool write_head(const char *folder, Head *head, const Keys *keys, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "head", NULL);
    g_autofree char *note = head_sign(head, keys);
    return file_replace(path, slice_of_text(note), error);
}

bool ledger_create(const char *folder, const Keys *keys, uint64_t cap, GError **error)
{
    g_autoptr(Head) head = head_new(cap);
    head->checkpoint.root = head->tail_root = merkle_root(NULL, 0);
    return write_head(folder, head, keys, error);
}

static bool append(Ledger *ledger, Slice entries, Head *head, const Keys *keys, GError **error)
{
    /* Both are read afresh: nothing is built on bytes that were damaged since they were cached. */
    forget(ledger);
    if (!ledger_check_roots(ledger, error) || !load_segment(ledger, full_segments(ledger), error) ||
        !remove_later_segments(ledger, error) || !write_entries(ledger, entries, error))
        return false;
    const Segment *tail = ledger->tail;
    head->tail_length = tail->bytes->len;
    head->tail_root = segment_root(tail, tail->leaves->len);
    head->checkpoint.size = tail->index * SEGMENT_ENTRIES + tail->leaves->len;
    head->checkpoint.root = tree_root(ledger->roots, head->checkpoint.size, &head->tail_root);
    return write_head(ledger->folder, head, keys, error);
}

bool ledger_append(Ledger *ledger, Slice entries, const Head *next, const Keys *keys,
                   GError **error)
{
    g_autoptr(Head) head = head_copy(next);
    if (!append(ledger, entries, head, keys, error)) {
        forget(ledger);
        return false;
    }
    head_free(ledger->head);
    ledger->head = g_steal_pointer(&head);
    return true;
}

void ledger_free(Ledger *ledger)
{
    forget(ledger);
    g_queue_clear_full(&ledger->full, (GDestroyNotify)segment_free);
    head_free(ledger->head);
    g_free(ledger->lower.levels);
    g_free(ledger->upper.levels);
    g_free(ledger->folder);
    g_free(ledger);
}
