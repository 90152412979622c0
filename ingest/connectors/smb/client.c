#include "ingest/connectors/smb/client.h"

#include "base/file.h"
#include "base/helper.h"
#include "base/text_tree.h"
#include "base/url.h"
#include "ingest/connectors/smb/process.h"
#include "ingest/net/form_login.h"

#define PIPES "IPC$"
#define IDLE_MOST G_TIME_SPAN_MINUTE /* after which a server may have hung up */

enum {
    USUAL_PORT = 445,
    PASSWORD_MOST = 127, /* as in Windows' own dialogs; rpcclient reads no more */
    PRINTED_MOST = 16 * 1000 * 1000,
};

/* One server. */
typedef struct {
    GMutex entry; /* over the rest; one at a time logs in, so that a refusal stops the others */
    bool proven;  /* it has taken the login */
    char *mute;   /* why rpcclient gets nowhere */
} Host;

typedef struct {
    Child *process;
    char *share; /* the address of the one that it is logged in to, or NULL */
    int64_t used;
} Helper;

struct SmbClient {
    const Setting *setting;
    GMutex mutex; /* over the rest */
    char *home;
    GPtrArray *idle; /* of Helper */
    GTree *hosts;    /* by origin */
};

/* One try. */
typedef struct {
    SmbClient *client;
    const char *share; /* its address */
    Server *server;
    Host *host;
    Helper *helper;
    uint64_t bytes;
    bool lost, spoilt; /* the helper is of no more use; as with SMB_SPOILT */
    bool ended;        /* and has gone without a word */
    GError *setback;   /* what has gone wrong after the login was taken */
} Turn;

static void free_helper(void *pointer)
{
    Helper *helper = pointer;
    child_free(helper->process);
    g_free(helper->share);
    g_free(helper);
}

static void free_host(void *pointer)
{
    Host *host = pointer;
    g_mutex_clear(&host->entry);
    g_free(host->mute);
    g_free(host);
}

SmbClient *smb_client_new(const Setting *setting)
{
    SmbClient client = {setting, .idle = g_ptr_array_new_with_free_func(free_helper),
                        text_tree_new(free_host)};
    return g_memdup2(&client, sizeof client);
}

size_t smb_share_length(const char *address)
{
    const char *path = url_path(address);
    return (size_t)(path - address) + (*path ? 1 + strcspn(path + 1, "/") : 0);
}

static char *port_of(const char *address)
{
    g_autofree char *origin = url_origin(address);
    int port = -1;
    g_uri_split_network(origin, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, &port, NULL);
    return g_strdup_printf("%d", port > 0 ? port : USUAL_PORT);
}

static Turn turn_at(SmbClient *client, const char *share)
{
    Server *server = servers_find(agent_servers(client->setting->agent), share);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    Host *host = g_tree_lookup(client->hosts, server_origin(server));
    if (!host)
        g_tree_insert(client->hosts, g_strdup(server_origin(server)), host = g_new0(Host, 1));
    return (Turn){client, share, server, .host = host};
}

/* One that is at that share if there is one, and a new one only if all others are at work. */
static Helper *take_helper(SmbClient *client, const char *share, GError **error)
{
    const Setting *setting = client->setting;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    unsigned at = client->idle->len;
    while (at > 1 && g_strcmp0(((Helper *)client->idle->pdata[at - 1])->share, share) != 0)
        at--;
    if (at)
        return g_ptr_array_steal_index(client->idle, at - 1);
    if (!client->home && !(client->home = smb_home_make(setting->source, setting->scratch, error)))
        return NULL;
    g_clear_pointer(&locker, g_mutex_locker_free);
    g_autofree char *program = helper_path("muniment-smb", error);
    Child *process =
        program ? smb_process_start((const char *[]){program, NULL}, client->home, false, error)
                : NULL;
    return process ? g_memdup2(&(Helper){.process = process}, sizeof(Helper)) : NULL;
}

static void release_helper(Turn *turn)
{
    if (turn->lost)
        g_clear_pointer(&turn->helper, free_helper);
    if (!turn->helper)
        return;
    turn->helper->used = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn->client->mutex);
    g_ptr_array_add(turn->client->idle, g_steal_pointer(&turn->helper));
}

