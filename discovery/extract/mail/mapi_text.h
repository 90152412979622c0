/* The strings of an Outlook item, as UTF-8. Bytes that cannot be decoded are noted as a loss. */
#pragma once
#include "discovery/extract/mail/mapi.h"

/* NULL if the property is missing, empty or no string. */
char *mapi_text(MapiObject *object, uint32_t key);
char *mapi_text_of(MapiObject *object, const MapiProperty *property);

/* Of the first of `keys` that has one. They end with 0. */
char *mapi_first_text(MapiObject *object, const uint32_t *keys);

/* NULL if it has none. */
char *mapi_subject(MapiObject *message);

/* Never NULL. A NUL within becomes a space. `object` may be NULL for MAPI_UNICODE. */
char *mapi_decode(MapiObject *object, MapiType type, Slice bytes);

/* What MIME calls the encoding of its binary HTML body, or NULL if it does not say. */
const char *mapi_html_charset(const MapiObject *message);
