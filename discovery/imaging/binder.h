/* A searchable PDF made of finished page images, each with its words laid over it unseen. */
#pragma once
#include "base/spool.h"
#include "discovery/worker/imaging.h"

typedef struct Binder Binder;

/* Borrows `pdf`, and writes to it as pages come. */
Binder *binder_new(Spool *pdf);

/* `image` is a JPEG file or bare Group 4 data, as the proof says. */
bool binder_add(Binder *binder, const Proof *proof, const Spool *image, GError **error);

bool binder_finish(Binder *binder, GError **error);

void binder_free(Binder *binder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binder, binder_free)
