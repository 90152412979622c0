/* An outside program, as a reader sees it. Only one exists at a time. */
#pragma once
#include "discovery/extract/filters/commands.h"
#include "discovery/extract/output.h"

typedef struct Program Program;

/* Takes the socket to the launcher. Without one, no program can run. */
void programs_connect(int socket);

/* For any number of runs on the input, or on other bytes made from it. */
Program *program_new(const Input *input);
Program *program_new_on(const Input *input, Source bytes);

/* `password` is typed in if it asks, and may be NULL. The last run must have been finished. */
void program_start(Program *program, unsigned command, const char *password, Slice list);

/*
 * Stops it after extract.seconds, and meanwhile keeps the worker from being stopped instead, so
 * that there is time to put out what it has printed.
 */
void program_keep_time(Program *program, Output *output);

/* The next of what it prints, until the next call; at most `most` bytes. Empty at the end. */
Slice program_read(Program *program, size_t most);

/* Puts the next line in `line`, without its LF. False at the end. */
bool program_read_line(Program *program, GString *line);

typedef struct {
    const char *reason; /* NULL if it ended well, or was stopped by program_finish */
    char message[640];
    bool ran;
} Outcome;

/* Stops it, unless it has ended. */
Outcome program_finish(Program *program);

/* The first word of its last command. */
const char *program_name(const Program *program);

void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)
