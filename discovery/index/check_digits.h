/* Whether a number is one that could have been issued. Letters are small, and there are no gaps. */
#pragma once
#include "base/slice.h"

enum { CARD_LEAST = 13, CARD_MOST = 19, IBAN_MOST = 34 };

/* `digits` are nothing else. */
bool is_card_number(Slice digits);
bool is_social_security_number(Slice digits);

/* The length of an IBAN that starts so, with its country and check digits; else 0. */
size_t iban_length(Slice start);

/* `whole` has that length, and only letters and digits. */
bool is_iban(Slice whole);
