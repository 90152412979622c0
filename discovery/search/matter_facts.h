/* The fields of a matter's work: matter, scope, search, tag, archivetag, note and owner. */
#pragma once
#include "discovery/search/facts.h"

FactSelector select_named, select_tag, select_note;
FactReader read_tags, read_notes, read_owner;
