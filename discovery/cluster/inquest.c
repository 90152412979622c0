#include "discovery/cluster/inquest.h"

#include "base/fault.h"
#include "base/size.h"
#include "discovery/cluster/answers.h"
#include "discovery/cluster/documents.h"
#include "discovery/cluster/frames.h"

enum {
    WINDOW = ROWS_A_BLOCK * 200 * 1000, /* rows to a search, which bounds its answer */
    SEARCHES_A_REQUEST = 6,
    CENSUS_SEARCHES = 2,
    ROUNDS = 4,
    FIRST_PAUSE_MS = 250,
};

static void clear_question(void *data)
{
    Question *question = data;
    json_decref(question->query);
    json_decref(question->branches);
}

GArray *questions_new(void)
{
    GArray *questions = g_array_new(false, false, sizeof(Question));
    g_array_set_clear_func(questions, clear_question);
    return questions;
}

void answer_add(void *found, G_GNUC_UNUSED size_t branch, uint32_t slot,
                G_GNUC_UNUSED uint32_t count)
{
    itemset_add(found, slot);
}

void questions_add_set(GArray *questions, Json *query, ItemSet *found)
{
    Question question = {query, .each = answer_add, .context = found};
    g_array_append_val(questions, question);
}

typedef struct {
    uint32_t first, end;
} Window;

typedef struct {
    Annex *annex;
    const GArray *questions;
    const ItemSet *among;
    GArray *windows; /* each question is asked in each */
    bool trusting;   /* of any number of items */
    uint64_t items;  /* by the last census */
    bool miscounted; /* a census differed from what was expected */
    GError *trouble; /* why a request must be made again */
    char header[100];
} Inquest;

/* Leaves out the long runs of rows in which nothing is sought. */
static GArray *windows_of(const Annex *annex, const ItemSet *among)
{
    GArray *windows = g_array_new(false, false, sizeof(Window));
    for (unsigned i = 0; among && i < annex->stretches->len; i++) {
        const RowSpan *stretch = &g_array_index(annex->stretches, RowSpan, i);
        uint32_t slot = itemset_next(among, stretch->first_slot);
        if (slot >= stretch->first_slot + stretch->count)
            continue;
        uint32_t end = stretch->first_row + stretch->count;
        Window *last = windows->len ? &g_array_index(windows, Window, windows->len - 1) : NULL;
        Window own = {stretch->first_row + slot - stretch->first_slot, end};
        if (last && end - last->first <= WINDOW)
            last->end = end;
        else
            g_array_append_val(windows, own);
    }
    return windows;
}

static size_t search_count(const Inquest *inquest)
{
    return (size_t)inquest->questions->len * inquest->windows->len;
}

static const Question *question_of(const Inquest *inquest, size_t search)
{
    return &g_array_index(inquest->questions, Question, search / inquest->windows->len);
}

/* Takes `search`. */
static void add_search(const Inquest *inquest, GString *body, Json *search)
{
    g_autoptr(Json) taken = search;
    g_autofree char *text = json_text(taken, false);
    g_string_append(g_string_append(g_string_append(body, inquest->header), text), "\n");
}

/*
 * Neither search passes over the documents of ordinary items. An older state of the index may have
 * the right count, if it has as many destroyed items as it lacks new ones; but it lacks the last.
 */
static void add_census(const Inquest *inquest, GString *body)
{
    const Annex *annex = inquest->annex;
    add_search(inquest, body,
               json_pack("{si sb so}", "size", 0, "track_total_hits", true, "query",
                         rows_between(0, annex->rows)));
    g_autoptr(Json) strangers = footprint_strangers(annex->note);
    g_autoptr(Json) last = rows_between(annex->last_row, annex->last_row + 1);
    Json *unusual =
        json_pack("{s{s[oOO]}}", "bool", "should", documents_of_large_items(), strangers, last);
    add_search(inquest, body,
               json_pack("{si so s{s{s{ss}} s{s{s{si}}} s{sO} s{sO}}}", "size", 0, "query",
                         documents_in_both(rows_between(0, annex->rows), unusual), "aggs",
                         "balance", "sum", "field", "parts", "early", "filter", "term", "parts", -1,
                         "strangers", "filter", strangers, "last", "filter", last));
}

static bool send_request(Inquest *inquest, size_t request, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    add_census(inquest, body);
    size_t first = request * SEARCHES_A_REQUEST;
    for (size_t i = first; i < MIN(first + SEARCHES_A_REQUEST, search_count(inquest)); i++) {
        const Question *question = question_of(inquest, i);
        Window window = g_array_index(inquest->windows, Window, i % inquest->windows->len);
        add_search(inquest, body, answers_search(question, rows_between(window.first, window.end)));
    }
    g_autofree char *path = g_strdup_printf("/%s/_msearch", inquest->annex->name);
    return line_send(inquest->annex->line,
                     &(LineRequest){"POST", path, slice_of_buffer(body), .tag = request}, error);
}

static bool fail_misfit(GError **error, const char *fault)
{
    return fail(error, FAULT_DAMAGED,
                "the index in the cluster %s, so no search can be complete; run 'muniment rebuild'",
                fault);
}

static bool check_census(Inquest *inquest, const Json *answers, GError **error)
{
    const Json *total = json_at(json_array_get(answers, 0), "hits.total.value");
    const Json *unusual = json_object_get(json_array_get(answers, 1), "aggregations");
    if (!total || !unusual)
        return line_fail_with(200, NULL, error);
    if (json_integer_value(json_at(unusual, "strangers.doc_count")))
        return annex_fail_shared(error);
    if ((int64_t)json_number_value(json_at(unusual, "balance.value")))
        return fail_misfit(error, "lacks a part of a large item");
    inquest->items = (uint64_t)(json_integer_value(total) -
                                json_integer_value(json_at(unusual, "early.doc_count")));
    bool recent = !inquest->items || json_integer_value(json_at(unusual, "last.doc_count"));
    if (inquest->trusting || (recent && inquest->items == inquest->annex->expected))
        return true;
    inquest->miscounted = true;
    return cluster_fail(error, "the index in the cluster changed while this ran; run it again");
}