static bool receive(Turn *turn, size_t size, Sink sink, GError **error)
{
    for (Slice bytes; size; size -= bytes.size) {
        if (!child_hear(turn->helper->process, size, turn->client->setting->pace, 0, &bytes, error))
            return false;
        turn->ended = turn->spoilt = !bytes.size;
        if (turn->ended)
            return fail(error, FAULT_FAILED, "muniment-smb has ended unexpectedly");
        if (!sink_write(sink, bytes, error))
            return false;
    }
    return true;
}

/* Sends an order with its words, and what comes back to `sink`. */
static bool converse(Turn *turn, SmbAsk *ask, const char *const *words, Sink sink, GError **error)
{
    SmbFrame frame = {ask->order, .file.size = ask->size};
    for (const char *const *word = words; *word; word++)
        frame.length += (uint32_t)strlen(*word) + 1;
    g_autoptr(GString) text = g_string_sized_new(sizeof frame + frame.length + 1);
    buffer_append(text, slice_of(&frame, sizeof frame));
    for (const char *const *word = words; *word; word++)
        buffer_append(text, slice_of(*word, strlen(*word) + 1));
    child_tell(turn->helper->process, slice_of_buffer(text));
    explicit_bzero(text->str, text->len);
    turn->lost = true;
    do {
        if (!receive(turn, sizeof frame, buffer_sink(g_string_truncate(text, 0)), error))
            return false;
        memcpy(&frame, text->str, sizeof frame);
        turn->bytes += frame.length;
        if (!receive(turn, frame.length,
                     frame.type == SMB_MORE ? sink : buffer_sink(g_string_truncate(text, 0)),
                     error) ||
            !pace_spend(turn->client->setting->pace, frame.length, error))
            return false;
    } while (frame.type == SMB_MORE);
    turn->lost = frame.type >= SMB_LOST;
    turn->spoilt = frame.type == SMB_SPOILT;
    ask->file = frame.file;
    Fault code = frame.type == SMB_MISSING
                     ? FAULT_MISSING
                     : (frame.type == SMB_DENIED ? FAULT_DENIED : FAULT_FAILED);
    return frame.type == SMB_DONE || fail(error, code, "%s", text->str);
}

static bool order(Turn *turn, SmbOrder what, const char *const *words, GError **error)
{
    int64_t seconds = turn->client->setting->source->timeout / G_USEC_PER_SEC;
    g_auto(SmbAsk) ask = {what, .size = (uint64_t)CLAMP(seconds, 1, G_MAXINT / 1000),
                          .answer = g_string_new(NULL)};
    return converse(turn, &ask, words, buffer_sink(ask.answer), error);
}

static bool dial(Turn *turn, GError **error)
{
    g_autofree char *host = url_host(turn->share), *port = port_of(turn->share);
    g_clear_pointer(&turn->helper->share, g_free);
    return order(turn, SMB_DIAL, (const char *[]){host, port, NULL}, error);
}

/* With a ticket any name will do, but none would make the login anonymous. */
static const char *user_of(const Proof *proof)
{
    return !proof->login ? "" : (proof->login->user ? proof->login->user : "ticket");
}

static bool log_in(Turn *turn, const Proof *proof, const char *share, GError **error)
{
    const char *words[] = {share, user_of(proof), proof->secret ? proof->secret : "",
                           proof->method == METHOD_KERBEROS ? "kerberos" : "ntlm", NULL};
    return order(turn, SMB_LOG_IN, words, error);
}

static const char *refusal_words(const Proof *proof)
{
    if (proof->method == METHOD_KERBEROS)
        return "the login was refused; is there a Kerberos ticket or the right password, and is "
               "the address the server's own name?";
    return proof->login ? PASSWORD_REFUSED : "the server wants a login; give 'user' and 'password'";
}

/* A share that is refused looks like a wrong password. IPC$ is open to all, and tells them apart.
 */
static bool prove(Turn *turn, const Proof *proof, GError **error)
{
    turn->host->proven = log_in(turn, proof, PIPES, error);
    if (turn->host->proven || turn->lost)
        return turn->host->proven;
    g_clear_error(error);
    return fail(error, FAULT_DENIED, "%s%s", refusal_words(proof),
                turn->client->setting->source->encrypt ? " Does the server encrypt?" : "");
}

