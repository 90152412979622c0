/* One file defines each. app/cli/commands/net_commands.c describes them. */
#pragma once
#include "app/cli/invocation.h"

CommandFunc run_alert;
CommandFunc run_location, run_search_outside;
CommandFunc run_verify, run_volume, run_replicate, run_restore, run_drill, run_repair, run_stamp,
    run_witness, run_ingest_remote, run_source, run_crawl, run_daemon, run_offload, run_serve;
