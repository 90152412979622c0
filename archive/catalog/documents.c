#include "archive/catalog/documents.h"

#include "archive/catalog/history.h"
#include "archive/catalog/parts.h"
#include "archive/catalog/records.h"
#include "base/order.h"
#include "base/timestamp.h"

#define SELECT_DOCUMENTS                                                                           \
    "SELECT path, record, present, modified, mode, owner, owning_group, access FROM documents "

/* Pages grow, since many a cursor is asked for only a few documents. */
enum { PAGE_FIRST = 64, PAGE_MOST = 1024 };

static Document document_of(const Statement *row, const char *path)
{
    return (Document){.path = path,
                      .record = statement_count(row, 1),
                      .present = statement_count(row, 2),
                      .attributes = {.modified = statement_number(row, 3),
                                     .created = TIMESTAMP_UNKNOWN,
                                     .mode = statement_count(row, 4),
                                     .owner = statement_count(row, 5),
                                     .group = statement_count(row, 6)},
                      .access = statement_count(row, 7)};
}

uint64_t permissions_mark(const Attributes *attributes)
{
    g_autofree char *both = attributes->readers
                                ? g_strconcat(attributes->readers, "\n", attributes->access, NULL)
                                : NULL;
    const char *text = both ? both : attributes->access;
    return text ? digest_number(slice_of_text(text)) : 0;
}

bool catalog_document(Catalog *catalog, const char *space, const char *path, Document *document,
                      GError **error)
{
    *document = (Document){.path = path};
    for (size_t part = catalog_parts(catalog); part-- && !document->record;) {
        g_auto(Statement) row =
            catalog_select(catalog, part, SELECT_DOCUMENTS "WHERE space = ? AND path = ?");
        statement_bind_text(&row, space);
        statement_bind_text(&row, path);
        if (statement_step(&row))
            *document = document_of(&row, path);
        if (!statement_finish(&row, error))
            return false;
    }
    return true;
}

/* It leaps from each to the next, where DISTINCT would read every document. */
static bool add_spaces(Catalog *catalog, size_t part, GPtrArray *spaces, GError **error)
{
    for (const char *last = ""; last;) {
        g_auto(Statement) row = catalog_select(
            catalog, part, "SELECT space FROM documents WHERE space > ? ORDER BY space LIMIT 1");
        statement_bind_text(&row, last);
        const char *space = statement_step(&row) ? statement_text(&row, 0) : NULL;
        unsigned at = spaces->len;
        if (space && !g_ptr_array_find_with_equal_func(spaces, space, g_str_equal, &at))
            g_ptr_array_add(spaces, g_strdup(space));
        last = space ? spaces->pdata[at] : NULL;
        if (!statement_finish(&row, error))
            return false;
    }
    return true;
}

GPtrArray *catalog_spaces(Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) spaces = g_ptr_array_new_with_free_func(g_free);
    for (size_t part = 0; part < catalog_parts(catalog); part++)
        if (!add_spaces(catalog, part, spaces, error))
            return NULL;
    g_ptr_array_sort(spaces, compare_strings);
    return g_steal_pointer(&spaces);
}

static bool save(Catalog *catalog, const char *space, const Document *document, GError **error)
{
    g_auto(Statement) replace =
        catalog_change(catalog, "REPLACE INTO documents VALUES (?,?,?,?,?,?,?,?,?)");
    statement_bind_text(&replace, space);
    statement_bind_text(&replace, document->path);
    statement_bind_count(&replace, document->record);
    statement_bind_count(&replace, document->present);
    statement_bind_number(&replace, document->attributes.modified);
    statement_bind_count(&replace, document->attributes.mode);
    statement_bind_count(&replace, document->attributes.owner);
    statement_bind_count(&replace, document->attributes.group);
    statement_bind_count(&replace, permissions_mark(&document->attributes));
    return statement_run(&replace, error);
}

bool catalog_version(Catalog *catalog, uint64_t entry, uint64_t *version, GError **error)
{
    g_auto(Record) record = {0};
    for (*version = 0; entry; ++*version) {
        if (!catalog_record(catalog, entry, &record, error))
            return false;
        if (record.entry)
            break;
        if (!history_step(catalog, &entry, false, error))
            return false;
    }
    *version += record.version;
    return true;
}

static bool take_capture(Catalog *catalog, const Event *event, GError **error)
{
    const Capture *capture = &event->as.capture;
    Document before;
    if (!catalog_document(catalog, capture->space, capture->path, &before, error))
        return false;
    const Entry *entry = &event->entry;
    uint64_t previous = entry->subject || entry->precedes ? entry->subject : before.record;
    uint64_t version = 0;
    catalog->totals.documents += !before.record;
    Document now = {capture->path, entry->number, !entry->precedes,
                    .attributes = capture->attributes};
    return catalog_version(catalog, previous, &version, error) &&
           history_succeed(catalog, previous, entry, effective_time(capture->effective, entry),
                           error) &&
           records_take(catalog, event, version + 1, error) &&
           ((entry->precedes && before.record) || save(catalog, capture->space, &now, error));
}

