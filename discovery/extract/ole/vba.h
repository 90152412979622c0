/* The source of macros (MS-OVBA). */
#pragma once
#include "discovery/extract/ole/reader.h"

/* Puts out a project's modules and its forms' captions. False if `project` is NULL, or is none. */
bool vba_put(Reader *reader, GsfInfile *project);
