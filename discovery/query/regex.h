/* Regular expressions that match one whole folded word, by PCRE2. */
#pragma once
#include "base/slice.h"

/* Several threads may use one at once. */
typedef struct Regex Regex;

/* The letters of `pattern` are folded as a word's are. FAULT_REFUSED. */
Regex *regex_new(const char *pattern, GError **error);

/* Whether it seems to ask for a space or for punctuation, which are in no word. */
bool regex_wants_separator(const Regex *regex);

void regex_free(Regex *regex);

/* One thread's use of a Regex on a series of words, with an allowance of work for them all. */
typedef struct RegexRun RegexRun;

RegexRun *regex_run_new(const Regex *regex);

/* `cut`: the word goes on, so its start passes if some ending would. FAULT_REFUSED: too much work.
 */
bool regex_run_try(RegexRun *run, Slice word, bool cut, bool *matches, GError **error);

void regex_run_free(RegexRun *run);
