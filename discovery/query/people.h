/* Tells the people of a list apart, as mail headers and documents' properties give them. */
#pragma once
#include <glib.h>

/* Each address, each name, and each person's text with both. Takes any text, however malformed. */
GPtrArray *people_names_and_addresses(const char *list);
