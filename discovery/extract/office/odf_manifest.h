/* The list of an OpenDocument's parts, which says how they are encrypted (ODF 1.3 part 2). */
#pragma once
#include "discovery/extract/office/package.h"

#define ODF_MANIFEST "META-INF/manifest.xml"

/* Decrypts the parts that a password fits. The others are reported, and marked as taken. */
void odf_read_manifest(Package *package, const Input *input, Output *output);
