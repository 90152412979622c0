#include "app/daemon/agenda.h"

#include "archive/catalog/acts.h"
#include "archive/state_file.h"
#include "archive/whereabouts.h"
#include "base/name.h"
#include "base/path.h"
#include "base/timestamp.h"
#include "ingest/sources/registry.h"
#include "retention/holds/hold.h"

#define STATE_NAME "daemon"

/* After a failure: the first wait, which doubles; the longest; and that after a refused login. */
#define SETBACK_FIRST (5 * G_TIME_SPAN_SECOND)
#define SETBACK_MOST (15 * G_TIME_SPAN_MINUTE)
#define SETBACK_LOGIN G_TIME_SPAN_HOUR

const char *const CHORE_NAMES[CHORES] = {"text",  "ocr",     "retention", "replicate",
                                         "stamp", "witness", "verify",    "alerts"};

static void free_post(void *pointer)
{
    Post *post = pointer;
    if (!post)
        return;
    g_clear_pointer(&post->watcher, watcher_free);
    source_free(post->source);
    g_free(post->folder);
    diary_clear(&post->diary);
    g_free(post);
}

Post *agenda_post(const Agenda *agenda, uint64_t entry)
{
    for (unsigned i = 0; agenda->posts && i < agenda->posts->len; i++)
        if (agenda->posts->pdata[i] && ((Post *)agenda->posts->pdata[i])->source->entry == entry)
            return agenda->posts->pdata[i];
    return NULL;
}

/* Takes `source`. One that is as it was keeps its watcher. */
static Post *post_for(Agenda *agenda, Source *source)
{
    Post *old = agenda_post(agenda, source->entry);
    unsigned place = 0;
    if (old && g_str_equal(old->source->text, source->text) &&
        g_ptr_array_find(agenda->posts, old, &place)) {
        agenda->posts->pdata[place] = NULL;
        source_free(source);
        return old;
    }
    g_autofree char *own = path_resolve(agenda->archive->path);
    bool watched =
        source->kind == KIND_FILES && timetable_is_set(&source->continuous) && !agenda->once;

    /* A new watcher has heard nothing of what happened before. */
    Post post = {source, source_folder(agenda->archive, source),
                 .watcher = watched ? watcher_new(source, own) : NULL,
                 .walk_wanted = old || watched, .runs = old ? old->runs : (Runs){0}};
    return g_memdup2(&post, sizeof post);
}

static bool has_held_custodian(const Source *source, const GPtrArray *held)
{
    bool any = source->custodian && source_is_held(source, held, "");
    for (unsigned i = 0; i < source->custodians->len && !any; i++) {
        const char *name = g_array_index(source->custodians, Mapping, i).to;
        g_autofree char *folded = name_folded(name);
        any = strchr(name, '\\')
                  ? held->len > 0
                  : g_ptr_array_find_with_equal_func((GPtrArray *)held, folded, g_str_equal, NULL);
    }
    return any;
}

static bool bears_on_agenda(Catalog *catalog, uint64_t known, bool *bears, GError **error)
{
    static const Action actions[] = {
        ACTION_SOURCE_DEFINED,  ACTION_HOLD_PLACED,  ACTION_HOLD_RELEASED, ACTION_COPY_CHANGED,
        ACTION_WITNESS_CHANGED, ACTION_TIME_STAMPED, ACTION_ALERT_DEFINED};
    g_auto(Event) last = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(actions) && !*bears; i++) {
        if (!catalog_last_act(catalog, actions[i], ledger_size(catalog_archive(catalog)->ledger),
                              &last, error))
            return false;
        *bears = last.entry.number >= known;
    }
    return true;
}

