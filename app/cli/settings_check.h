/* Someone who has edited the settings file believes it to be in effect. */
#pragma once
#include "archive/archive.h"

/* Warns if it is not, and refuses a file that is wrong. */
bool settings_check_file(Archive *archive, GError **error);
