/*
 * A PST as libpff is shown it: the file's own blocks, under a new index that holds a few nodes.
 * With the real index, libpff takes a time that grows as the square of the number of items, gives
 * up if the roots or the map of names are lost, and mistakes an attached message for any other
 * that has its id. An OST's blocks are shown inflated, since it drops a value whose list of blocks
 * is deflated.
 */
#pragma once
#include "discovery/extract/mail/pst_index.h"

#include <libbfio.h>
#include <libpff.h>

enum { PST_VIEW_NODES_MOST = 256 };

typedef struct PstView PstView;

/* `names` is the map of names, or NULL. NULL if libpff refuses it. It borrows `index`. */
PstView *pst_view_open(const PstIndex *index, const PstNode *names, const PstNode *const *nodes,
                       size_t count);

/* The item of one of those nodes, or NULL. Free it before the view. */
libpff_item_t *pst_view_item(PstView *view, size_t position);

void pst_view_free(PstView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PstView, pst_view_free)

typedef libpff_item_t PstItem;

static inline void pst_item_free(PstItem *item)
{
    libpff_item_free(&item, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PstItem, pst_item_free)
