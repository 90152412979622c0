/* Says what the events of a matter's work mean. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_definition(Story *story, const Definition *definition);
void tell_tagging(Story *story, const Tagging *tagging);
void tell_ownership(Story *story, const Ownership *ownership);

/* Such as "created" or "removed". */
const char *definition_verb(const Event *event);
