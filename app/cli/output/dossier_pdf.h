/* A dossier, as `dossier --json` gives it, set as pages. */
#pragma once
#include "base/json.h"

/* The PDF has `proof` attached. */
GString *dossier_pdf(const Json *dossier, const char *proof, bool letter, GError **error);
