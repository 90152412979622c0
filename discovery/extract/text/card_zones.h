/* The time zones that an iCalendar file defines, each by its latest rules. */
#pragma once
#include "discovery/extract/text/card_line.h"

typedef struct CardZones CardZones;

CardZones *card_zones_new(void);

/* Takes each line after BEGIN:VTIMEZONE, up to and with its END. */
void card_zones_take(CardZones *zones, const CardLine *line);

/* A time with no zone, or in one that the file does not define, is taken as UTC. May give NULL. */
GDateTime *card_zones_time(const CardZones *zones, const char *value, const char *zone);

void card_zones_free(CardZones *zones);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CardZones, card_zones_free)
