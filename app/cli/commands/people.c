#include "app/cli/commands.h"
#include "app/cli/commands/people_request.h"
#include "app/cli/output/fault_place.h"
#include "app/cli/verb.h"
#include "app/cli/visitor.h"
#include "base/notice.h"
#include "base/size.h"

static void request_clear(PeopleRequest *request)
{
    g_clear_pointer(&request->parties, parties_free);
    g_clear_pointer(&request->gallery, gallery_unref);
    if (request->result)
        result_free(request->result);
    else if (request->scope)
        scope_free(request->scope);
    inquiry_options_clear(&request->asked);
    char *texts[] = {request->department, request->skill,     request->group, request->person,
                     request->writer,     request->recipient, request->limit};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PeopleRequest, request_clear)

bool people_open(PeopleRequest *request, char **query, GError **error)
{
    InquiryOptions *asked = &request->asked;
    request->most = UINT64_MAX;
    if (!option_number("limit", request->limit, 0, &request->most, error) ||
        !inquiry_open(asked, request->invocation, query, error))
        return false;
    if (asked->query && !(request->result = result_find(asked->searcher, &asked->inquiry, error)))
        return show_fault_place(asked);
    request->scope = request->result ? request->result->scope
                                     : scope_open(asked->searcher, &asked->inquiry, error);
    request->gallery = request->scope ? gallery_open(request->scope, error) : NULL;
    request->parties = request->gallery ? parties_new(request->gallery) : NULL;
    return request->parties;
}

bool people_conclude(const PeopleRequest *request, uint64_t rows, GError **error)
{
    print_warnings(request->scope);
    if (rows > request->most)
        notice("showing %s of %s", count_text(request->most).text, count_text(rows).text);
    if (request->result)
        print_tally(request->result);
    else
        visitor_note_hits(rows);
    return aliases_check(gallery_aliases(request->gallery), error) &&
           check_searched_all(request->asked.searcher, error);
}

Json *party_json(const Party *party)
{
    return json_pack("{so so so sb}", "person", json_of_bytes(party->handle), "name",
                     json_of_bytes(party->name), "address", json_of_bytes(party->address),
                     "in_directory", party->person != NULL);
}

char *party_text(const Party *party)
{
    return party->name && party->address ? g_strdup_printf("%s <%s>", party->name, party->address)
                                         : g_strdup(party->name ? party->name : party->handle);
}

#define OF_CARDS "matter no-matter as-of zone"
#define OF_FIGURES INQUIRY_OPTION_NAMES " limit"

static bool run(Invocation *invocation, GError **error)
{
    static const Verb verbs[] = {
        {"find", 0, UINT_MAX, OF_CARDS " department skill group exact in-documents limit",
         people_find},
        {"show", 1, UINT_MAX, OF_CARDS, people_show},
        {"experts", 0, UINT_MAX, OF_FIGURES, people_experts},
        {"contacts", 0, UINT_MAX, OF_FIGURES " person", people_contacts},
        {"documents", 0, UINT_MAX, OF_FIGURES " writer recipient", people_documents},
        {0},
    };
    g_auto(PeopleRequest) request = {.invocation = invocation};
    const GOptionEntry options[] = {
        OPTION_TEXT("department", &request.department, "WORDS", "Find those in this department"),
        OPTION_TEXT("skill", &request.skill, "WORDS", "Find those with this skill"),
        OPTION_TEXT("group", &request.group, "NAME", "Find those in this group, at any depth"),
        OPTION_FLAG("exact", &request.exact, "Find no name that only looks or sounds alike"),
        OPTION_FLAG("in-documents", &request.in_documents,
                    "Find the name among writers and recipients, not in a directory"),
        OPTION_TEXT("person", &request.person, "WHO", "Only this person's contacts"),
        OPTION_TEXT("writer", &request.writer, "WHO", "The documents that this person wrote"),
        OPTION_TEXT("recipient", &request.recipient, "WHO", "Of those, the messages to this one"),
        OPTION_TEXT("limit", &request.limit, "N", "Show the first N"),
        OPTIONS_INQUIRY(&request.asked),
        {0},
    };
    const Verb *verb = verb_parse(invocation, options, verbs, error);
    return verb && verb->run(&request, error);
}

const Command command_people = {
    "people", "find [NAME] | show WHO | experts QUERY | contacts [QUERY] | documents [QUERY]",
    "Find people, who wrote most on a subject, and who wrote to whom\n\n"
    "WHO is an address, an account, a name, or the id of a directory's card.\n"
    "'documents' lists what a figure of 'experts' or 'contacts' has counted.",
    run};
