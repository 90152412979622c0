#include "ingest/collect/contents.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/path.h"

#include <inttypes.h>
#include <stdio.h>

const Member WAYBILL_MEMBERS[] = {
    MEMBER(2, NUMBER, Waybill, end),
    MEMBER(3, BYTES, Waybill, entries),
    MEMBER(4, BYTES, Waybill, cover),
    MEMBER(5, TEXT, Waybill, obstacle),
    {0},
};

const Member DOCKET_MEMBERS[] = {
    MEMBER(2, BYTES, Docket, detail),
    MEMBER(3, NUMBER, Docket, erased),
    MEMBER(4, NUMBER, Docket, passed),
    MEMBER(5, TEXT, Docket, trouble),
    {0},
};

IdText place_text(Place place)
{
    IdText out;
    snprintf(out.text, sizeof out.text, "%" PRIu64 ":%" PRIu64, place.position, place.accepted);
    if (place.position == place.accepted)
        *strchrnul(out.text, ':') = '\0';
    return out;
}

bool place_parse(Place *place, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    return (parts[0] && decimal_parse(parts[0], &place->position) &&
            decimal_parse(parts[parts[1] ? 1 : 0], &place->accepted) &&
            place->position <= INT64_MAX) ||
           fail(error, FAULT_REFUSED,
                "'%s' is not a place such as 1200 or 1200:1350; 'muniment source test' gives it at "
                "the archive that takes this one in",
                text);
}

char *pouch_name_start(const char *origin)
{
    return g_strconcat(path_name(origin), "-", NULL);
}
