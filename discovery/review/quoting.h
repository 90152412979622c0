/* Whether a reply quotes all of a message. */
#pragma once
#include "base/slice.h"

/* A message's bodies, without the marks of quoting and the breaks between lines. */
typedef struct Wording Wording;

/* `spans` is an array of BodySpan. */
Wording *wording_new(Slice text, const GArray *spans);

/*
 * Whether each paragraph of each body stands in `reply` as whole lines and in order, letter for
 * letter. It may be wrapped anew, or have other lines between its own.
 */
bool wording_is_quoted(const Wording *wording, const Wording *reply);

Wording *wording_ref(Wording *wording);
void wording_unref(Wording *wording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wording, wording_unref)