/* `seen` is NULL if the record is no longer what its path holds. */
static bool take_observation(Catalog *catalog, uint64_t entry, const Attributes *seen,
                             GError **error)
{
    g_auto(Record) record = {0};
    if (!catalog_record(catalog, entry, &record, error))
        return false;
    Document now = {.path = record.path, .record = record.entry, .present = seen};
    if (seen)
        now.attributes = *seen;

    /* A rename may be told of when another document has taken the old path already. */
    Document known = {0};
    if (record.entry && !catalog_document(catalog, record.space, record.path, &known, error))
        return false;
    return !record.entry || known.record > entry || save(catalog, record.space, &now, error);
}

static void bind_omission(Statement *statement, Action action, const Omission *omission)
{
    statement_bind_text(statement, omission->space);
    statement_bind_text(statement, omission->path);
    statement_bind_text(statement, action_name(action));
    statement_bind_text(statement, omission->reason);
}

static bool take_omission(Catalog *catalog, const Event *event, GError **error)
{
    g_auto(Statement) replace =
        catalog_change(catalog, "REPLACE INTO omissions VALUES (?,?,?,?,?)");
    bind_omission(&replace, event->entry.action, &event->as.omission);
    statement_bind_count(&replace, event->entry.number);
    return statement_run(&replace, error);
}

bool documents_take(Catalog *catalog, const Event *event, GError **error)
{
    switch (event->entry.action) {
    case ACTION_CAPTURED:
        return take_capture(catalog, event, error);
    case ACTION_CHANGED:
    case ACTION_RETURNED:
        return take_observation(catalog, event->entry.subject, &event->as.observation.attributes,
                                error);
    case ACTION_VANISHED:
    case ACTION_RENAMED:
        return take_observation(catalog, event->entry.subject, NULL, error);
    case ACTION_EXCLUDED:
    case ACTION_FAILED:
        return take_omission(catalog, event, error);
    default:
        return true;
    }
}

bool documents_take_bare(Catalog *catalog, const Entry *entry, GError **error)
{
    return entry->action != ACTION_CAPTURED ||
           (history_succeed(catalog, entry->subject, entry, entry->time, error) &&
            (!entry->subject || entry->precedes ||
             take_observation(catalog, entry->subject, NULL, error)));
}

/* Leaves a document whose newest record is destroyed with the last one that is kept, if any. */
static bool fall_back(Catalog *catalog, size_t part, const Statement *row,
                      const NumberSet *destroyed, GError **error)
{
    uint64_t record = statement_count(row, 2);
    while (numberset_has(destroyed, record))
        if (!history_step(catalog, &record, false, error))
            return false;
    if (!record)
        return true;
    g_auto(Statement) update = catalog_select(
        catalog, part,
        "UPDATE documents SET record = ?, present = 0, modified = 0, mode = 0, owner = 0, "
        "owning_group = 0, access = 0 WHERE space = ? AND path = ?");
    statement_bind_count(&update, record);
    statement_bind_text(&update, statement_text(row, 0));
    statement_bind_text(&update, statement_text(row, 1));
    return statement_run(&update, error);
}

bool documents_forget(Catalog *catalog, size_t part, const Destroyed *destroyed, GError **error)
{
    g_auto(Statement) rows = catalog_select(
        catalog, part, "SELECT space, path, record FROM documents WHERE has(?, record)");
    statement_bind_set(&rows, destroyed->records);
    while (statement_step(&rows))
        if (!fall_back(catalog, part, &rows, destroyed->records, error))
            return false;
    return statement_finish(&rows, error);
}

bool catalog_omission(Catalog *catalog, Action action, const Omission *omission, uint64_t *entry,
                      GError **error)
{
    *entry = 0;
    for (size_t part = catalog_parts(catalog); part-- && !*entry;) {
        g_auto(Statement) row = catalog_select(catalog, part,
                                               "SELECT entry FROM omissions WHERE space = ? AND "
                                               "path = ? AND action = ? AND reason = ?");
        bind_omission(&row, action, omission);
        if (statement_step(&row))
            *entry = statement_count(&row, 0);
        if (!statement_finish(&row, error))
            return false;
    }
    return true;
}

bool catalog_omissions_at(Catalog *catalog, const char *path, NumberSet *entries, GError **error)
{
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows =
            catalog_select(catalog, part, "SELECT entry FROM omissions WHERE path = ?");
        statement_bind_text(&rows, path);
        while (statement_step(&rows))
            numberset_add(entries, statement_count(&rows, 0));
        if (!statement_finish(&rows, error))
            return false;
    }
    return true;
}

