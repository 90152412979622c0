/* The headers of the Internet message that stands for an Outlook item. Lines end with CRLF. */
#pragma once
#include "discovery/extract/mail/mapi.h"

/* Appends all but those that describe the content: the ones it arrived with, and its properties. */
void mapi_headers_write(MapiObject *message, GString *eml);

/* Appends one of any text, encoded and folded. NULL does nothing. */
void mapi_headers_put(GString *eml, const char *name, const char *text);

/* Appends a Content-Disposition. `file_name` may be NULL. */
void mapi_headers_put_disposition(GString *eml, const char *disposition, const char *file_name);
