/* Embedded OLE objects (MS-OLEDS), as children. */
#pragma once
#include "discovery/extract/ole/reader.h"

/* Puts out each storage whose name starts with `prefix`. `parent` may be NULL. */
void object_put_all(Reader *reader, GsfInfile *parent, const char *prefix);

/* An object that is a compound file of its own. */
void object_put_bytes(Reader *reader, Slice bytes, const char *place);
