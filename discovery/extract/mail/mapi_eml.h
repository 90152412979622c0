/* An Outlook item as an Internet message. */
#pragma once
#include "discovery/extract/mail/mapi.h"
#include "discovery/extract/output.h"

/* The same item always gives the same bytes. Any loss is named in MAIL_UNREAD_HEADER. */
GString *mapi_eml(MapiObject *message);

/* Reads that message as the item itself. */
bool mapi_eml_read(MapiObject *message, const Input *input, Output *output, GError **error);
