/*
 * 7-Zip prints the members one after another, so after a bad one nothing can be told apart. Each
 * run therefore ends at the first that fails its CRC, and the next run leaves that block out.
 */
#include "discovery/extract/containers/seven_zip.h"

#include "base/fault.h"
#include "discovery/extract/containers/zip_member.h"
#include "discovery/extract/filters/program.h"

/* How many blocks may fail before the rest are given up: with no password, and with each. */
enum { FAILURES_MOST = 200, LOCKED_FAILURES_MOST = 8 };

typedef enum { WAITING, CHOSEN, PROVEN, DONE } State;

typedef struct {
    char *path;
    int64_t time, block; /* the members of a block are packed as one; -1 if it is in none */
    uint64_t size;
    uint32_t crc;
    bool has_crc, folder, encrypted;
    State state;
} Listed;

typedef struct {
    Members *members;
    Program *program;
    CommandNumber unpack;
    GArray *listing;
    const char *password; /* being tried, or NULL */
} Job;

static void listed_clear(void *listed)
{
    g_free(((Listed *)listed)->path);
}

static Listed *listed_at(const Job *job, unsigned index)
{
    return &g_array_index(job->listing, Listed, index);
}

static Entry entry_at(const Job *job, unsigned index)
{
    const Listed *listed = listed_at(job, index);
    return (Entry){slice_of_text(listed->path), index + 1, listed->time};
}

static int64_t parse_time(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    return time ? g_date_time_to_unix(time) : 0;
}

static void take_line(Job *job, char *line)
{
    char *value = strstr(line, " = ");
    if (!value)
        return;
    *value = '\0';
    value += strlen(" = ");
    if (g_str_equal(line, "Path"))
        g_array_append_vals(job->listing, &(Listed){g_strdup(value), .block = -1}, 1);
    if (!job->listing->len || !*value)
        return;
    Listed *last = listed_at(job, job->listing->len - 1);
    if (g_str_equal(line, "Size")) {
        last->size = g_ascii_strtoull(value, NULL, 10);
    } else if (g_str_equal(line, "Modified")) {
        last->time = parse_time(value);
    } else if (g_str_equal(line, "Block")) {
        last->block = g_ascii_strtoll(value, NULL, 10);
    } else if (g_str_equal(line, "Encrypted")) {
        last->encrypted = *value == '+';
    } else if (g_str_equal(line, "Folder") || g_str_equal(line, "Attributes")) {
        last->folder |= *value == '+' || memchr(value, 'D', strcspn(value, " "));
    } else if (g_str_equal(line, "CRC")) {
        last->crc = (uint32_t)g_ascii_strtoull(value, NULL, 16);
        last->has_crc = true;
    }
}

static Outcome list(Job *job, CommandNumber command)
{
    g_array_set_size(job->listing, 0);
    program_start(job->program, command, job->password, (Slice){0});
    g_autoptr(GString) line = g_string_new(NULL);
    while (program_read_line(job->program, line))
        take_line(job, line->str);
    return program_finish(job->program);
}

static void start(Job *job, State wanted)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (unsigned i = 0; i < job->listing->len; i++) {
        const Listed *listed = listed_at(job, i);
        if (listed->state != wanted && listed->size && !listed->folder)
            g_string_append_printf(others, "\"%s\"\n", listed->path);
    }
    program_start(job->program, job->unpack, job->password, slice_of_buffer(others));
}

typedef struct {
    Job *job;
    const Listed *listed;
    bool *sound;
} Printed;

static bool stream_printed(const void *context, Sink sink, GError **error)
{
    const Printed *printed = context;
    const Listed *listed = printed->listed;
    Job *job = printed->job;
    Tally tally = {.next = sink};
    while (tally.size < listed->size) {
        Slice bytes = program_read(job->program, listed->size - tally.size);
        if (!bytes.size)
            return fail(error, FAULT_DAMAGED, "it is cut short or damaged");
        if (!sink_write(tally_sink(&tally), bytes, error))
            return false;
    }
    *printed->sound = !listed->has_crc || tally.crc == listed->crc;
    return *printed->sound || fail(error, FAULT_DAMAGED, "its CRC is wrong");
}

/* Marks the chosen members that come out right. Returns whether a block had to be given up. */
static bool prove(Job *job)
{
    start(job, CHOSEN);
    const Listed *failed = NULL;
    for (unsigned i = 0; i < job->listing->len; i++) {
        Listed *listed = listed_at(job, i);
        bool sound = false;
        if (listed->state != CHOSEN)
            continue;
        if (!failed && stream_printed(&(Printed){job, listed, &sound}, (Sink){0}, NULL))
            listed->state = PROVEN;
        else if (!failed)
            failed = listed;
        if (failed && (listed == failed || (listed->block >= 0 && listed->block == failed->block)))
            listed->state = WAITING;
    }
    program_finish(job->program);
    return failed;
}

