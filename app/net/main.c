#include "app/cli/commands.h"
#include "app/cli/program.h"
#include "app/net/cluster_relay.h"
#include "app/net/commands.h"
#include "discovery/cluster/frames.h"

int main(int argc, char **argv)
{
    static const NetCommand commands[] = {
        {&command_alert, run_alert},           {&command_verify, run_verify},
        {&command_volume, run_volume},         {&command_replicate, run_replicate},
        {&command_restore, run_restore},       {&command_drill, run_drill},
        {&command_repair, run_repair},         {&command_stamp, run_stamp},
        {&command_witness, run_witness},       {&command_ingest, run_ingest_remote},
        {&command_source, run_source},         {&command_crawl, run_crawl},
        {&command_daemon, run_daemon},         {&command_offload, run_offload},
        {&command_serve, run_serve},           {&command_location, run_location},
        {&command_search, run_search_outside}, {0},
    };
    if (argc == 2 && g_str_equal(argv[1], RELAY_OPTION))
        cluster_relay_run();
    return program_run(argc, argv, commands);
}
