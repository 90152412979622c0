/*
 * Keeps colour profiles from Little CMS, by standing in for the function that poppler opens them
 * with. Poppler then uses the plain colour space that each must name, as it does for a damaged
 * one. Words do not depend on exact colours, and poppler would build the tables again on each page.
 */
#include <glib.h>
#include <stdint.h>

void *cmsOpenProfileFromMem(const void *profile, uint32_t size);

void *cmsOpenProfileFromMem(G_GNUC_UNUSED const void *profile, G_GNUC_UNUSED uint32_t size)
{
    return NULL;
}
