/* The fields of contacts, appointments, tasks and the like, which a message has no header for. */
#pragma once
#include "discovery/extract/mail/mapi.h"

/* Appends a line of "Label: value" for each. Ordinary mail has none. */
void mapi_details(MapiObject *message, GString *lines);
