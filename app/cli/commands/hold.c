#include "app/cli/commands.h"
#include "app/cli/matter_option.h"
#include "app/cli/output/hold_output.h"
#include "base/notice.h"
#include "base/timestamp.h"
#include "discovery/review/id_list.h"
#include "retention/holds/hold_change.h"
#include "retention/holds/notices.h"

/* An option that counts once is a list too, or a second would silently replace the first. */
typedef enum { CUSTODIAN, SOURCE, IDS, IDS_FROM, FROM, TO, QUERY, SYNTAX, ZONE, TERMS } Term;

typedef struct {
    const Invocation *invocation;
    Archive *archive;
    MatterOption matter_option;
    const char *matter;
    char *reason;
    char **terms[TERMS];
    gboolean all, linked, dry_run, records, csv;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->archive, archive_free);
    matter_option_clear(&request->matter_option);
    g_free(request->reason);
    for (Term term = 0; term < TERMS; term++)
        g_strfreev(request->terms[term]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static const char *only(const Request *request, Term term)
{
    return request->terms[term] ? request->terms[term][0] : NULL;
}

static bool read_ids(const Request *request, GArray *ids, GError **error)
{
    for (char **list = request->terms[IDS]; list && *list; list++) {
        g_auto(GStrv) words = g_strsplit_set(*list, ",; \t\r\n", -1);
        unsigned before = ids->len;
        for (char **word = words; *word; word++) {
            Id id;
            if (**word && !id_parse(&id, *word, NULL))
                return fail(error, FAULT_REFUSED,
                            "'%s' is not an id such as M1-42.3; a file of ids goes with --ids-from",
                            *word);
            if (**word)
                g_array_append_val(ids, id);
        }
        if (ids->len == before)
            return fail(error, FAULT_REFUSED, "--ids is empty; give ids such as M1-42,M1-57");
    }
    for (char **file = request->terms[IDS_FROM]; file && *file; file++)
        if (!id_list_load(*file, ids, error))
            return false;
    return true;
}

static void warn(Json *object, const GPtrArray *lines)
{
    if (!json_object_get(object, "warnings"))
        json_put(object, "warnings", json_array());
    for (unsigned i = 0; lines && i < lines->len; i++) {
        notice("%s", (const char *)lines->pdata[i]);
        json_array_append_new(json_object_get(object, "warnings"), json_of_bytes(lines->pdata[i]));
    }
}

static void report_placing(const Request *request, const HoldChange *change,
                           const HoldSurvey *survey)
{
    const Hold *hold = change->hold;
    g_autoptr(Json) object = hold_json(hold);
    json_put_survey(object, survey);
    json_put(object, "complete", json_boolean(survey && !searcher_shortfall(survey->searcher)));
    warn(object, change->warnings);
    warn(object, survey ? survey->warnings : NULL);
    if (request->invocation->json) {
        print_json(object);
        return;
    }
    g_autofree char *terms = hold_terms(hold);
    g_autofree char *where = hold->matter_name
                                 ? g_strdup_printf(" in the matter '%s'", hold->matter_name)
                                 : g_strdup("");
    print_line("%s the hold '%s'%s on %s.", request->dry_run ? "Would place" : "Placed", hold->name,
               where, terms);
    if (survey)
        print_survey(survey);
}

static bool place(Request *request, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(Id));
    if (!read_ids(request, ids, error))
        return false;
    HoldOrder order = {request->invocation->operands[1],
                       request->matter,
                       request->reason,
                       request->terms[CUSTODIAN],
                       request->terms[SOURCE],
                       only(request, FROM),
                       only(request, TO),
                       only(request, ZONE),
                       only(request, QUERY),
                       only(request, SYNTAX),
                       ids->len ? ids : NULL,
                       request->all,
                       request->linked,
                       request->dry_run};
    g_auto(HoldChange) change = {0};
    if (!hold_place(request->archive, &order, &change, error))
        return false;
    g_autoptr(Archive) again = archive_copy(request->archive);
    g_auto(HoldSurvey) survey = {0};
    g_autoptr(GError) cause = NULL;
    bool surveyed = hold_survey(again, change.hold, &survey, &cause);
    if (!surveyed && request->dry_run)
        return fail_with(error, &cause);
    report_placing(request, &change, surveyed ? &survey : NULL);
    if (!surveyed)
        notice("the hold is in force, but what it covers could not be shown: %s", cause->message);
    else if (searcher_shortfall(survey.searcher))
        notice("what the hold covers could not be shown in full: %s",
               searcher_shortfall(survey.searcher));
    if (surveyed && !request->dry_run &&
        !hold_pin(request->archive, change.hold, survey.coverage, &cause))
        notice("the hold is in force, but the list of what it covers today was not recorded: %s",
               cause->message);
    return true;
}

