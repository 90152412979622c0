#include "app/cli/meter.h"

#include "app/cli/output.h"
#include "base/interrupt.h"
#include "base/relay.h"
#include "base/size.h"

#include <inttypes.h>
#include <unistd.h>

enum { TICK = G_USEC_PER_SEC / 4, WINDOW = 80 /* ticks over which the rate is taken */ };

typedef struct {
    int64_t time;
    uint64_t done, bytes;
} Sample;

struct Meter {
    GArray *stages; /* of MeterStage */
    Relay stop;
    GThread *thread;
    const MeterStage *shown;
    Sample samples[WINDOW];
    size_t taken; /* of the stage shown */
};

static MeterFunc *diversion;

void meter_divert(MeterFunc *show)
{
    diversion = show;
}

static bool meter_wanted(void)
{
    return diversion || (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0);
}

static double seconds_left(uint64_t done, uint64_t total, double rate)
{
    return total > done && rate > 0 ? (double)(total - done) / rate : 0;
}

static void append_pace(GString *line, const MeterStage *stage, Sample then, Sample now)
{
    const Progress *progress = stage->progress;
    double seconds = (double)(now.time - then.time) / G_USEC_PER_SEC;
    double byte_rate = now.bytes > then.bytes ? (double)(now.bytes - then.bytes) / seconds : 0;
    double rate = (double)(now.done - then.done) / seconds;
    if (now.bytes)
        g_string_append_printf(line, ", %s/s", size_text((uint64_t)byte_rate / stage->passes).text);
    else
        g_string_append_printf(line, ", %s/s", count_text((uint64_t)rate).text);
    double left = progress->bytes_total ? seconds_left(now.bytes, progress->bytes_total, byte_rate)
                                        : seconds_left(now.done, progress->total, rate);
    uint64_t whole = (uint64_t)MIN(left + 0.999, 1e9);
    if (whole >= 3600)
        g_string_append_printf(line, ", %" PRIu64 " h %02" PRIu64 " min left", whole / 3600,
                               whole / 60 % 60);
    else if (whole)
        g_string_append_printf(line, ", %" PRIu64 ":%02" PRIu64 " left", whole / 60, whole % 60);
}

static void draw(Meter *meter, const MeterStage *stage, bool visible)
{
    const Progress *progress = stage->progress;
    Sample now = {g_get_monotonic_time(), progress->done, progress->bytes_done};
    if (stage != meter->shown)
        meter->taken = 0;
    meter->shown = stage;
    Sample then = meter->samples[meter->taken < WINDOW ? 0 : meter->taken % WINDOW];
    meter->samples[meter->taken++ % WINDOW] = now;

    g_autoptr(GString) line = g_string_new(interrupt_requested() ? "Stopping" : stage->doing);
    uint64_t total = progress->total, bytes_total = progress->bytes_total;
    if (stage->things)
        g_string_append_printf(line, " %s%s%s %s", count_text(now.done).text, total ? " of " : "",
                               total ? count_text(total).text : "", stage->things);
    if (bytes_total)
        g_string_append_printf(line, " (%.0f%%)",
                               MIN(100 * (double)now.bytes / (double)bytes_total, 99));
    if (meter->taken > 1)
        append_pace(line, stage, then, now);
    if (diversion)
        diversion(line->str, bytes_total ? (double)now.bytes / (double)bytes_total
                             : total     ? (double)now.done / (double)total
                                         : -1);
    else if (visible)
        print_footer(line->str);
}

static void *run(void *context)
{
    Meter *meter = context;
    bool visible = false; /* work that ends within a tick shows nothing */
    do {
        const MeterStage *stage = (const MeterStage *)meter->stages->data;
        const MeterStage *end = stage + meter->stages->len;
        while (stage < end && stage->progress->finished)
            stage++;
        if (stage < end)
            draw(meter, stage, visible);
        visible = true;
    } while (!relay_wait_for(&meter->stop, (RelayState){0}, TICK));
    print_footer(NULL);
    return NULL;
}

Meter *meter_start(const MeterStage *stages, size_t count)
{
    if (!meter_wanted())
        return NULL;
    Meter *meter = g_new0(Meter, 1);
    meter->stages = g_array_new(false, false, sizeof(MeterStage));
    g_array_append_vals(meter->stages, stages, (unsigned)count);
    meter->thread = g_thread_new("meter", run, meter);
    return meter;
}

void meter_stop(Meter *meter)
{
    relay_close(&meter->stop);
    g_thread_join(meter->thread);
    relay_clear(&meter->stop);
    g_array_unref(meter->stages);
    g_free(meter);
}
