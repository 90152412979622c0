#include "ingest/remote/expedition.h"

#include "base/text_tree.h"
#include "base/url.h"
#include "ingest/connectors/remote.h"
#include "ingest/remote/absences.h"

enum {
    THREADS_MOST = 128,
    SPARE_THREADS = 4, /* for each host: they store while others wait for it */
    LOOKS_MOST = 4,    /* at a document that keeps changing */
    TICK = G_USEC_PER_SEC,
};

/* The start addresses of one host share its allowance, so that a slow host holds up no other. */
typedef struct {
    NumberSet *lanes;
    uint64_t running, most;
} Group;

typedef struct {
    Expedition *expedition;
    void *connection;
    GTree *groups;      /* by host */
    GPtrArray *by_lane; /* of Group */
    NumberSet *closed;  /* lanes whose server is down, or refuses the login */
    NumberSet *failed;  /* lanes whose start has failed */
    unsigned running;
    unsigned plodding; /* of those, the ones that are not fresh */
    int64_t asked;     /* when fresh work was last begun */
    bool ended;
    GError *cause;
} Crew;

const RemoteConnector *remote_connector(SourceKind kind)
{
    static const RemoteConnector *const connectors[KINDS] = {
        [KIND_NOTES] = &connector_notes,       [KIND_SLACK] = &connector_slack,
        [KIND_TEAMS] = &connector_teams,       [KIND_GIT] = &connector_git,
        [KIND_WEB] = &connector_web,           [KIND_SHAREPOINT] = &connector_sharepoint,
        [KIND_GRAPH] = &connector_graph,       [KIND_EXCHANGE] = &connector_exchange,
        [KIND_EWS] = &connector_ews,           [KIND_IMAP] = &connector_imap,
        [KIND_DATABASE] = &connector_database, [KIND_PROGRAM] = &connector_program,
        [KIND_FTP] = &connector_ftp,           [KIND_LDAP] = &connector_ldap,
        [KIND_SMB] = &connector_smb,
    };
    return connectors[kind];
}

bool expedition_seed(Expedition *expedition, const char *job, GError **error)
{
    const GPtrArray *starts = expedition->setting.source->starts;
    for (unsigned lane = 0; lane < starts->len; lane++)
        if (!queue_add(expedition->queue,
                       &(Errand){job, starts->pdata[lane], .again = true, .lane = lane}, NULL,
                       error))
            return false;
    return true;
}

bool expedition_omit(Expedition *expedition, bool failed, const char *path, const char *reason,
                     GError **error)
{
    const Onlooker *onlooker = expedition->onlooker;
    if (onlooker)
        onlooker->omit(onlooker->context, failed, path, reason);
    bool whole = failed && g_ptr_array_find_with_equal_func(expedition->setting.source->starts,
                                                            path, g_str_equal, NULL);
    return onlooker ||
           ((!whole || absences_excuse(expedition->queue, expedition->round, path, error)) &&
            queue_set_presence(expedition->queue, path, (Attendance){expedition->round, 0},
                               error) &&
            shelving_begin(expedition->shelving, error) &&
            accounts_omitted(shelving_accounts(expedition->shelving), failed, path, reason, error));
}

static const char *server_of(const Source *source, unsigned lane)
{
    return source_server(source, source->starts->pdata[lane]);
}

static void free_group(void *group)
{
    numberset_free(((Group *)group)->lanes);
    g_free(group);
}

/* Gives how many threads they can keep busy. */
static unsigned form_groups(Crew *crew)
{
    const Source *source = crew->expedition->setting.source;
    uint64_t threads = 0;
    for (unsigned lane = 0; lane < source->starts->len; lane++) {
        g_autofree char *host = url_host(server_of(source, lane));
        Group *group = g_tree_lookup(crew->groups, host);
        if (!group) {
            const Impact *impact = source_impact(source, host);
            unsigned own = kind_of(source->kind)->errands;
            uint64_t most = impact->pause ? 2 : impact->requests + SPARE_THREADS;
            group = g_memdup2(&(Group){numberset_new(), 0, own ? own : most}, sizeof *group);
            g_tree_insert(crew->groups, g_steal_pointer(&host), group);
            threads += group->most;
        }
        numberset_add(group->lanes, lane);
        g_ptr_array_add(crew->by_lane, group);
    }
    return (unsigned)MIN(threads, THREADS_MOST);
}