static bool enter(void *context, const Proof *proof, GError **error)
{
    Turn *turn = context;
    const char *name = url_path(turn->share);
    if (strchr(user_of(proof), '%') ||
        (proof->secret && (!*proof->secret || strlen(proof->secret) > PASSWORD_MOST)))
        return fail(error, FAULT_OFFLINE,
                    "Samba takes no name with a %%, and a password of 1 to %d bytes",
                    PASSWORD_MOST);
    if (!turn->host->proven && !(prove(turn, proof, error) && dial(turn, error)))
        return false;
    if (log_in(turn, proof, *name ? name + 1 : PIPES, &turn->setback))
        turn->helper->share = g_strdup(turn->share);

    /* The password may have been changed since it worked. */
    return !turn->setback || turn->lost || (dial(turn, error) && prove(turn, proof, error));
}

static bool give_up(Turn *turn, const char *cause, int64_t duration, GError **error)
{
    server_set_down(turn->server, cause, duration);
    turn->lost = true;
    return fail(error, FAULT_OFFLINE, "%s", cause);
}

/* FAULT_CHANGED: the server has been given up meanwhile. */
static bool attach(Turn *turn, GError **error)
{
    if (!dial(turn, error))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn->host->entry);
    if (server_is_down(turn->server))
        return fail(error, FAULT_CHANGED, "another login has just been refused");
    g_autoptr(GError) cause = NULL;
    agent_enter(turn->client->setting->agent, turn->share, enter, turn, &cause);
    g_autoptr(GError) setback = g_steal_pointer(&turn->setback);
    if (fault_is(cause, FAULT_DENIED) || fault_is(cause, FAULT_OFFLINE))
        return give_up(turn, cause->message, G_TIME_SPAN_DAY, error);
    return (!cause && !setback) || fail_with(error, cause ? &cause : &setback);
}

static char *path_of(const SmbAsk *ask)
{
    const char *rest = ask->address + smb_share_length(ask->address);
    g_autoptr(GDateTime) time =
        ask->snapshot ? g_date_time_new_from_unix_utc(ask->snapshot / G_USEC_PER_SEC) : NULL;
    g_autofree char *name = time ? g_date_time_format(time, SMB_SNAPSHOT_FORMAT) : NULL;
    return name ? g_strconcat(name, rest, NULL) : g_strdup(*rest ? rest + 1 : "");
}

static Sink empty_sink(SmbClient *client, SmbAsk *ask)
{
    if (!ask->content)
        return buffer_sink(ask->answer = ask->answer ? g_string_truncate(ask->answer, 0)
                                                     : g_string_new(NULL));
    if (spool_size(*ask->content)) {
        spool_free(*ask->content);
        *ask->content = spool_new(client->setting->scratch);
    }
    return spool_sink(*ask->content);
}

/* Sets `reached` once it is logged in. */
static bool try_once(Turn *turn, SmbAsk *ask, bool *reached, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Helper *helper = turn->helper = take_helper(turn->client, turn->share, &cause);
    if (!helper)
        return cause && give_up(turn, cause->message, DOWN_FOR, error);
    *reached = (g_strcmp0(helper->share, turn->share) == 0 &&
                g_get_monotonic_time() - helper->used < IDLE_MOST) ||
               attach(turn, error);
    g_autofree char *path = path_of(ask);
    return *reached &&
           converse(turn, ask, (const char *[]){path, NULL}, empty_sink(turn->client, ask), error);
}

/* When one connection is lost, so most likely are those that wait. */
static void hang_up(SmbClient *client, const char *share)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    for (unsigned i = 0; i < client->idle->len; i++)
        if (g_strcmp0(((Helper *)client->idle->pdata[i])->share, share) == 0)
            g_clear_pointer(&((Helper *)client->idle->pdata[i])->share, g_free);
}

bool smb_ask(SmbClient *client, SmbAsk *ask, GError **error)
{
    const Setting *setting = client->setting;
    g_autofree char *share = g_strndup(ask->address, smb_share_length(ask->address));
    for (unsigned tries = 0, unreached = 0;; tries++) {
        Turn turn = turn_at(client, share);
        g_autoptr(GError) cause = NULL;
        bool reached = false;
        if (!server_enter(turn.server, error))
            return false;
        try_once(&turn, ask, &reached, &cause);
        release_helper(&turn);
        server_leave(turn.server, &(Passage){turn.bytes, cause && !fault_is(cause, FAULT_MISSING),
                                             .retried = tries > 0});
        if (fault_is(cause, FAULT_CHANGED))
            continue;
        if (!cause || !turn.lost || fault_is(cause, FAULT_INTERRUPTED) ||
            fault_is(cause, FAULT_OFFLINE))
            return !cause || fail_with(error, &cause);
        hang_up(client, share);
        unreached += !reached;
        ask->crashed = reached && turn.ended;
        if (tries + 1 >= setting->source->tries || unreached >= TRIES_UNREACHABLE ||
            (turn.spoilt && tries))
            return reached ? fail(error, FAULT_FAILED, "%s", cause->message)
                           : give_up(&turn, cause->message, DOWN_FOR, error);
        if (!pace_sleep(setting->pace, back_off(tries), error))
            return false;
    }
}

