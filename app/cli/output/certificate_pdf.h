/* A certificate of destruction as pages to file. */
#pragma once
#include "archive/keys.h"
#include "base/json.h"

/* Sealed, and with the certificate attached. */
GString *certificate_pdf(const Json *certificate, const Keys *keys, bool letter, GError **error);
