#include "discovery/produce/clawback.h"
#include "app/cli/commands.h"
#include "base/interrupt.h"

static void print_overlay(const Json *overlay)
{
    const Json *numbers = json_object_get(overlay, "numbers"),
               *findings = json_object_get(overlay, "findings");
    const char *folder = json_text_of(overlay, "folder");
    print_line("'%s' has it, or holds it, under %s%s%s:", json_text_of(overlay, "name"),
               counted(json_array_size(numbers), "document", "documents").text,
               folder ? "; the overlay is in " : "", folder ? folder : "");
    for (size_t i = 0; i < json_array_size(numbers); i++)
        print_line("  %s", json_string_value(json_array_get(numbers, i)));
    for (size_t i = 0; i < json_array_size(findings); i++)
        print_line("  Look at %s, which shows what is withheld or redacted elsewhere.",
                   json_text_of(json_array_get(findings, i), "where"));
}

static void print_report(const Json *report, const ClawbackOrder *order)
{
    const Json *overlays = json_object_get(report, "overlays");
    Counted items = counted(json_array_size(json_object_get(report, "items")), "item", "items");
    if (!order->dry)
        print_line(order->lift
                       ? "%s may be produced again."
                       : "Clawed back %s. Every later production withholds them, and their copies.",
                   items.text);
    for (size_t i = 0; i < json_array_size(overlays); i++)
        print_overlay(json_array_get(overlays, i));
    if (!order->lift && !json_array_size(overlays))
        print_line("No finished production has a copy that is not withheld.");
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *reason = NULL, *out = NULL;
    gboolean lift = false, dry = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &reason, "TEXT", "The basis, which the slip sheet and the log give"),
        OPTION_TEXT("out", &out, "DIR", "A new folder, which gets an overlay for each production"),
        OPTION_FLAG("dry-run", &dry, "Only list the produced copies"),
        OPTION_FLAG("lift", &lift, "End a clawback, so that the items may be produced again"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, G_MAXINT, error))
        return false;
    if (!!out + !!lift + !!dry != 1 || !(reason || dry))
        return invocation_refuse(invocation, error,
                                 "give --reason with --out or --lift; or --dry-run");
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_autoptr(Json) report = json_object();
    ClawbackOrder order = {invocation->operands, reason,        out, lift, dry, NULL,
                           &(Progress){0},       &(Progress){0}};
    interrupt_catch_signals();
    bool done = archive && clawback_run(archive, &order, report, error);
    if (json_object_size(report) && invocation->json)
        print_json(report);
    else if (json_object_size(report))
        print_report(report, &order);
    return done;
}

const Command command_clawback = {
    "clawback", "NUMBER-OR-ID... --reason TEXT --out DIR",
    "Take back what was produced by mistake, in every production that has a copy\n\n"
    "Each overlay has slip sheets under the same Bates numbers, and the privilege log as it now "
    "stands.",
    run};
