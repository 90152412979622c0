/* What the commands that read items again share. */
#pragma once
#include "app/cli/pipeline_command.h"

/* Opens the archive, takes the ingest lock, and finishes what earlier runs left. */
bool rereading_begin(PipelineCommand *command, const Invocation *invocation, GError **error);

/* Finds the item that an id or a path names, as item_locate does, unless it is superseded. */
bool rereading_operand(Catalog *catalog, const char *text, Id *id, Outline **outline,
                       GError **error);

/* Says what has come of it. */
bool rereading_report(PipelineCommand *command, const Invocation *invocation, GError **error);
