/* Puts out what an archive holds: files as children, and all else as lines of its text. */
#pragma once
#include "discovery/extract/containers/legacy_names.h"
#include "discovery/extract/output.h"

typedef struct {
    const Input *input;
    Output *output;
    LegacyNames names;
    bool backslashes; /* part folders, as slashes do */
    GTree *folders;   /* each path, with a slash after it, to whether a member is directly in it */
} Members;

typedef struct {
    Slice path;      /* in UTF-8 or a legacy code page */
    uint64_t number; /* from 1; the same at every reading, and no other member's */
    int64_t time;    /* in seconds since 1970; 0 if unknown */
} Entry;

/* Also says that the item is a container. */
Members members_begin(const Input *input, Output *output);

void members_file(Members *members, const Entry *entry, Source content);
void members_folder(Members *members, const Entry *entry);

/* A link, or with no `target` a device or the like. */
void members_link(Members *members, const Entry *entry, Slice target);

/* Names a member whose content is not read, and gives the archive a reason. */
void members_unread(Members *members, const Entry *entry, const char *reason, const char *why);
void members_locked(Members *members, const Entry *entry);

void members_comment(Members *members, Slice comment);

/* Gives the reason for an archive that goes on in other files. */
void members_split(Members *members);

/* What follows the archive's end, unless it is padding, becomes a child: it may be another. */
void members_remainder(Members *members, uint64_t end);

/* Names the folders that hold nothing. */
void members_end(Members *members);

void members_clear(Members *members);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Members, members_clear)