bool catalog_each_omission(Catalog *catalog, OmissionFunc *each, void *context, GError **error)
{
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows = catalog_select(
            catalog, part,
            "SELECT entry, action, space, path FROM omissions WHERE action > '' AND space > '' "
            "AND path > ''");
        while (statement_step(&rows))
            each(context, statement_count(&rows, 0), action_parse(statement_text(&rows, 1)),
                 &(Omission){.space = statement_text(&rows, 2), .path = statement_text(&rows, 3)});
        if (!statement_finish(&rows, error))
            return false;
    }
    return true;
}

/* The page holds every document from `first` to `last`, or with no `last` to the end. */
struct DocumentCursor {
    Catalog *catalog;
    char *space;
    GArray *page; /* of Document */
    GStringChunk *paths;
    const char *first, *last;
    unsigned at, size;
};

DocumentCursor *document_cursor_new(Catalog *catalog, const char *space)
{
    DocumentCursor *cursor = g_new(DocumentCursor, 1);
    *cursor = (DocumentCursor){.catalog = catalog,
                               .space = g_strdup(space),
                               .page = g_array_new(false, false, sizeof(Document)),
                               .paths = g_string_chunk_new(64 * 1024)};
    return cursor;
}

static const Document *page_at(const DocumentCursor *cursor, unsigned at)
{
    return at < cursor->page->len ? &g_array_index(cursor->page, Document, at) : NULL;
}

static bool load_part(DocumentCursor *cursor, size_t part, GError **error)
{
    g_auto(Statement) rows = catalog_select(
        cursor->catalog, part, SELECT_DOCUMENTS "WHERE space = ? AND path >= ? ORDER BY path");
    statement_bind_text(&rows, cursor->space);
    statement_bind_text(&rows, cursor->first);
    for (unsigned count = 1; statement_step(&rows) && statement_text(&rows, 0); count++) {
        if (cursor->last && strcmp(statement_text(&rows, 0), cursor->last) > 0)
            break;
        Document document =
            document_of(&rows, g_string_chunk_insert(cursor->paths, statement_text(&rows, 0)));
        g_array_append_val(cursor->page, document);
        if (count == cursor->size)
            cursor->last = document.path;
    }
    return statement_finish(&rows, error);
}

/* Of the rows for one path, the sort leaves the newest part's first. */
static void merge_parts(DocumentCursor *cursor)
{
    G_STATIC_ASSERT(offsetof(Document, path) == 0);
    g_array_sort(cursor->page, compare_strings);
    Document *rows = (Document *)cursor->page->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < cursor->page->len; i++) {
        if (cursor->last && strcmp(rows[i].path, cursor->last) > 0)
            break;
        if (kept == 0 || strcmp(rows[i].path, rows[kept - 1].path) != 0)
            rows[kept++] = rows[i];
    }
    g_array_set_size(cursor->page, kept);
}

static bool load_page(DocumentCursor *cursor, const char *from, GError **error)
{
    g_autofree char *first = g_strdup(from);
    g_array_set_size(cursor->page, 0);
    g_string_chunk_clear(cursor->paths);
    cursor->first = g_string_chunk_insert(cursor->paths, first);
    cursor->last = NULL;
    cursor->at = 0;
    cursor->size = CLAMP(cursor->size * 4, PAGE_FIRST, PAGE_MOST);
    for (size_t part = catalog_parts(cursor->catalog); part--;)
        if (!load_part(cursor, part, error))
            return false;
    if (catalog_parts(cursor->catalog) > 1)
        merge_parts(cursor);
    return true;
}

bool document_cursor_seek(DocumentCursor *cursor, const char *path, const Document **document,
                          GError **error)
{
    bool covered = cursor->first && strcmp(path, cursor->first) >= 0 &&
                   (!cursor->last || strcmp(path, cursor->last) <= 0);
    if (!covered && !load_page(cursor, path, error))
        return false;
    while (cursor->at && strcmp(page_at(cursor, cursor->at - 1)->path, path) >= 0)
        cursor->at--;
    while (page_at(cursor, cursor->at) && strcmp(page_at(cursor, cursor->at)->path, path) < 0)
        cursor->at++;
    *document = page_at(cursor, cursor->at);
    return true;
}

bool document_cursor_next(DocumentCursor *cursor, const Document **document, GError **error)
{
    *document = page_at(cursor, ++cursor->at);
    if (*document || !cursor->last)
        return true;
    g_autofree char *after = g_strconcat(cursor->last, "\x01", NULL);
    return document_cursor_seek(cursor, after, document, error);
}

void document_cursor_free(DocumentCursor *cursor)
{
    g_free(cursor->space);
    g_array_unref(cursor->page);
    g_string_chunk_free(cursor->paths);
    g_free(cursor);
}
