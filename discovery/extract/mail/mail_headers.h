/* The headers of a message: knowing them when we see them, and reading them. */
#pragma once
#include "discovery/extract/output.h"

#include <gmime/gmime.h>

/* Whether `head` opens with the headers of a message, rather than prose with a colon in it. */
bool mail_headers_recognise(Slice head);

/* Puts out the date, the properties, and From, To, Subject and the like as text. */
void mail_headers_read_main(GMimeMessage *message, Output *output);

/* Puts out as text the headers that are neither those nor the machinery of delivery. */
void mail_headers_read_others(GMimeObject *object, Output *output);
