/* `ingest --load-file`: takes in a production that another party delivered. */
#pragma once
#include "app/cli/ingest_options.h"

bool ingest_load_file(Invocation *invocation, const IngestOptions *options,
                      PipelineCommand *command, GError **error);
