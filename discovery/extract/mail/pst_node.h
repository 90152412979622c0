/*
 * Enough of a node's own structure (MS-PST 2.2.2.8 and 2.3) to check libpff, which gives a value
 * that it cannot find or read as an empty one.
 */
#pragma once
#include "discovery/extract/mail/pst_index.h"

/* The node of that id within `node`, such as an attachment. Its blocks are 0 if there is none. */
PstNode pst_node_within(const PstIndex *index, const PstNode *node, uint32_t id);

/* Whether the node's property of that id was written with no bytes. False if in doubt. */
bool pst_node_has_empty(const PstIndex *index, const PstNode *node, uint32_t id);
