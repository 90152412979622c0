/* Reads every part of an Office package: as text, as a child, or not at all if it has no words. */
#pragma once
#include "discovery/extract/office/package.h"

void ooxml_read_parts(Package *package, Output *output);
