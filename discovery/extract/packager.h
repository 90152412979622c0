/* What Windows' Packager wraps a file or a link in, to embed it in a document. */
#pragma once
#include "discovery/extract/output.h"

/*
 * Returns the file: nothing for a link, and `package` itself if it is no package. Appends the
 * file's name to `name`, and the paths that it states to `words`, a line each, in UTF-8.
 */
Slice packager_unwrap(Slice package, unsigned code_page, GString *name, GString *words,
                      Output *output);
