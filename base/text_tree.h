/* A map by text, for keys from untrusted input, which could be made to collide in a hash table. */
#pragma once
#include <glib.h>
#include <string.h>

static inline int text_tree_compare(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

/* It owns its keys, and frees them with g_free. `free_value` may be NULL. */
static inline GTree *text_tree_new(GDestroyNotify free_value)
{
    return g_tree_new_full(text_tree_compare, NULL, g_free, free_value);
}
