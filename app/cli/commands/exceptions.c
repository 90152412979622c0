#include "app/cli/commands.h"
#include "app/cli/inquiry_options.h"
#include "app/cli/output/hit_json.h"
#include "app/cli/reasons.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/url.h"

typedef enum { BY_REASON, BY_SOURCE, BY_CUSTODIAN, BY_TYPE, KEYS } Key;

static const char *const KEY_NAMES[] = {"reason", "source", "custodian", "type", NULL};

/* The values of the keys that are grouped by; the others, and a missing custodian, are NULL. */
typedef struct {
    char *values[KEYS];
    uint64_t count;
} Group;

typedef struct {
    InquiryOptions asked;
    bool json, listing;
    char *wanted[KEYS];
    char *wanted_path; /* the wanted source, if that is a folder's path as typed */
    uint64_t unwanted;
    bool by[KEYS];
    GTree *groups; /* of Group */
} Request;

static int compare_groups(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    int order = 0;
    for (Key key = 0; key < KEYS && order == 0; key++)
        order = g_strcmp0(((const Group *)a)->values[key], ((const Group *)b)->values[key]);
    return order;
}

static void free_group(void *group)
{
    for (Key key = 0; key < KEYS; key++)
        g_free(((Group *)group)->values[key]);
    g_free(group);
}

static void request_clear(Request *request)
{
    for (Key key = 0; key < KEYS; key++)
        g_free(request->wanted[key]);
    g_free(request->wanted_path);
    inquiry_options_clear(&request->asked);
    g_tree_unref(request->groups);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool is_wanted(const char *wanted, const char *value)
{
    if (!wanted || !value || !g_utf8_validate(wanted, -1, NULL) ||
        !g_utf8_validate(value, -1, NULL))
        return !wanted || g_strcmp0(wanted, value) == 0;
    g_autofree char *first = g_utf8_casefold(wanted, -1), *second = g_utf8_casefold(value, -1);
    return g_str_equal(first, second);
}

static void count_in_group(Request *request, const char *const *values)
{
    Group sought = {0};
    for (Key key = 0; key < KEYS; key++)
        sought.values[key] = request->by[key] ? (char *)values[key] : NULL;
    Group *group = g_tree_lookup(request->groups, &sought);
    if (!group) {
        group = g_new0(Group, 1);
        for (Key key = 0; key < KEYS; key++)
            group->values[key] = g_strdup(sought.values[key]);
        g_tree_insert(request->groups, group, group);
    }
    group->count++;
}

static bool on_exception(void *context, const Hit *hit, GError **error)
{
    Request *request = context;
    const Item *item = hit->item;
    const char *values[KEYS] = {item->reason, hit->record->source, hit->custodian, item->type};
    for (Key key = 0; key < KEYS; key++) {
        if (!is_wanted(request->wanted[key], values[key]) &&
            !(key == BY_SOURCE && is_wanted(request->wanted_path, values[key]))) {
            request->unwanted++;
            return true;
        }
    }
    count_in_group(request, values);
    if (request->listing && request->json) {
        g_autoptr(Json) object = hit_json(hit);
        print_json(object);
    } else if (request->listing) {
        print_line("%-10s  %-12s  %s%s%s: %s%s", id_text(hit->id).text, item->reason,
                   hit->record->path, item->number ? " > " : "", item->number ? item->name : "",
                   item->message ? item->message : item->type,
                   item->copied ? "; a copy is attached" : "");
    }
    return output_check(error);
}

static void print_json_group(const Request *request, const Group *group)
{
    g_autoptr(Json) object = json_object();
    for (Key key = 0; key < KEYS; key++)
        if (request->by[key])
            json_put(object, KEY_NAMES[key], json_of_bytes(group->values[key]));
    json_put(object, "count", json_of_count(group->count));
    print_json(object);
}

static void print_group(const Request *request, const Group *group, const Group *before)
{
    const char *reason = group->values[BY_REASON];
    if (reason && (!before || !g_str_equal(reason, before->values[BY_REASON])))
        print_line("%s: %s", reason, reason_cure(reason) ? reason_cure(reason) : "");
    g_autoptr(GString) rest = g_string_new(NULL);
    for (Key key = BY_REASON + 1; key < KEYS; key++)
        if (request->by[key])
            g_string_append_printf(rest, "  %s%s", group->values[key] ? "" : "no ",
                                   group->values[key] ? group->values[key] : KEY_NAMES[key]);
    print_line("%10s%s", count_text(group->count).text, rest->str);
}

static void print_groups(const Request *request)
{
    if (request->listing && g_tree_nnodes(request->groups))
        print_raw("\n");
    const Group *before = NULL;
    for (GTreeNode *at = g_tree_node_first(request->groups); at; at = g_tree_node_next(at)) {
        if (request->json)
            print_json_group(request, g_tree_node_value(at));
        else
            print_group(request, g_tree_node_value(at), before);
        before = g_tree_node_value(at);
    }
}

static bool parse_keys(const Invocation *invocation, const char *list, Request *request,
                       GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; name == names || *name; name++) {
        Key key = 0;
        while (*name && key < KEYS && g_ascii_strcasecmp(g_strstrip(*name), KEY_NAMES[key]) != 0)
            key++;
        if (!*name || key == KEYS)
            return invocation_refuse(invocation, error,
                                     "--by takes some of reason,source,custodian,type");
        request->by[key] = true;
    }
    return true;
}

