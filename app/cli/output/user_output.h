#pragma once
#include "app/users/users.h"
#include "base/json.h"
#include "discovery/search/definitions.h"

/* All but the password's hash. */
Json *user_json(const User *user, const Definitions *definitions);

void print_user(const Json *user);
