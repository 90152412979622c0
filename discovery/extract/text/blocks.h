/* Files in plain text: uuencoded, as the parts of a pasted message, or as `data:` addresses. */
#pragma once
#include "discovery/extract/charset.h"

/* Puts out each as a child, and no text. */
bool blocks_read(Source source, const Charset *charset, Output *output, GError **error);