static bool parse(Invocation *invocation, Request *request, GError **error)
{
    g_autofree char *by = NULL;
    gboolean summary = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("summary", &summary, "Only count them, by reason, source and custodian"),
        OPTION_TEXT("by", &by, "KEYS", "Only count them, by some of reason,source,custodian,type"),
        OPTION_TEXT("reason", &request->wanted[BY_REASON], "REASON", "Only those with this reason"),
        OPTION_TEXT("source", &request->wanted[BY_SOURCE], "NAME", "Only those of this source"),
        OPTION_TEXT("custodian", &request->wanted[BY_CUSTODIAN], "NAME",
                    "Only those of this custodian"),
        OPTIONS_SCOPE(&request->asked),
        {0},
    };
    if (!invocation_parse(invocation, options, 0, 0, error))
        return false;
    const char *source = request->wanted[BY_SOURCE];
    request->wanted_path = source ? place_resolve(source) : NULL;
    request->json = invocation->json;
    request->listing = !summary && !by;
    return reason_check(request->wanted[BY_REASON], error) &&
           parse_keys(invocation, by ? by : "reason,source,custodian", request, error);
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(Request) request = {.groups = g_tree_new_full(compare_groups, NULL, free_group, NULL)};
    if (!parse(invocation, &request, error) ||
        !inquiry_open(&request.asked, invocation, NULL, error))
        return false;
    Searcher *searcher = request.asked.searcher;
    g_autofree char *typed = request.wanted[BY_CUSTODIAN];
    request.wanted[BY_CUSTODIAN] =
        g_strdup(custodians_person(searcher_custodians(searcher), typed));
    g_autoptr(Scope) scope = scope_open(searcher, &request.asked.inquiry, error);
    const ItemSet *items = scope ? scope_unsearchable(scope, error) : NULL;
    if (!items || !searcher_each(searcher, items, on_exception, &request, error))
        return false;
    print_warnings(scope);
    uint64_t outside = index_exceptions(searcher_index(searcher)) - itemset_count(items);
    if (outside)
        notice("%s outside the scope", counted(outside, "more is", "more are").text);
    if (!request.listing || !request.json)
        print_groups(&request);
    /* A slip in a name must not pass for a clean result. */
    if (request.unwanted && !g_tree_nnodes(request.groups))
        notice("no exception fits, of %s in the scope; 'muniment exceptions --summary' shows "
               "their reasons, sources and custodians",
               count_text(request.unwanted).text);
    return !searcher_shortfall(searcher) ||
           fail(error, FAULT_FAILED, "these may not be all: %s", searcher_shortfall(searcher));
}

const Command command_exceptions = {"exceptions", "",
                                    "List the items that are not wholly searchable, and why", run};
