#include "app/cli/commands.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/size.h"
#include "discovery/cluster/examination.h"
#include "discovery/cluster/upkeep.h"
#include "discovery/premises_of.h"

static void print_report(const Json *report)
{
    const char *index = json_text_of(report, "index");
    if (index)
        print_line("The postings are in the cluster's index %s.", index);
    else if (json_is_true(json_object_get(report, "searchable")))
        print_line("The postings are embedded, under index/.");
    if (json_object_get(report, "partitions"))
        print_line(
            "It has %s with %s each, and takes %s on %s.",
            counted(json_count_of(report, "partitions"), "partition", "partitions").text,
            counted(json_count_of(report, "mirrors"), "mirror", "mirrors").text,
            size_text(json_count_of(report, "bytes")).text,
            counted(json_array_size(json_object_get(report, "nodes")), "node", "nodes").text);
    const Json *troubles = json_object_get(report, "troubles");
    for (size_t i = 0; i < json_array_size(troubles); i++)
        print_line("  %s", json_text_of(json_array_get(troubles, i), "reason"));
}

static bool change(Archive *archive, const char *verb, const char *name, GError **error)
{
    interrupt_catch_signals();
    g_auto(Fd) lock = archive_writable(archive, error)
                          ? archive_lock(archive, LOCK_INGEST, LOCK_PATIENT, error)
                          : -1;
    if (lock < 0)
        return false;
    g_autoptr(Premises) premises = premises_of(archive);
    if (g_str_equal(verb, "adopt"))
        return cluster_adopt(premises, error);
    return (g_str_equal(verb, "drop") ? cluster_drop : cluster_forget)(premises, name, error);
}

static bool run(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, NULL, 0, 2, error))
        return false;
    const char *verb = invocation->count ? invocation->operands[0] : "show";
    const char *name = invocation->count == 2 ? invocation->operands[1] : NULL;
    bool showing = g_str_equal(verb, "show"), bare = showing || g_str_equal(verb, "adopt");
    if (!bare && !g_str_equal(verb, "drop") && !g_str_equal(verb, "forget"))
        return invocation_refuse(invocation, error, "there is no 'cluster %s'", verb);
    if (bare == (name != NULL))
        return invocation_refuse(invocation, error, "'cluster %s' takes %s name", verb,
                                 bare ? "no" : "a");
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    g_autoptr(Premises) premises = archive ? premises_of(archive) : NULL;
    g_autoptr(Json) report = archive && (showing || change(archive, verb, name, error))
                                 ? cluster_examine(premises, error)
                                 : NULL;
    if (!report)
        return false;
    if (invocation->json)
        print_json(report);
    else
        print_report(report);
    size_t troubles = json_array_size(json_object_get(report, "troubles"));
    return !showing || troubles == 0 ||
           fail(error, FAULT_FAILED, "the cluster needs attention, for %s",
                counted(troubles, "reason", "reasons").text);
}

const Command command_cluster = {
    "cluster", "show | adopt | drop INDEX | forget INDEX|NODE",
    "Show how the index stands in its OpenSearch cluster, and see to what is left there\n\n"
    "To move the index, set cluster.nodes in config/settings.conf, or empty it, and then run\n"
    "'muniment config apply' and 'muniment rebuild'. 'adopt' is for an archive that was moved to\n"
    "another disk. 'drop' deletes an index that this folder does not use. 'forget' says that an\n"
    "index is another copy's or gone for good, or that a node's disks were wiped.",
    run};
