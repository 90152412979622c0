/* Turns a paper into a PDF. It meets no captured document, and Pango needs threads: no sandbox. */
#pragma once
#include "discovery/worker/paper.h"

G_GNUC_NORETURN void press_run(void);
