#include "app/cli/output/drill_report.h"

#include "app/cli/output.h"
#include "base/size.h"

#include <stdio.h>

DurationText duration_text(double seconds)
{
    DurationText out;
    if (seconds < 120)
        snprintf(out.text, sizeof out.text, "%.1f s", seconds);
    else if (seconds < 2 * 3600)
        snprintf(out.text, sizeof out.text, "%.0f min", seconds / 60);
    else
        snprintf(out.text, sizeof out.text, "%.1f h", seconds / 3600);
    return out;
}

static DurationText duration_at(const Json *claims, const char *key)
{
    return duration_text(json_number_value(json_object_get(claims, key)));
}

static const char *text_at(const Json *claims, const char *key)
{
    return json_text_of(claims, key) ? json_text_of(claims, key) : "";
}

void print_drill(const Json *claims)
{
    const Json *faults = json_object_get(claims, "faults");
    print_line("Drill:       %s, at %s",
               json_is_true(json_object_get(claims, "passed")) ? "passed" : "FAILED",
               text_at(claims, "started"));
    print_line("Copy:        %s, as of %s; %s behind", text_at(claims, "source"),
               text_at(claims, "copy_time"),
               counted(json_count_of(claims, "entries_behind"), "entry", "entries").text);
    print_line("Keys:        %s", json_is_true(json_object_get(claims, "recovery_key"))
                                      ? "the recovery key alone"
                                      : "the archive's own; the recovery key was not tried");
    print_line("Searchable:  %s after %s; %s of %s agreed with the archive",
               counted(json_count_of(claims, "records"), "record", "records").text,
               duration_at(claims, "searchable_seconds").text,
               count_text(json_count_of(claims, "searches_agreed")).text,
               counted(json_count_of(claims, "searches"), "search", "searches").text);
    print_line("Content:     %s of %s fetched and read, after %s in all",
               size_text(json_count_of(claims, "content_bytes_read")).text,
               size_text(json_count_of(claims, "content_bytes")).text,
               duration_at(claims, "seconds").text);
    if (json_count_of(claims, "offline_volumes"))
        print_line("Offline:     %s, which a restore leaves on media",
                   counted(json_count_of(claims, "offline_volumes"), "volume", "volumes").text);
    print_line(
        "Projected:   %s would be searchable in %s, against an objective of %s, and whole in %s",
        size_text(json_count_of(claims, "projected_bytes")).text,
        duration_at(claims, "projected_searchable_seconds").text,
        duration_at(claims, "objective_seconds").text,
        duration_at(claims, "projected_seconds").text);
    for (size_t i = 0; i < json_array_size(faults); i++)
        print_line("Fault:       %s", json_string_value(json_array_get(faults, i)));
}
