/* The fields that an item has from others of its family. */
#pragma once
#include "discovery/search/facts.h"

/* When the family's head was received. */
FactReader family_received_read;

/* By the names of all that lies inside an item and is of its family, at any depth. */
FactSelector attachment_select;
