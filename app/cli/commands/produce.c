#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/meter.h"
#include "app/cli/output/production_output.h"
#include "app/cli/passwords.h"
#include "base/encoding.h"
#include "base/interrupt.h"
#include "discovery/produce/producing.h"
#include "discovery/review/desk.h"

typedef struct {
    InquiryOptions asked;
    char *query, *tag, *out, *prefix, *profile, *legend, *first, *passwords;
    gboolean alone, draft, review, again, accept;
} Options;

static void options_clear(Options *options)
{
    char *texts[] = {options->query,   options->tag,    options->out,   options->prefix,
                     options->profile, options->legend, options->first, options->passwords};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    inquiry_options_clear(&options->asked);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool check_options(const Invocation *invocation, const Options *options, uint64_t *first,
                          GError **error)
{
    if (options->query && options->tag)
        return invocation_refuse(invocation, error,
                                 "give --query or --tag; for both, write tag:NAME AND ...");
    if (options->review && (options->draft || options->prefix || options->first || options->legend))
        return invocation_refuse(invocation, error,
                                 "a review export has no draft, Bates numbers or legend");
    if (options->first && !(decimal_parse(options->first + strspn(options->first, "0"), first) &&
                            *first < G_MAXINT64 / 2))
        return invocation_refuse(invocation, error, "--first takes the digits of a number, from 1");
    return options->out || options->draft ||
           invocation_refuse(invocation, error, "give a new folder with --out");
}

static bool read_inquiry(Options *options, GError **error)
{
    g_autofree char *tag = options->tag ? queryable_name_parse(options->tag, "a tag", error) : NULL;
    g_autofree char *tagged = tag ? g_strdup_printf("tag:\"%s\"", tag) : NULL;
    options->asked.families = !options->alone;
    return (tag || !options->tag) &&
           inquiry_read(&options->asked, (char *[]){tagged ? tagged : options->query, NULL}, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        OPTION_TEXT("query", &options.query, "QUERY", "Produce what this finds"),
        OPTION_TEXT("tag", &options.tag, "NAME", "Produce what has this tag"),
        OPTION_TEXT("out", &options.out, "DIR", "A new or empty folder"),
        OPTION_TEXT("prefix", &options.prefix, "TEXT",
                    "Of the Bates numbers; else the matter's last"),
        OPTION_TEXT("first", &options.first, "N", "Start at this number; else at the next"),
        OPTION_TEXT("profile", &options.profile, "WHICH", "default, sec, or a file"),
        OPTION_TEXT("legend", &options.legend, "TEXT", "At the foot of every page"),
        OPTION_FLAG("draft", &options.draft, "Spend no numbers; without --out, only count"),
        OPTION_FLAG(
            "review", &options.review,
            "For your own counsel: natives and text under their ids, with nothing withheld"),
        OPTION_FLAG("no-families", &options.alone, "Only the hits themselves"),
        OPTION_FLAG("again", &options.again, "Also what the matter has produced already"),
        OPTION_FLAG("accept-repeats", &options.accept,
                    "Finish although other documents repeat what is withheld or redacted"),
        OPTION_PASSWORDS(&options.passwords),
        OPTIONS_INQUIRY(&options.asked),
        {0},
    };
    uint64_t first = 0;
    if (!invocation_parse(invocation, entries, 1, 1, error) ||
        !check_options(invocation, &options, &first, error) || !read_inquiry(&options, error))
        return false;
    g_autofree char *passwords = passwords_load(options.passwords, error);
    if (!passwords || !(options.asked.archive = invocation_open(invocation, error)))
        return false;
    Progress counting = {0}, rendering = {0};
    ProductionOrder order = {invocation->operands[0],
                             options.out,
                             &options.asked.inquiry,
                             options.profile,
                             options.prefix,
                             options.legend,
                             first,
                             options.draft,
                             options.review,
                             options.again,
                             options.accept,
                             passwords,
                             &counting,
                             &rendering};
    const MeterStage stages[] = {{"Counting the pages of", "documents", &counting, 1},
                                 {"Writing", "documents", &rendering, 1}};
    g_autoptr(Json) report =
        json_pack("{s[] s[] sb}", "findings", "disagreements", "resumed", false);
    interrupt_catch_signals();
    Meter *meter = meter_start(stages, G_N_ELEMENTS(stages));
    bool done = production_make(options.asked.archive, &order, report, error);
    g_clear_pointer(&meter, meter_stop);
    if (json_object_get(report, "kind") && invocation->json)
        print_json(report);
    else if (json_object_get(report, "kind"))
        print_production(report, options.draft);
    return done;
}

const Command command_produce = {
    "produce", "NAME --query QUERY --prefix ABC --out DIR",
    "Deliver what a search finds: Bates-stamped images, natives, text, load files and proofs\n\n"
    "  muniment produce first --matter Acme --tag Responsive --draft\n"
    "  muniment produce first --matter Acme --tag Responsive --prefix ACME --out /media/first\n\n"
    "Families go with their hits. What is tagged Privileged is withheld, and redactions are burned "
    "in.\n"
    "One that was cut short goes on, with the same numbers, when it is run again.",
    run};
