/* What the daemon has to do, and what of it comes next. */
#pragma once
#include "archive/archive.h"
#include "ingest/sources/diary.h"
#include "ingest/watcher.h"

/* The first three take the ingest lock, as crawls do. The others run beside those. */
typedef enum {
    CHORE_TEXT, /* has no schedule: it reads what a crawl that was cut short has stored */
    CHORE_OCR,
    CHORE_RETENTION,
    CHORE_REPLICATE,
    CHORE_STAMP,
    CHORE_WITNESS,
    CHORE_VERIFY,
    CHORE_ALERTS, /* waits for no other */
    CHORES
} ChoreKind;

extern const char *const CHORE_NAMES[CHORES];

/* How a job's runs have gone since the daemon started. */
typedef struct {
    uint64_t runs, failures;
    int status;     /* of the last; 128 and more for a signal */
    int64_t served; /* when that began, by the monotonic clock */
    bool unfinished;
} Runs;

typedef struct {
    Timetable when;
    bool wanted;                /* the archive has copies, or whatever else it is about */
    int64_t started, succeeded; /* kept under state/ */
    unsigned stalls;            /* turns running in which it gave way with nothing done */
    Runs runs;
} Chore;

typedef struct {
    Source *source;
    char *folder;
    Diary diary;
    bool paused, stopped, held;
    Watcher *watcher; /* or NULL */
    bool walk_wanted;
    unsigned setbacks;  /* failed crawls running */
    int64_t setback_at; /* when the last of them ended */
    Runs runs;
} Post;

/* Start with the first five members, and call agenda_refresh. */
typedef struct {
    Archive *archive;
    GTimeZone *zone;
    int64_t slice; /* how long a job may keep others waiting */
    bool once;     /* nothing comes due a second time */
    Chore chores[CHORES];

    GPtrArray *posts;
    uint64_t known;       /* how many ledger entries the posts reflect */
    int64_t backlog_turn; /* when a backlog last ran, by the monotonic clock */
    int64_t hurried;      /* when a job was last cut short of its slice, likewise */
    unsigned hurries;     /* how often in a row */
} Agenda;

/* Reads the sources, if the ledger may have changed them, and how each stands. */
bool agenda_refresh(Agenda *agenda, GError **error);

/* Sooner first. */
typedef enum { RANK_FRESH, RANK_HELD, RANK_CHORE, RANK_BACKLOG, RANK_SCANS, RANK_NONE } Rank;

typedef struct {
    Rank rank;
    Post *post; /* lasts until the next refresh; NULL for a chore */
    ChoreKind chore;
    bool full, watched;
} Job;

/* The next of those that take the ingest lock, leaving out `running`; of the others; of alerts. */
Job agenda_next(const Agenda *agenda, const Job *running);
Job agenda_next_aside(const Agenda *agenda);
Job agenda_next_alerts(const Agenda *agenda);

/* Whether a watched folder has changes that could be taken now. */
bool agenda_has_fresh_change(const Agenda *agenda);

/* Whether a command is waiting for the ingest lock. */
bool agenda_is_awaited(const Agenda *agenda);

Post *agenda_post(const Agenda *agenda, uint64_t entry);

void agenda_save(const Agenda *agenda);
void agenda_clear(Agenda *agenda);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agenda, agenda_clear)
