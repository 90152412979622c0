#include "app/cli/output/audit_report.h"

#include "app/cli/output.h"
#include "base/size.h"

static const char *text_of(const Json *object, const char *key)
{
    return json_text_of(object, key) ? json_text_of(object, key) : "";
}

static SizeText count_of(const Json *claims, const char *key)
{
    return count_text(json_count_of(claims, key));
}

void print_audit(const Json *claims)
{
    const Json *addresses = json_object_get(claims, "addresses"),
               *gaps = json_object_get(claims, "gaps");
    print_line("Audit of the source %s at %s, by %s:", text_of(claims, "source"),
               text_of(claims, "time"), text_of(claims, "compared"));
    for (size_t i = 0; i < json_array_size(addresses); i++)
        print_line("  %s", json_is_string(json_array_get(addresses, i))
                               ? json_string_value(json_array_get(addresses, i))
                               : "");
    print_line("The source has %s of %s, and the archive has %s of those.",
               counted(json_count_of(claims, "versions"), "version", "versions").text,
               counted(json_count_of(claims, "documents"), "document", "documents").text,
               count_of(claims, "matched").text);
    print_line("Only the archive has %s that were offloaded, and %s that the source has dropped. "
               "Rules leave out %s.",
               count_of(claims, "offloaded").text, count_of(claims, "dropped").text,
               counted(json_count_of(claims, "excluded"), "place", "places").text);
    print_line("Gaps: %s missing, %s different, %s unreadable, %s lost, %s destroyed.",
               count_of(claims, "missing").text, count_of(claims, "different").text,
               count_of(claims, "unreadable").text, count_of(claims, "lost").text,
               count_of(claims, "destroyed").text);
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        const Json *gap = json_array_get(gaps, i);
        print_line("  %-10s %s%s%s: %s", text_of(gap, "gap"), text_of(gap, "path"),
                   json_text_of(gap, "version") ? ", version " : "", text_of(gap, "version"),
                   text_of(gap, "detail"));
    }
}
