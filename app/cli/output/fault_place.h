/* Points at the place where a query cannot be read. */
#pragma once
#include "app/cli/inquiry_options.h"

/*
 * For when an open inquiry has failed. If one of its queries cannot be read, and standard error is
 * a terminal, prints that part of the query there with a caret under the place. Returns false.
 */
bool show_fault_place(const InquiryOptions *options);