/* Only a hint, so a failure to read is passed over. */
static void remind_of_notices(Archive *archive, const Hold *released)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, NULL);
    g_autoptr(Notices) notices = catalog ? notices_load(catalog, NULL) : NULL;
    const Hold *hold = notices ? holds_get(notices->holds, released->placed.entry) : NULL;
    g_autoptr(GPtrArray) told = hold ? notices_recipients(notices, hold) : NULL;
    if (told && told->len)
        notice("%s notice of this hold; 'muniment notice release' tells them that it has ended",
               counted(told->len, "custodian has had", "custodians have had").text);
}

static bool release(Request *request, GError **error)
{
    g_auto(HoldChange) change = {0};
    if (!hold_release(request->archive, request->invocation->operands[1], request->matter,
                      request->reason, &change, error))
        return false;
    g_autoptr(Json) object = hold_json(change.hold);
    if (request->invocation->json)
        print_json(object);
    else
        print_line("Released the hold '%s'. Nothing was destroyed; its records follow the policy "
                   "and any other holds.",
                   change.hold->name);
    remind_of_notices(request->archive, change.hold);
    return true;
}

static void print_listed(const Hold *hold, bool json)
{
    g_autoptr(Json) object = hold_json(hold);
    g_autofree char *terms = hold_terms(hold);
    if (json)
        print_json(object);
    else
        print_line("%-16s %.10s  %-8s  %-12s  %s", hold->name,
                   timestamp_text(hold->placed.time).text,
                   hold_is_in_force(hold) ? "in force" : "released",
                   hold->matter_name ? hold->matter_name : "-", terms);
}

static bool list(Request *request, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Holds) holds = catalog ? holds_load(catalog, error) : NULL;
    const Named *matter = NULL;
    if (!holds || !definitions_matter(holds->definitions, request->matter, &matter, error))
        return false;
    uint64_t shown = 0, elsewhere = 0;
    for (unsigned i = 0; i < holds->all->len; i++) {
        const Hold *hold = holds->all->pdata[i];
        if (matter && hold->matter != named_number(matter)) {
            elsewhere += hold_is_in_force(hold);
        } else if (request->all || hold_is_in_force(hold)) {
            print_listed(hold, request->invocation->json);
            shown++;
        }
    }
    if (!holds_check_whole(catalog, error))
        return false;
    if (elsewhere)
        notice("%s in force outside this matter; --no-matter lists all",
               counted(elsewhere, "hold is", "holds are").text);
    else if (!shown && !request->invocation->json)
        notice("no hold is in force");
    return true;
}

static bool show(Request *request, GError **error)
{
    bool json = request->invocation->json, alone = request->records || request->csv;
    g_autoptr(Catalog) catalog = catalog_open(request->archive, error);
    g_autoptr(Holds) holds = catalog ? holds_load(catalog, error) : NULL;
    const Hold *hold = holds ? holds_find(holds, request->invocation->operands[1], error) : NULL;
    if (!hold || !hold_check_matter(holds, hold, request->matter, error))
        return false;
    bool in_force = hold_is_in_force(hold);
    if (alone && !in_force)
        return fail(error, FAULT_REFUSED, "the hold '%s' was released, so it keeps no record",
                    hold->name);
    if (!json && !alone)
        print_hold(hold);
    g_auto(HoldSurvey) survey = {0};
    if (in_force && !hold_survey(request->archive, hold, &survey, error))
        return false;
    g_autoptr(Json) object = hold_json(hold);
    json_put_survey(object, in_force ? &survey : NULL);
    warn(object, survey.warnings);
    if (json && !alone)
        print_json(object);
    else if (in_force && !alone)
        print_survey(&survey);
    if (!in_force)
        return true;
    return ((json && !alone) || print_held(&survey, json, request->csv, error)) &&
           (!searcher_shortfall(survey.searcher) ||
            fail(error, FAULT_FAILED, "this may not be all: %s",
                 searcher_shortfall(survey.searcher)));
}