static void put_proven(Job *job)
{
    start(job, PROVEN);
    bool sound = true;
    for (unsigned i = 0; i < job->listing->len && sound; i++) {
        Listed *listed = listed_at(job, i);
        if (listed->state != PROVEN)
            continue;
        sound = false;
        Entry entry = entry_at(job, i);
        members_file(job->members, &entry,
                     (Source){stream_printed, &(Printed){job, listed, &sound}});
        listed->state = DONE;
    }
    program_finish(job->program);
}

static bool has_any(const Job *job, State state)
{
    for (unsigned i = 0; i < job->listing->len; i++)
        if (listed_at(job, i)->state == state)
            return true;
    return false;
}

/* With a password, the encrypted members; without, the others. */
static void attempt(Job *job, const char *password)
{
    job->password = password;
    for (unsigned i = 0; i < job->listing->len; i++) {
        Listed *listed = listed_at(job, i);
        if (listed->state != DONE)
            listed->state = listed->encrypted == (password != NULL) ? CHOSEN : WAITING;
    }
    unsigned failures_left = password ? LOCKED_FAILURES_MOST : FAILURES_MOST;
    while (failures_left-- && has_any(job, CHOSEN) && prove(job))
        continue;
    if (has_any(job, PROVEN))
        put_proven(job);
}

/* Deals with all that need not, or may not, be unpacked. */
static void put_trivial(Job *job, uint64_t done)
{
    Members *members = job->members;
    /* The parent would count them only after they had all been tried. */
    uint64_t room = setup_unpacked_most(members->input->setup, members->input->size);
    for (unsigned i = 0; i < job->listing->len; i++) {
        Listed *listed = listed_at(job, i);
        Entry entry = entry_at(job, i);
        listed->state = DONE;
        if (i < done)
            continue;
        if (listed->folder) {
            members_folder(members, &entry);
        } else if (!listed->size) {
            members_file(members, &entry, source_of_slice(&(Slice){0}));
        } else if (listed->size > room) {
            members_unread(members, &entry, REASON_LIMIT, "it is too much (extract.expansion)");
        } else {
            room -= listed->size;
            listed->state = WAITING;
        }
    }
}

static void put_waiting(Job *job)
{
    Members *members = job->members;
    const char *of_listing = job->password;
    attempt(job, NULL);
    if (of_listing)
        attempt(job, of_listing);
    for (const char *const *each = members->input->passwords; *each && !of_listing; each++)
        attempt(job, *each);
    for (unsigned i = 0; i < job->listing->len; i++) {
        Entry entry = entry_at(job, i);
        if (listed_at(job, i)->state == DONE)
            continue;
        if (listed_at(job, i)->encrypted && !of_listing)
            members_locked(members, &entry);
        else
            members_unread(members, &entry, REASON_CORRUPT, "it is damaged, or its method unknown");
    }
}

static bool wants_password(const Outcome *outcome)
{
    return outcome->reason && strstr(outcome->message, "Wrong password");
}

static void put_all(Members *members, CommandNumber lister, CommandNumber unpack, uint64_t done)
{
    g_autoptr(Program) program = program_new(members->input);
    g_autoptr(GArray) listing = g_array_new(false, false, sizeof(Listed));
    g_array_set_clear_func(listing, listed_clear);
    Job job = {members, program, unpack, listing, NULL};
    Outcome outcome = list(&job, lister);
    bool locked = wants_password(&outcome);
    for (const char *const *each = members->input->passwords; locked && *each; each++) {
        job.password = *each;
        locked = list(&job, lister).reason;
    }
    if (locked) {
        output_reason(members->output, REASON_ENCRYPTED,
                      "even its list of members needs a password");
        return;
    }
    put_trivial(&job, done);
    put_waiting(&job);
    if (outcome.reason && !job.password)
        output_reason(members->output, outcome.reason, "%s", outcome.message);
}

void seven_zip_put_7z(Members *members, uint64_t done)
{
    put_all(members, COMMAND_7Z_LIST, COMMAND_7Z_UNPACK, done);
}

void seven_zip_put_udf(Members *members)
{
    put_all(members, COMMAND_UDF_LIST, COMMAND_UDF_UNPACK, 0);
}
