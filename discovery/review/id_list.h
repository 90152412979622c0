/* A file of ids: a table with a column headed "id", as a spreadsheet saves it, or ids alone. */
#pragma once
#include "archive/ledger/entry.h"

enum { ID_LIST_MOST = 500 * 1000 * 1000 };

/* Appends each Id to `ids`. FAULT_REFUSED, naming the line; also if there is no id. */
bool id_list_load(const char *path, GArray *ids, GError **error);