/* Keeps the first cause, unless that was only the stop that a real failure has brought about. */
static void end_with(Crew *crew, GError **cause)
{
    if (*cause && (!crew->cause || fault_is(crew->cause, FAULT_INTERRUPTED))) {
        g_clear_error(&crew->cause);
        crew->cause = g_steal_pointer(cause);
    }
    if (crew->cause && !fault_is(crew->cause, FAULT_INTERRUPTED))
        pace_halt(crew->expedition->setting.pace);
    crew->ended = true;
    g_cond_broadcast(&crew->expedition->changed);
}

static bool take(Crew *crew, Taken *taken, GError **error)
{
    g_autoptr(NumberSet) shut = numberset_copy(crew->closed);
    for (GTreeNode *node = g_tree_node_first(crew->groups); node; node = g_tree_node_next(node)) {
        const Group *group = g_tree_node_value(node);
        if (group->running >= group->most)
            numberset_unite(shut, group->lanes);
    }
    return pace_check_between(crew->expedition->setting.pace, error) &&
           queue_take(crew->expedition->queue, shut, crew->running == 0, taken, error);
}

/* With its server down, the rest of a lane would only fail one by one. It waits instead. */
static bool count_failure(Crew *crew, const Errand *errand, const GError *cause, GError **error)
{
    Expedition *expedition = crew->expedition;
    const Setting *setting = &expedition->setting;
    bool down = fault_is(cause, FAULT_OFFLINE) &&
                agent_is_down(setting->agent, server_of(setting->source, errand->lane));
    bool whole =
        down || g_str_equal(errand->job, JOB_FULL) || g_str_equal(errand->job, JOB_CHANGES);
    const char *start = setting->source->starts->pdata[errand->lane];
    if (whole && numberset_has(crew->failed, errand->lane))
        return true;
    if (down)
        numberset_add(crew->closed, errand->lane);
    if (whole) {
        numberset_add(crew->failed, errand->lane);
        expedition->unstarted++;
        if (!expedition->trouble)
            fault_set(&expedition->trouble, FAULT_FAILED, "%s: %s", start, cause->message);
    }
    return expedition_omit(expedition, true, whole ? start : errand->address, cause->message,
                           error);
}

static bool run_errand(Crew *crew, const Taken *taken, GError **error)
{
    Expedition *expedition = crew->expedition;
    Group *group = crew->by_lane->pdata[taken->is.lane];
    Visit visit = {expedition, &taken->is, false, false};
    g_autoptr(GError) cause = NULL;

    /* It may go over the same ground, and only what is committed is known to have been counted. */
    if (taken->is.urgency == URGENCY_LAST && expedition->shelving &&
        !accounts_commit(shelving_accounts(expedition->shelving), NULL, error))
        return false;
    group->running++;
    crew->running++;
    bool fresh = taken->is.urgency == URGENCY_FRESH;
    crew->plodding += !fresh;
    crew->asked = fresh ? g_get_monotonic_time() : crew->asked;
    g_mutex_unlock(&expedition->guard);
    for (int looks = 0; looks < LOOKS_MOST && (!looks || fault_is(cause, FAULT_CHANGED)); looks++) {
        g_clear_error(&cause);
        expedition->connector->run(crew->connection, &visit, &taken->is, &cause);
    }
    g_mutex_lock(&expedition->guard);
    group->running--;
    crew->running--;
    crew->plodding -= !fresh;
    g_cond_broadcast(&expedition->changed);
    Accounts *accounts = expedition->shelving ? shelving_accounts(expedition->shelving) : NULL;
    if (cause && (visit.fatal || fault_is(cause, FAULT_INTERRUPTED)))
        return queue_end(expedition->queue, taken, ERRAND_PUT_BACK, NULL) &&
               fail_with(error, &cause);
    if (accounts && accounts->broken)
        return fail(error, FAULT_INTERRUPTED, "the archive cannot be written to");
    if (!fresh)
        pace_note_headway(expedition->setting.pace);
    bool postponed = cause && fault_is(cause, FAULT_OFFLINE);
    if (cause && !count_failure(crew, &taken->is, cause, error))
        return false;
    postponed &= numberset_has(crew->closed, taken->is.lane) && !fresh;
    return queue_end(expedition->queue, taken,
                     postponed ? ERRAND_PUT_BACK
                               : (cause || visit.flawed ? ERRAND_FAILED : ERRAND_DONE),
                     error) &&
           (!accounts || !accounts->writer || accounts_commit_if_due(accounts, error));
}

