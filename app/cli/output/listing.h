/* Prints items one after another: for people, as JSON, or as CSV. */
#pragma once
#include "app/cli/invocation.h"
#include "discovery/search/values.h"

/* Start with `g_auto(Listing) listing = {0}`. */
typedef struct {
    gboolean csv, no_snippets;
    char *fields, *color;

    /* The command may set these, and change their values before each item. All are borrowed. */
    Json *own_columns; /* an object of text and whole numbers, for JSON and CSV */
    const char *lead;  /* starts the line that people read */
    Json *rows;        /* an array that gets the objects of JSON, which are then not printed */

    /* Set by listing_begin. */
    bool json;
    Scope *scope;
    const Query *query;
    const ItemSet *hits;
    GPtrArray *columns; /* of Field */
    GTree *displays;
    Value value;
    float score;
    GError *lost_text; /* the first snippet that could not be made */
} Listing;

#define OPTIONS_LISTING(listing)                                                                   \
    OPTION_FLAG("csv", &(listing)->csv, "Print a table for a spreadsheet"),                        \
        OPTION_TEXT("fields", &(listing)->fields, "FIELDS",                                        \
                    "Show these fields, with commas between"),                                     \
        OPTION_FLAG("no-snippets", &(listing)->no_snippets, "Show no passage with each item"),     \
        OPTION_TEXT("color", &(listing)->color, "WHEN", "auto, always or never")

/*
 * Checks the options and prints any heading. Passages show the matches of `query`. An item that is
 * not among `hits` is marked as there for its family's sake; with NULL none is.
 */
bool listing_begin(Listing *listing, const Invocation *invocation, Scope *scope, const Query *query,
                   const ItemSet *hits, GError **error);

/* A score of 0 is not shown. */
bool listing_add(Listing *listing, uint32_t slot, float score, GError **error);

/* Fails if a passage could not be read. */
bool listing_end(const Listing *listing, GError **error);

void listing_clear(Listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

/* One indented line, with its matches marked. */
void print_snippet(const Snippet *snippet);

/* Sets `snippet` and `highlights`, which count characters. */
void json_put_snippet(Json *object, const Snippet *snippet);
