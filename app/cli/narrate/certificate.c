#include "app/cli/narrate/certificate.h"

#include "app/cli/output.h"
#include "archive/destroyed.h"
#include "retention/destruction/certificate_act.h"

#include <inttypes.h>

void tell_certificate(Story *story)
{
    CertificatePart part;
    bool sound = certificate_part_decode(story->event, &part, NULL);
    g_string_append_printf(story->words, "certified the destruction of %s",
                           sound ? counted(part.records, "record", "records").text : "records");
    tell(story, " under the plan ", "plan", plan_id(story->event->entry.subject).text);
    if (!sound)
        return;
    json_put(story->facts, "records", json_of_count(part.records));
    json_put(story->facts, "part", json_of_count(part.part));
    json_put(story->facts, "parts", json_of_count(part.parts));
    if (part.parts > 1)
        g_string_append_printf(story->words, " (part %" PRIu64 " of %" PRIu64 ")", part.part,
                               part.parts);
}