static void *work(void *context)
{
    Crew *crew = context;
    Expedition *expedition = crew->expedition;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&expedition->guard);
    while (!crew->ended) {
        g_auto(Taken) taken = {0};
        g_autoptr(GError) cause = NULL;
        if (!take(crew, &taken, &cause) ||
            (taken.id ? !run_errand(crew, &taken, &cause) : !crew->running))
            end_with(crew, &cause);
        else if (!taken.id)
            g_cond_wait(&expedition->changed, &expedition->guard);
    }
    return NULL;
}

/*
 * Commits what has gathered, and during a long round asks again for what has changed. The interval
 * runs from the last fresh errand, or a look that takes longer than it would leave time for no
 * other.
 */
static bool tick(Crew *crew, GError **error)
{
    Expedition *expedition = crew->expedition;
    const Source *source = expedition->setting.source;
    if (!expedition->shelving)
        return true;
    int64_t every = source->continuous.every ? source->continuous.every : source->incremental.every;
    if (source->entry && every && crew->plodding && g_get_monotonic_time() - crew->asked >= every) {
        crew->asked = g_get_monotonic_time();
        if (!expedition_seed(expedition, JOB_CHANGES, error))
            return false;
        g_cond_broadcast(&expedition->changed);
    }
    Accounts *accounts = shelving_accounts(expedition->shelving);
    return accounts->broken || accounts_commit(accounts, NULL, error);
}

bool expedition_run(Expedition *expedition, GError **error)
{
    g_autoptr(GTree) groups = text_tree_new(free_group), busy = text_tree_new(NULL);
    g_autoptr(GPtrArray) by_lane = g_ptr_array_new(), threads = g_ptr_array_new();
    g_autoptr(NumberSet) closed = numberset_new(), failed = numberset_new();
    uint64_t waiting = 0;
    if (!queue_count(expedition->queue, &waiting, &expedition->errands, error))
        return false;
    expedition->setting.resumed = expedition->errands > waiting;
    Crew crew = {expedition, expedition->connector->open(&expedition->setting),
                 groups,     by_lane,
                 closed,     .failed = failed};
    expedition->busy = busy;
    g_mutex_lock(&expedition->guard);
    for (unsigned count = form_groups(&crew); count--;)
        g_ptr_array_add(threads, g_thread_new("errands", work, &crew));
    crew.asked = g_get_monotonic_time();
    for (int64_t due = crew.asked + TICK; !crew.ended;) {
        g_autoptr(GError) cause = NULL;
        g_cond_wait_until(&expedition->changed, &expedition->guard, due);
        if (crew.ended || g_get_monotonic_time() < due)
            continue;
        if (!tick(&crew, &cause))
            end_with(&crew, &cause);
        due = g_get_monotonic_time() + TICK;
    }
    g_mutex_unlock(&expedition->guard);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    expedition->connector->close(crew.connection);
    g_mutex_clear(&expedition->guard);
    g_cond_clear(&expedition->changed);
    return !crew.cause || fail_with(error, &crew.cause);
}
