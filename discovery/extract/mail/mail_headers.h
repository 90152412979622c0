/* The headers of a message: knowing them when we see them, and reading them. */
#pragma once
#include "discovery/extract/mail/mime.h"
#include "discovery/extract/output.h"

bool mail_headers_is_line(Slice line);

/* Whether `head` opens with the headers of a message, rather than prose with a colon in it. */
bool mail_headers_recognise(Slice head);

/* The decoded value of the first header of that name, without parsing the rest; or NULL. */
char *mail_headers_find(Slice message, const char *name);

/* Parses a value as it is written. NULL if it holds no address. */
InternetAddressList *mail_headers_addresses(const char *raw);

/* Puts out the dates, the properties, and From, To, Subject and the like as text. */
void mail_headers_read_main(GMimeObject *message, Output *output);

/* Puts out as text the headers that are not the machinery of delivery, nor with `top` those. */
void mail_headers_read_others(GMimeObject *object, bool top, Output *output);
