/* Documents whose text an outside program prints. */
#pragma once
#include "discovery/extract/filters/program.h"

/* Makes text of what a program has printed. */
typedef bool (*FilterReader)(Program *program, Output *output, GError **error);

/* For plain text in any encoding. It fails with FAULT_MISSING if there is none. */
bool filter_read_text(Program *program, Output *output, GError **error);

/* Whatever goes wrong, the text so far is kept and the item gets a reason. */
void filter_run(const Input *input, unsigned command, FilterReader reader, Output *output);

/* The same for a compound file, and then its summary. */
bool filter_run_compound(const Input *input, unsigned command, FilterReader reader, Output *output,
                         GError **error);