typedef bool Verb(Request *request, GError **error);

static Verb *choose_verb(const Request *request)
{
    const Invocation *invocation = request->invocation;
    const char *word = invocation->operands[0];
    bool named = invocation->count == 2, lists = request->records || request->csv;
    bool terms = request->dry_run || request->linked;
    for (Term term = 0; term < TERMS; term++)
        terms |= request->terms[term] != NULL;
    if (g_str_equal(word, "place") && named && !lists)
        return place;
    if (g_str_equal(word, "release") && named && !terms && !request->all && !lists)
        return release;
    if (g_str_equal(word, "list") && !named && !terms && !request->reason && !lists)
        return list;
    if (g_str_equal(word, "show") && named && !terms && !request->all && !request->reason)
        return show;
    return NULL;
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.invocation = invocation};
    char ***terms = request.terms;
    const GOptionEntry options[] = {
        OPTION_TEXTS("custodian", &terms[CUSTODIAN], "NAME", "This person's records; repeatable"),
        OPTION_TEXTS("source", &terms[SOURCE], "NAME", "A source, by name or path; repeatable"),
        OPTION_TEXTS("ids", &terms[IDS], "IDS", "Also these records, with commas between"),
        OPTION_TEXTS("ids-from", &terms[IDS_FROM], "FILE", "Also those in a list or a CSV file"),
        OPTION_TEXTS("from", &terms[FROM], "DATE", "What is dated then or later, and the undated"),
        OPTION_TEXTS("to", &terms[TO], "DATE", "What is dated then or earlier, and the undated"),
        OPTION_TEXTS("query", &terms[QUERY], "QUERY", "What this finds, and the unsearchable"),
        OPTION_TEXTS("syntax", &terms[SYNTAX], "NAME", "Of the query: dtsearch or kql"),
        OPTION_TEXTS("zone", &terms[ZONE], "ZONE", "Of the dates; else the matter's, else UTC"),
        OPTION_FLAG("all", &request.all, "Keep every record; with list, show released holds too"),
        OPTION_TEXT("reason", &request.reason, "TEXT", "Why it is placed or released"),
        OPTION_FLAG("linked", &request.linked, "Also keep the documents that its messages link to"),
        OPTION_FLAG("dry-run", &request.dry_run, "Show what it would cover, and place nothing"),
        OPTION_FLAG("records", &request.records, "With show: only its records, one a line"),
        OPTION_FLAG("csv", &request.csv, "With show: its records, for a spreadsheet"),
        OPTIONS_MATTER(&request.matter_option),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 2, error) ||
        !invocation_check_format(invocation, request.csv, error) ||
        !matter_option_read(&request.matter_option, &request.matter, error))
        return false;
    Verb *verb = choose_verb(&request);
    if (!verb)
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    for (Term term = FROM; term < TERMS; term++)
        if (terms[term] && terms[term][1])
            return invocation_refuse(invocation, error, "--%s is given twice",
                                     options[term].long_name);
    request.archive = invocation_open(invocation, error);
    return request.archive && verb(&request, error);
}

const Command command_hold = {
    "hold", "place NAME | release NAME | list | show NAME",
    "Keep records from every kind of destruction, until the hold is released\n\n"
    "  muniment hold place acme --matter Acme --reason 'Suit filed' --custodian lee --from 2019\n"
    "  muniment hold release acme --reason 'Settled'\n\n"
    "Several custodians are alternatives, and so are several sources. Custodians, sources, dates\n"
    "and the query narrow one another. Ids add to all that.\n"
    "A hold also keeps what arrives later, every version and family of what it covers, and what\n"
    "cannot be searched. Releasing one destroys nothing.",
    run};
