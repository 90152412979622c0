/* The signed report of a source's audit, for people. */
#pragma once
#include "base/json.h"

#define AUDIT_TITLE "muniment source audit 1"

void print_audit(const Json *claims);
