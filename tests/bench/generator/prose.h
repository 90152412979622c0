/*
 * Writes text by drawing clauses from a folder of real text. Every clause is as likely as any
 * other, so words and phrases are as common as they are there. Invented words between the clauses
 * keep the vocabulary growing after the folder's own is used up.
 */
#pragma once
#include "tests/bench/generator/dice.h"

#include <glib.h>

typedef struct Prose Prose;

/* Reads the files below `folder`, passing over those that are not UTF-8. */
Prose *prose_learn(const char *folder, GError **error);
void prose_free(Prose *prose);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prose, prose_free)

/* The size of one of the folder's files, scaled to a mean of `words` unless that is 0. */
size_t prose_size(const Prose *prose, Dice *dice, unsigned words);

/* Appends about `size` bytes, which end a line. */
void prose_write(const Prose *prose, Dice *dice, size_t size, GString *out);

/* Appends a few words of ASCII. */
void prose_title(const Prose *prose, Dice *dice, GString *out);

/* Appends a word that can be pronounced, and that no other number has. */
void prose_invent(uint64_t number, GString *out);