/* One run of rpcclient. */
typedef struct {
    Turn turn;
    const char *command;
    GString *printed;
} Call;

static Child *start_rpcclient(const Call *call, const Proof *proof, GError **error)
{
    const Turn *turn = &call->turn;
    g_autofree char *program = g_find_program_in_path("rpcclient");
    if (!program) {
        fault_set(error, FAULT_FAILED, "rpcclient is missing; it is in the package smbclient");
        return NULL;
    }
    g_autofree char *host = url_host(turn->share), *port = port_of(turn->share);
    g_autofree char *binding = g_strconcat("ncacn_np:", host, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, binding, "--port", port, "--configfile", SMB_SETTINGS,
                            "--command", call->command, "--use-kerberos",
                            proof->method == METHOD_KERBEROS ? "required" : "off", NULL);
    if (proof->secret || !proof->login)
        g_strv_builder_add_many(builder, "--user", proof->secret ? user_of(proof) : "%", NULL);
    if (!proof->secret)
        g_strv_builder_add(builder, "--no-pass");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(Child) process =
        smb_process_start((const char *const *)arguments, turn->client->home, true, error);
    if (!process)
        return NULL;
    child_tell(process, slice_of_text(proof->secret));
    child_hang_up(process);
    return g_steal_pointer(&process);
}

/* What the server has turned down is a setback, and no failure. */
static bool run_rpcclient(void *context, const Proof *proof, GError **error)
{
    Call *call = context;
    GString *printed = call->printed;
    const Setting *setting = call->turn.client->setting;
    g_autoptr(Child) process = start_rpcclient(call, proof, error);
    if (!process)
        return false;
    g_autoptr(GError) cause = NULL;
    Slice bytes = {0};
    do {
        if (!child_hear(process, SIZE_MAX, setting->pace, setting->source->timeout, &bytes, &cause))
            return fault_is(cause, FAULT_OFFLINE)
                       ? fail(error, FAULT_FAILED, "the server does not answer")
                       : fail_with(error, &cause);
        buffer_append(printed, bytes);
        if (printed->len > PRINTED_MOST)
            return fail(error, FAULT_FAILED, "rpcclient prints without end");
    } while (bytes.size);
    if (child_status(process) == 0)
        return true;
    const char *last = strrchr(g_strchomp(printed->str), '\n'),
               *status = g_strrstr(printed->str, "result was ");
    if (status)
        fault_set(&call->turn.setback, FAULT_DENIED, "%s", status + strlen("result was "));
    return status ||
           fail(error, FAULT_FAILED, "rpcclient says: %s", last ? last + 1 : printed->str);
}

/* It may be the login that fails, which must not be tried again and again. */
static bool call_unless_mute(Call *call, GError **error)
{
    Host *host = call->turn.host;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&host->entry);
    if (host->mute)
        return fail(error, FAULT_FAILED, "%s", host->mute);
    g_autoptr(GError) cause = NULL;
    agent_enter(call->turn.client->setting->agent, call->turn.share, run_rpcclient, call, &cause);
    host->mute = fault_is(cause, FAULT_FAILED) ? g_strdup(cause->message) : NULL;
    return (!cause && !call->turn.setback) ||
           fail_with(error, cause ? &cause : &call->turn.setback);
}

char *smb_call(SmbClient *client, const char *address, const char *command, GError **error)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    Call call = {turn_at(client, address), command, printed};
    if (!server_enter(call.turn.server, error))
        return NULL;
    bool done = call_unless_mute(&call, error);
    server_leave(call.turn.server, &(Passage){printed->len, .failed = !done});
    return done ? g_strdup(printed->str) : NULL;
}

void smb_client_free(SmbClient *client)
{
    g_ptr_array_unref(client->idle);
    g_tree_unref(client->hosts);
    if (client->home)
        folder_remove(client->home, NULL);
    g_mutex_clear(&client->mutex);
    g_free(client->home);
    g_free(client);
}
