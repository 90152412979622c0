/* The archive's settings. People edit a file; the copy in the ledger is the one in effect. */
#pragma once
#include "archive/archive.h"
#include "base/json.h"

enum { SETTING_WORDS_MOST = 4096, SETTING_FILTERS_MOST = 32 * 1024 };

/* A kind of file is a media type, which may end in `*`, or a name's ending, such as `.dwg`. */
typedef struct {
    uint64_t extract_seconds;
    uint64_t extract_memory;
    uint64_t extract_text;
    uint64_t extract_depth;
    uint64_t extract_children;
    uint64_t extract_expansion;
    uint64_t extract_workers;                  /* 0 for one a core */
    char extract_off[SETTING_WORDS_MOST];      /* kinds of file, with spaces between */
    char ocr_languages[SETTING_WORDS_MOST];    /* with spaces between */
    char search_languages[SETTING_WORDS_MOST]; /* likewise */
    char filters[SETTING_FILTERS_MOST]; /* a line each: a kind of file, a space and a command */
    char cluster[SETTING_FILTERS_MOST]; /* the lines that start with "cluster.", without that */
} Settings;

char *settings_path(const char *archive_path);

/* Every setting with its value, each under a comment that explains it. */
char *settings_format(const Settings *settings);

Json *settings_json(const Settings *settings);

Settings settings_default(void);

/* FAULT_REFUSED, naming `origin` and the line, for an unknown or repeated key or a bad value. */
bool settings_parse(Settings *settings, const char *text, const char *origin, GError **error);

/* The text of the file, which is not yet parsed. */
char *settings_file_text(const Archive *archive, GError **error);

bool settings_in_effect(Archive *archive, Settings *settings, GError **error);

/* The same, and the event that has them with the dictionaries. With none it is left as it is. */
bool settings_load(Archive *archive, Event *event, Settings *settings, GError **error);

static inline bool settings_equal(const Settings *a, const Settings *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
