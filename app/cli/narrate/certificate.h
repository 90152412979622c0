/* Says what a `disposal-certified` event means. */
#pragma once
#include "app/cli/narrate/story.h"

void tell_certificate(Story *story);
