/* Makes text from a word processor plain. */
#pragma once

/* `text`, which is valid UTF-8, with plain quotes, spaces and dashes, on one line. */
char *tidy_text(const char *text);

/* How many characters of `text` come before the one that has `count` before it once tidy. */
long tidy_place(const char *text, long count);
