/* Microsoft's compound files (MS-CFB), which hold binary Office documents and Outlook messages. */
#pragma once
#include "discovery/extract/output.h"

#include <gsf/gsf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GsfInput, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GsfInfile, g_object_unref)

/* The input as libgsf reads it. It borrows from `input`. */
GsfInput *input_as_gsf(const Input *input);

bool compound_has_mark(const Input *input);

/* The root storage. */
GsfInfile *compound_open(const Input *input, GError **error);

/* The same for reading all of it: damage in the directory gives a reason. */
GsfInfile *compound_open_whole(const Input *input, Output *output, GError **error);

/* False if libgsf met damage in the directory, and so may have left entries out. */
bool compound_is_intact(GsfInfile *root);

/* Whether it is a compound file with this stream or storage at its root, in any letter case. */
bool compound_holds(const Input *input, const char *name);

/* A stream or storage, in any letter case; NULL if it is not there or cannot be opened. */
GsfInput *compound_child(GsfInfile *storage, const char *name);

/* Whether the storage names it, in any letter case, even if it cannot be opened. */
bool compound_lists(GsfInfile *storage, const char *name);

bool compound_is_storage(GsfInput *child);

/* Of the whole file that `storage` is in. */
uint64_t compound_file_size(GsfInfile *storage);

/* All the bytes of a stream. It borrows `stream`, and fails after the last that can be read. */
Source source_of_gsf(GsfInput *stream);
