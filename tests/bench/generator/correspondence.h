/* Invents the mail of one custodian. */
#pragma once
#include "tests/bench/generator/prose.h"

#include <time.h>

enum { CORRESPONDENTS = 4000 };

typedef struct Correspondence Correspondence;

/* Such as "ada.berg". The custodians are the first of the correspondents. Free it. */
char *correspondent_name(unsigned person);

Correspondence *correspondence_new(const Prose *prose, unsigned custodian, unsigned words);
void correspondence_free(Correspondence *mail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Correspondence, correspondence_free)

/* Appends a message, which may answer one of the last few. True if it has an attachment. */
bool correspondence_write(Correspondence *mail, Dice *dice, time_t sent, GString *out);

/* The same, as an entry of an mbox file. */
bool correspondence_write_entry(Correspondence *mail, Dice *dice, time_t sent, GString *out);
