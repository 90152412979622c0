/*
 * A file layer for SQLite that keeps a checksum in each page of a database. SQLite itself notices
 * only damage to its own structure, and would answer a query from a changed row or posting list.
 */
#pragma once

/* A database must be made with pages of this size, and this much reserved at the end of each. */
enum { GUARDED_PAGE_SIZE = 4096, GUARDED_PAGE_RESERVE = 8 };

/* Registers the layer and gives its name. Call once. A changed page reads as SQLITE_CORRUPT. */
const char *guarded_pages_register(void);
