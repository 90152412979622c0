/* The stages of the pipeline, as the commands that run it show them. */
#pragma once
#include "app/cli/meter.h"
#include "app/pipeline.h"

static inline Meter *pipeline_meter_start(const PipelineProgress *progress)
{
    const MeterStage stages[] = {
        {"Cataloguing", "entries", &progress->catalog, 1},
        {"Capturing", "files", &progress->capture, CRAWL_PASSES},
        {"Reading text", "records", &progress->extraction, 1},
        {"Indexing", "entries", &progress->indexing, 1},
        {"Reading again", "items", &progress->rereading, 1},
        {"Reading scans", "items", &progress->ocr, 1},
    };
    return meter_start(stages, G_N_ELEMENTS(stages));
}
