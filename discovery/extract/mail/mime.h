/* GMime, as the readers of mail use it. */
#pragma once
#include "discovery/extract/output.h"

#include <gmime/gmime.h>

/* Names of our own, since later versions of the library may define these cleanups too. */
typedef GMimeObject MimeObject;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MimeObject, g_object_unref)
typedef GMimeContentDisposition Disposition;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disposition, g_object_unref)
typedef InternetAddressList AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, g_object_unref)

/* Call it before any of GMime's functions. */
void mime_start(void);

/*
 * Parses `size` bytes from `start` as headers and a body; NULL if they are not. Attached messages
 * stay plain parts. The result borrows from `input`. `warn` may be NULL.
 */
GMimeObject *mime_parse(const Input *input, uint64_t start, uint64_t size,
                        GMimeParserWarningFunc warn, void *context);

/*
 * A header's value on one line, and safe for GMime's parsers. Of several encoded words in a row
 * they drop all after the first that has base64's padding, so such words are encoded anew.
 */
char *mime_unfold(const char *raw);

/*
 * A raw header as UTF-8. GMime would take its 8-bit bytes for Latin-1, but they are in the body's
 * encoding, which is `declared` if that is not NULL.
 */
char *mime_header_text(const char *raw, const char *declared, Output *output);

/* The text that a header's value stands for. */
char *mime_decode(const char *raw);

/* NULL if it has none. `declared` is as above. */
char *mime_file_name(GMimePart *part, const char *declared, Output *output);

/* The charset of the first part, or NULL. */
const char *mime_body_charset(GMimeObject *part);

/* A header's date, or NULL. */
GDateTime *mime_date(const char *value);

/* `subtype` may be "*". */
bool mime_has_type(GMimeObject *object, const char *type, const char *subtype);
bool mime_has_parameter(GMimeObject *object, const char *name, const char *value);

/* The content without its transfer encoding. It borrows `part`. */
Source mime_content(GMimePart *part);

/* False if the part is in base64, and the decoder would pass over some of it. */
bool mime_decodes_whole(GMimePart *part);

/* Calls `visit` for each address, those in groups too. `list` may be NULL. */
void mime_each_mailbox(InternetAddressList *list,
                       void (*visit)(void *context, InternetAddressMailbox *mailbox),
                       void *context);
