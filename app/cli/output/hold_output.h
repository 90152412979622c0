/* Shows a hold, and what it keeps. */
#pragma once
#include "base/json.h"
#include "retention/holds/hold_survey.h"

void json_put_terms(Json *object, const Hold *hold);

/* Its name, matter, reason, terms, and who placed and released it when. */
Json *hold_json(const Hold *hold);

/* What it keeps, in a line: "the records of ana or ben, dated from 2019-01-01". */
char *hold_terms(const Hold *hold);

/* Those facts, a line each. */
void print_hold(const Hold *hold);

/* Adds the numbers of a survey, or with NULL nulls in their place. */
void json_put_survey(Json *object, const HoldSurvey *survey);
void print_survey(const HoldSurvey *survey);

/* The records that it keeps, with the unsearchable ones last. */
bool print_held(const HoldSurvey *survey, bool json, bool csv, GError **error);
