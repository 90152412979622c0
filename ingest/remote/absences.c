#include "ingest/remote/absences.h"

#include "archive/catalog/documents.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "base/url.h"
#include "ingest/sources/rules.h"

enum { PATHS_AT_ONCE = 1000 };

bool present_paths(Accounts *accounts, const char *prefix, const char *after, unsigned most,
                   GPtrArray *paths, GError **error)
{
    g_autoptr(DocumentCursor) cursor = document_cursor_new(accounts->catalog, accounts->space);
    const Document *document = NULL;
    if (!document_cursor_seek(cursor, after ? after : prefix, &document, error))
        return false;
    while (document && paths->len < most && g_str_has_prefix(document->path, prefix)) {
        if (document->present && g_strcmp0(document->path, after) != 0)
            g_ptr_array_add(paths, g_strdup(document->path));
        if (!document_cursor_next(cursor, &document, error))
            return false;
    }
    return true;
}

/* It has a place of its own, since a start address may also be a document that was met. */
static char *failure_of(const char *start)
{
    return g_strconcat("failed\n", start, NULL);
}

bool absences_excuse(Queue *queue, uint64_t round, const char *start, GError **error)
{
    g_autofree char *place = failure_of(start);
    return queue_set_presence(queue, place, (Attendance){round, 0}, error);
}

typedef struct {
    Shelving *shelving;
    Queue *queue;
    uint64_t round;
    NumberSet *met, *lacking; /* start addresses: with a document that was met, and that was not */
    bool counting;            /* in the second pass */
} Roll;

/* Whether the round met it, or could not or would not look at something that holds it. */
static bool is_accounted_for(const Roll *roll, const char *path, bool *is, GError **error)
{
    g_autofree char *part = g_strdup(path);
    const char *top = url_path(part);
    *is = false;
    for (char *end = strchr(part, '\0'); end >= top && !*is; end--) {
        if (*end && *end != '/' && *end != '?')
            continue;
        *end = '\0';
        Attendance presence;
        if (!queue_presence(roll->queue, part, &presence, error))
            return false;
        *is = presence.round == roll->round && presence.misses == 0;
    }
    return true;
}

/* It need not be a part of the path, as a mail domain's is none of its mailboxes'. */
static bool start_has_failed(const Roll *roll, const char *start, bool *has, GError **error)
{
    g_autofree char *place = failure_of(start);
    Attendance presence = {0};
    bool known = queue_presence(roll->queue, place, &presence, error);
    *has = presence.round == roll->round;
    return known;
}

static bool count_miss(Roll *roll, const char *path, GError **error)
{
    Attendance presence;
    if (!queue_presence(roll->queue, path, &presence, error))
        return false;
    presence = (Attendance){roll->round, presence.misses + (presence.round != roll->round)};
    return queue_set_presence(roll->queue, path, presence, error) &&
           (presence.misses < MISSES_FOR_GONE ||
            (shelving_remove(roll->shelving, path, TIMESTAMP_UNKNOWN, error) &&
             accounts_commit_if_due(shelving_accounts(roll->shelving), error)));
}

static bool call_name(Roll *roll, const char *path, GError **error)
{
    const CrawlRequest *request = shelving_accounts(roll->shelving)->request;
    int start = source_start_of(request->source.terms, path);
    bool accounted = true;
    if ((start >= 0 && !is_accounted_for(roll, path, &accounted, error)) ||
        (!accounted &&
         !start_has_failed(roll, request->source.terms->starts->pdata[start], &accounted, error)))
        return false;
    g_auto(Ruling) ruling =
        accounted ? (Ruling){0} : rules_judge(request->source.terms, path, false);
    if (start >= 0 && ruling.take == TAKE_IT)
        numberset_add(accounted ? roll->met : roll->lacking, (uint64_t)start);
    return !roll->counting || accounted || ruling.take != TAKE_IT ||
           !(request->allow_empty || numberset_has(roll->met, (uint64_t)start)) ||
           count_miss(roll, path, error);
}

static bool call_roll(Roll *roll, GError **error)
{
    g_autofree char *after = NULL;
    for (;;) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
        if (!interrupt_check(error) || !present_paths(shelving_accounts(roll->shelving), "", after,
                                                      PATHS_AT_ONCE, paths, error))
            return false;
        for (unsigned i = 0; i < paths->len; i++)
            if (!call_name(roll, paths->pdata[i], error))
                return false;
        if (paths->len < PATHS_AT_ONCE)
            return true;
        g_free(after);
        after = g_strdup(paths->pdata[paths->len - 1]);
    }
}

bool absences_record(Shelving *shelving, Queue *queue, uint64_t round, GError **error)
{
    g_autoptr(NumberSet) met = numberset_new(), lacking = numberset_new();
    Roll roll = {shelving, queue, round, met, lacking, false};
    Accounts *accounts = shelving_accounts(shelving);
    if (!shelving_begin(shelving, error) || !call_roll(&roll, error))
        return false;

    /* An account that has lost its rights sees just what it would see if all were deleted. */
    for (uint64_t start = 0; !accounts->request->allow_empty && numberset_next(lacking, &start);
         start++)
        if (!numberset_has(met, start) &&
            !accounts_omitted(
                accounts, true, accounts->request->source.terms->starts->pdata[start],
                "it shows no documents, so none was taken for gone; check the account's "
                "rights, or give --allow-empty if it really is empty",
                error))
            return false;
    roll.counting = true;
    return numberset_count(lacking) == 0 || call_roll(&roll, error);
}