static bool load_posts(Agenda *agenda, GError **error)
{
    Archive *archive = agenda->archive;
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    uint64_t size = ledger_size(archive->ledger);
    bool changed = !agenda->known;
    if (!catalog || !bears_on_agenda(catalog, agenda->known, &changed, error))
        return false;
    g_autoptr(GPtrArray) sources = changed ? sources_load(catalog, error) : NULL;
    g_autoptr(GPtrArray) held = sources ? holds_custodians(catalog, error) : NULL;
    g_autoptr(Whereabouts) all = held ? whereabouts_load(archive, true, error) : NULL;
    agenda->known = changed && !all ? agenda->known : size;
    if (!all)
        return !changed;
    GPtrArray *posts = g_ptr_array_new_with_free_func(free_post);
    while (sources->len) {
        Post *post = post_for(agenda, g_ptr_array_steal_index(sources, 0));
        post->held = has_held_custodian(post->source, held);
        g_ptr_array_add(posts, post);
    }
    g_ptr_array_unref(agenda->posts);
    agenda->posts = posts;
    agenda->chores[CHORE_REPLICATE].wanted = all->copies->len;
    agenda->chores[CHORE_WITNESS].wanted = all->witnesses->len;
    agenda->chores[CHORE_STAMP].wanted =
        ledger_head(archive->ledger)->actions.has[ACTION_TIME_STAMPED];
    agenda->chores[CHORE_ALERTS].wanted =
        ledger_head(archive->ledger)->actions.has[ACTION_ALERT_DEFINED];
    return true;
}

static void load_chores(Agenda *agenda)
{
    g_autoptr(Json) kept = state_file_load(agenda->archive->state, STATE_NAME);
    for (ChoreKind kind = 0; kind < CHORES; kind++) {
        const Json *own = json_object_get(kept, CHORE_NAMES[kind]);
        agenda->chores[kind].started = (int64_t)json_count_of(own, "started");
        agenda->chores[kind].succeeded = (int64_t)json_count_of(own, "succeeded");
        agenda->chores[kind].runs.unfinished = json_is_true(json_object_get(own, "unfinished"));
        agenda->chores[kind].wanted = true;
    }
    agenda->chores[CHORE_TEXT].runs.unfinished = true;
    agenda->posts = g_ptr_array_new();
}

void agenda_save(const Agenda *agenda)
{
    g_autoptr(Json) kept = json_object();
    for (ChoreKind kind = 0; kind < CHORES; kind++) {
        const Chore *chore = &agenda->chores[kind];
        json_put(kept, CHORE_NAMES[kind],
                 json_pack("{sI sI sb}", "started", (json_int_t)chore->started, "succeeded",
                           (json_int_t)chore->succeeded, "unfinished", chore->runs.unfinished));
    }
    state_file_save(agenda->archive->state, STATE_NAME, kept, NULL);
}

bool agenda_refresh(Agenda *agenda, GError **error)
{
    if (!agenda->posts)
        load_chores(agenda);
    bool read =
        ledger_refresh(agenda->archive->ledger, error) &&
        (ledger_size(agenda->archive->ledger) == agenda->known || load_posts(agenda, error));
    for (unsigned i = 0; i < agenda->posts->len; i++) {
        Post *post = agenda->posts->pdata[i];
        diary_clear(&post->diary);
        post->diary = diary_load(post->folder);
        post->paused = order_stands(post->folder, ORDER_PAUSE);
        post->stopped = order_stands(post->folder, ORDER_STOP);
    }
    return read;
}

/* A wrong password is not tried again soon, so that it does not lock the account. */
static bool is_resting(const Agenda *agenda, const Post *post)
{
    bool mended = post->diary.started > post->setback_at && !post->diary.trouble;
    if (!post->setbacks || mended)
        return false;
    bool refused = post->diary.trouble && strstr(post->diary.trouble, "login was refused");
    int64_t rest =
        refused ? SETBACK_LOGIN : MIN(SETBACK_FIRST << MIN(post->setbacks - 1, 10), SETBACK_MOST);
    int64_t rested = timestamp_now() - post->setback_at;
    return agenda->once || (rested >= 0 && rested < rest);
}

static Job job_of_post(const Agenda *agenda, Post *post, bool running)
{
    const Source *source = post->source;
    const Diary *diary = &post->diary;
    int64_t now = timestamp_now();
    Job job = {RANK_NONE, .post = post};
    if (post->paused || !hours_allow(&source->hours, now, source->zone))
        return job;
    if (post->watcher && watcher_is_ripe(post->watcher))
        return (Job){RANK_FRESH, post, .watched = true};

    /* A crawl looks out for changes itself, but not while it only reads what it has stored. */
    if (is_resting(agenda, post) ||
        (running && !post->walk_wanted && source_is_crawled(post->folder)))
        return job;
    int64_t look = source_next_look(source, diary), full = source_next_full(source, diary);
    bool first = !agenda->once || !(post->runs.runs || running),
         scheduled = MIN(look, full) != INT64_MAX;
    job.full = first && full <= now;
    if (first && diary->started && (look <= now || (post->walk_wanted && scheduled)))
        job.rank = RANK_FRESH;
    else if (!running && (job.full || (first && look <= now) ||
                          ((diary->waiting || diary->trouble) && !post->stopped && scheduled)))
        job.rank = post->held ? RANK_HELD : RANK_BACKLOG;
    return job;
}

