/* The only outside programs that a worker can have started. */
#pragma once
#include "discovery/worker/setup.h"

typedef enum {
    COMMAND_WORDPERFECT,
    COMMAND_VISIO,
    COMMAND_PUBLISHER,
    COMMAND_7Z_LIST,
    COMMAND_7Z_UNPACK, /* all but the members on the list */
    COMMAND_UDF_LIST,
    COMMAND_UDF_UNPACK,
    COMMAND_ZIP_UNPACK,
    COMMAND_OFFICE, /* the worker itself, in OFFICE_MODE: it prints a PDF */
    COMMAND_SITE,   /* plus the filter's line, from 0 */
} CommandNumber;

/* Where a built-in command finds its files. What is typed comes on its standard input. */
enum { COMMAND_INPUT_FILE = 3, COMMAND_LIST_FILE = 4 };

#define OFFICE_MODE "--office"

#define COMMAND_PATH "/usr/local/bin:/usr/bin:/bin"

typedef struct {
    GStrv words;
    bool site;
    bool listens; /* it will not run unless it believes that it does */
    char *ending; /* for the name of the input's copy, if the words have a {} for it; else NULL */
} Command;

/* False if there is no such command. */
bool command_find(const WorkerSetup *setup, unsigned number, Command *command);

/* The path of its program; NULL if that is not installed. */
char *command_program(const Command *command);

void command_clear(Command *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)
