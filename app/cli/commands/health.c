#include "app/cli/commands.h"
#include "app/cli/commands/health_checks.h"
#include "base/size.h"

static bool examine(const Invocation *invocation, Examination *examination, const char *skip,
                    GError **error)
{
    g_autoptr(Json) reasons = examination_run(examination, skip);
    size_t count = json_array_size(reasons);
    g_autoptr(Json) object = json_pack("{sb sO}", "healthy", count == 0, "reasons", reasons);
    if (invocation->json)
        print_json(object);
    else if (count == 0)
        print_line("Healthy.");
    for (size_t i = 0; !invocation->json && i < count; i++)
        print_line("%-13s %s", json_text_of(json_array_get(reasons, i), "check"),
                   json_text_of(json_array_get(reasons, i), "reason"));
    return count == 0 || fail(error, FAULT_FAILED, "the archive needs attention, for %s",
                              counted(count, "reason", "reasons").text);
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *verify = NULL, *drill = NULL, *lag = NULL, *copies = NULL, *room = NULL,
                    *skip = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("verify-days", &verify, "N", "How often all evidence must be read (90)"),
        OPTION_TEXT("drill-days", &drill, "N", "How often a restore must be rehearsed (365)"),
        OPTION_TEXT("lag-hours", &lag, "N",
                    "How far copies, witnesses and time stamps may lag (26)"),
        OPTION_TEXT("copies", &copies, "N", "How many copies there must be (1)"),
        OPTION_TEXT("free", &room, "SIZE", "How much each disk must have free (a twentieth)"),
        OPTION_TEXT("skip", &skip, "CHECKS", "Leave out these, with commas between"),
        {0},
    };
    Examination examination = examination_usual(NULL);
    if (!invocation_parse(invocation, options, 0, 0, error) ||
        !option_number("verify-days", verify, 0, &examination.verify_days, error) ||
        !option_number("drill-days", drill, 0, &examination.drill_days, error) ||
        !option_number("lag-hours", lag, 0, &examination.lag_hours, error) ||
        !option_number("copies", copies, 0, &examination.copies, error) ||
        (room && !size_parse(room, &examination.free_bytes, error)))
        return false;
    g_autoptr(Archive) archive = examination.archive =
        examination_check_names(skip, error) ? invocation_open(invocation, error) : NULL;
    return archive && examine(invocation, &examination, skip, error);
}

const Command command_health = {
    "health", "",
    "Say what needs attention, and exit with status 1 if anything does\n\n"
    "The checks are verification, copies, drills, media, proof, sources, disk, caps, work,\n"
    "alerts and cluster.",
    run};