static bool is_due(const Agenda *agenda, ChoreKind kind)
{
    const Chore *chore = &agenda->chores[kind];
    int64_t now = timestamp_now(),
            last = chore->started > now + G_TIME_SPAN_HOUR ? 0 : chore->started;
    if (chore->runs.unfinished && (kind == CHORE_TEXT || timetable_is_set(&chore->when)))
        return chore->wanted;
    return chore->wanted && (!agenda->once || !chore->runs.runs) &&
           timetable_next(&chore->when, last, agenda->zone) <= now;
}

/* The retention job cannot judge while text is unread. Of two with one rank, text comes first. */
static Job job_of_chore(const Agenda *agenda, ChoreKind kind)
{
    bool idle = kind == CHORE_OCR || (kind == CHORE_TEXT && !is_due(agenda, CHORE_RETENTION));
    return (Job){is_due(agenda, kind) ? (idle ? RANK_SCANS : RANK_CHORE) : RANK_NONE,
                 .chore = kind};
}

static bool comes_before(const Job *a, const Job *b)
{
    if (a->rank != b->rank || !a->post || !b->post)
        return a->rank < b->rank;
    const Post *left = a->post, *right = b->post;

    /* Among looks for changes, one that is always due must not keep out the others. */
    if (a->rank == RANK_FRESH && left->runs.served != right->runs.served)
        return left->runs.served < right->runs.served;
    if (left->held != right->held)
        return left->held;
    if (left->source->priority != right->source->priority)
        return left->source->priority < right->source->priority;
    return left->runs.served < right->runs.served;
}

/* Looks for changes go first, but for a turn of the rest after each slice of them. */
Job agenda_next(const Agenda *agenda, const Job *running)
{
    Job fresh = {.rank = RANK_NONE}, other = {.rank = RANK_NONE};
    for (unsigned i = 0; i < agenda->posts->len + CHORE_REPLICATE; i++) {
        Post *post = i < agenda->posts->len ? agenda->posts->pdata[i] : NULL;
        Job job = post ? job_of_post(agenda, post, running && running->post == post)
                       : job_of_chore(agenda, i - agenda->posts->len);
        Job *best = job.rank == RANK_FRESH ? &fresh : &other;
        if ((post || !running || running->post || running->chore != job.chore) &&
            comes_before(&job, best))
            *best = job;
    }
    bool starved = !running && other.rank != RANK_NONE &&
                   g_get_monotonic_time() - agenda->backlog_turn > agenda->slice;
    return fresh.rank == RANK_NONE || starved ? other : fresh;
}

Job agenda_next_aside(const Agenda *agenda)
{
    Job best = {.rank = RANK_NONE};
    for (ChoreKind kind = CHORE_REPLICATE; kind < CHORE_ALERTS; kind++) {
        Job job = job_of_chore(agenda, kind);
        if (job.rank != RANK_NONE &&
            (best.rank == RANK_NONE ||
             agenda->chores[kind].runs.served < agenda->chores[best.chore].runs.served))
            best = job;
    }
    return best;
}

Job agenda_next_alerts(const Agenda *agenda)
{
    return job_of_chore(agenda, CHORE_ALERTS);
}

bool agenda_has_fresh_change(const Agenda *agenda)
{
    for (unsigned i = 0; i < agenda->posts->len; i++) {
        Post *post = agenda->posts->pdata[i];
        if (post->watcher && watcher_is_ripe(post->watcher) &&
            job_of_post(agenda, post, true).watched)
            return true;
    }
    return false;
}

bool agenda_is_awaited(const Agenda *agenda)
{
    g_autofree char *lock = g_strdup_printf("%s/%s.lock", agenda->archive->state, LOCK_INGEST);
    return lock_is_wanted(lock);
}

void agenda_clear(Agenda *agenda)
{
    g_clear_pointer(&agenda->posts, g_ptr_array_unref);
    g_clear_pointer(&agenda->zone, g_time_zone_unref);
}