/* `*passing` says whether the fault may be gone in a moment. */
static bool check_reply(Inquest *inquest, const LineReply *reply, size_t searches, bool *passing,
                        GError **error)
{
    const Json *answers = json_object_get(reply->body, "responses");
    *passing = false;
    if (reply->status != 200 || json_array_size(answers) != CENSUS_SEARCHES + searches)
        return line_fail_with(reply->status, reply->body, error);
    for (size_t i = 0; i < json_array_size(answers); i++) {
        const Json *answer = json_array_get(answers, i);
        unsigned status = (unsigned)json_count_of(answer, "status");
        *passing = status == 200 || status == 429 || status >= 500;
        if (status == 200 ? !line_check_shards(answer, error)
                          : !line_fail_with(status, answer, error))
            return false;
    }
    return check_census(inquest, answers, error);
}

/* Adds the request to `again` if it must be made once more. */
static bool take_reply(Inquest *inquest, GArray *again, GError **error)
{
    g_auto(LineReply) reply = {0};
    if (!line_receive(inquest->annex->line, &reply, error))
        return false;
    size_t request = reply.tag, first = request * SEARCHES_A_REQUEST;
    size_t searches = MIN(SEARCHES_A_REQUEST, search_count(inquest) - first);
    g_autoptr(GError) cause = NULL;
    bool passing = false;
    if (!check_reply(inquest, &reply, searches, &passing, &cause)) {
        if (!passing)
            return fail_with(error, &cause);
        g_clear_error(&inquest->trouble);
        inquest->trouble = g_steal_pointer(&cause);
        g_array_append_val(again, request);
        return true;
    }
    const Json *answers = json_object_get(reply.body, "responses");
    for (size_t i = 0; i < searches; i++)
        if (!answers_give(inquest->annex, question_of(inquest, first + i),
                          json_array_get(answers, CENSUS_SEARCHES + i), inquest->among, error))
            return false;
    return true;
}

static bool run_round(Inquest *inquest, const GArray *requests, GArray *again, GError **error)
{
    line_reset(inquest->annex->line);
    for (unsigned sent = 0, taken = 0; taken < requests->len; taken++) {
        for (; sent < requests->len && sent - taken < RELAY_THREADS; sent++)
            if (!send_request(inquest, g_array_index(requests, size_t, sent), error))
                return false;
        if (!take_reply(inquest, again, error))
            return false;
    }
    return true;
}

static bool reconcile(Annex *annex, GError **error);

static bool run_rounds(Inquest *inquest, GError **error)
{
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i == 0 || i * SEARCHES_A_REQUEST < search_count(inquest); i++)
        g_array_append_val(requests, i);
    for (unsigned round = 1;; round++) {
        g_autoptr(GArray) now = g_steal_pointer(&requests);
        requests = g_array_new(false, false, sizeof(size_t));
        inquest->miscounted = false;
        if (!run_round(inquest, now, requests, error))
            return false;
        if (requests->len == 0 || round == ROUNDS)
            return requests->len == 0 || fail_with(error, &inquest->trouble);
        if (!(inquest->miscounted ? reconcile(inquest->annex, error)
                                  : line_pause(FIRST_PAUSE_MS * round, error)))
            return false;
    }
}

/* One preference sends all of a request's searches to the same mirror of each partition. */
static bool carry_out(Inquest *inquest, GError **error)
{
    g_snprintf(inquest->header, sizeof inquest->header,
               "{\"allow_partial_search_results\":false,\"preference\":\"m%x\"}\n", g_random_int());
    g_autoptr(GArray) windows = windows_of(inquest->annex, inquest->among);
    inquest->windows = windows;
    bool done = run_rounds(inquest, error);
    g_clear_error(&inquest->trouble);
    return done;
}

/*
 * The count is off while a disposal runs, which is no fault. So this compares row by row, with the
 * rows as they are afterwards: a disposal voids a row before it deletes its document.
 */
static bool reconcile(Annex *annex, GError **error)
{
    g_autoptr(ItemSet) all = itemset_new_full(annex->slots);
    g_autoptr(ItemSet) present = itemset_new(annex->slots);
    g_autoptr(GArray) questions = questions_new();
    questions_add_set(
        questions,
        documents_but_not(rows_between(0, annex->rows), json_pack("{s{si}}", "term", "parts", -1)),
        present);
    Inquest roll = {annex, questions, all, .trusting = true};
    g_autoptr(Index) now =
        carry_out(&roll, error) ? index_open(annex->premises->index, error) : NULL;
    g_autoptr(ItemSet) missing = now ? annex_kept(annex, now, error) : NULL;
    if (!missing)
        return false;
    itemset_subtract(missing, present);
    if (itemset_is_empty(missing)) {
        annex_expect(annex, present);
        return roll.items <= annex->expected || fail_misfit(error, "has some items twice");
    }
    g_autofree char *fault =
        g_strdup_printf("lacks %s of the %s items", count_text(itemset_count(missing)).text,
                        count_text(annex->kept).text);
    return fail_misfit(error, fault);
}

bool inquest_run(Annex *annex, const GArray *questions, const ItemSet *among, GError **error)
{
    return carry_out(&(Inquest){annex, questions, .among = among}, error);
}

bool inquest_check(Annex *annex, GError **error)
{
    g_autoptr(GArray) none = questions_new();
    return inquest_run(annex, none, NULL, error);
}
