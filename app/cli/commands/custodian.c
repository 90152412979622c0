#include "app/cli/commands.h"
#include "archive/catalog/custodians.h"
#include "archive/writer.h"
#include "base/name.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/text_tree.h"
#include "base/url.h"

typedef struct {
    const Invocation *invocation;
    Catalog *catalog;
    Custodians *custodians;
    char *reason;
    /* Which records a correction is of, if not named one by one. */
    char *path, *from;
    NumberSet *chosen;
    GTree *counts; /* name, or "" for none, to its number of records */
} Work;

static void work_clear(Work *work)
{
    g_clear_pointer(&work->custodians, custodians_free);
    g_clear_pointer(&work->catalog, catalog_free);
    g_free(work->reason);
    g_free(work->path);
    g_free(work->from);
    numberset_free(work->chosen);
    g_tree_unref(work->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static uint64_t count_of(const Work *work, const char *name)
{
    const uint64_t *count = g_tree_lookup(work->counts, name);
    return count ? *count : 0;
}

static bool survey_record(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    Work *work = context;
    const char *current = custodians_of(work->custodians, record), *name = current ? current : "";
    if (!g_tree_lookup(work->counts, name))
        g_tree_insert(work->counts, g_strdup(name), g_new0(uint64_t, 1));
    ++*(uint64_t *)g_tree_lookup(work->counts, name);
    if ((work->path || work->from) && (!work->path || place_is_within(record->path, work->path)) &&
        (!work->from || g_str_equal(name, work->from)))
        numberset_add(work->chosen, record->entry);
    return true;
}

/* From each person to an array of the names that their records have. */
static GTree *names_by_person(const Work *work)
{
    GTree *people = text_tree_new((GDestroyNotify)g_ptr_array_unref);
    for (GTreeNode *node = g_tree_node_first(work->counts); node; node = g_tree_node_next(node)) {
        const char *person = custodians_person(work->custodians, g_tree_node_key(node));
        if (!g_tree_lookup(people, person))
            g_tree_insert(people, g_strdup(person), g_ptr_array_new_null_terminated(1, NULL, true));
        g_ptr_array_add(g_tree_lookup(people, person), g_tree_node_key(node));
    }
    return people;
}

static bool list(Work *work, GError **error)
{
    g_autoptr(GTree) people = names_by_person(work);
    for (GTreeNode *node = g_tree_node_first(people); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        const GPtrArray *recorded = g_tree_node_value(node);
        uint64_t records = 0;
        for (unsigned i = 0; i < recorded->len; i++)
            records += count_of(work, recorded->pdata[i]);
        g_autofree char *all = g_strjoinv(", ", (char **)recorded->pdata);
        bool joined = !g_str_equal(all, name);
        g_autoptr(Json) object = json_object();
        json_put(object, "name", json_of_bytes(*name ? name : NULL));
        json_put(object, "records", json_of_count(records));
        if (joined)
            json_put(object, "recorded_as", json_of_texts(recorded));
        if (work->invocation->json)
            print_json(object);
        else
            print_line("%10s  %s%s%s", count_text(records).text, *name ? name : "(none)",
                       joined ? ", recorded as " : "", joined ? all : "");
    }
    return custodians_check(work->custodians, error) && catalog_check_current(work->catalog, error);
}

static void report(const Work *work, uint64_t records, const char *to)
{
    g_autoptr(Json) object = json_object();
    json_put(object, "records", json_of_count(records));
    json_put(object, "custodian", json_of_bytes(to));
    if (work->invocation->json)
        print_json(object);
    else
        print_line("%s now %s's.", counted(records, "more record is", "more records are").text, to);
}

static bool choose_named(Work *work, GError **error)
{
    g_auto(Event) capture = {0};
    for (char **operand = work->invocation->operands + 2; *operand; operand++) {
        Id id;
        if (!id_parse(&id, *operand, error) ||
            !archive_record(catalog_archive(work->catalog), id, &capture, error))
            return false;
        if (id.item)
            return fail(error, FAULT_REFUSED,
                        "%s has the custodian of the record that holds it; correct %s", *operand,
                        id_text((Id){id.epoch, id.entry, 0}).text);
        numberset_add(work->chosen, id.entry);
    }
    return numberset_count(work->chosen) ||
           fail(error, FAULT_REFUSED,
                "no record fits --path and --from; 'muniment custodian list' shows the names");
}

static bool correct(Work *work, GError **error)
{
    g_autofree char *to = name_parse(work->invocation->operands[1], "a custodian", error);
    g_autoptr(Writer) writer =
        to && choose_named(work, error) ? writer_open(work->catalog, error) : NULL;
    if (!writer)
        return false;
    g_auto(Record) record = {0};
    uint64_t changed = 0;
    for (uint64_t entry = 0; numberset_next(work->chosen, &entry); entry++) {
        if (!catalog_record(work->catalog, entry, &record, error))
            return false;
        Reassignment move = {custodians_of(work->custodians, &record), to, work->reason};
        if (g_strcmp0(move.from, to) == 0)
            continue;
        if (!writer_add(writer, ACTION_CUSTODIAN_CORRECTED, entry, &move, error) ||
            (writer_due(writer) && !writer_commit(writer, NULL, error)))
            return false;
        changed++;
    }
    if (!writer_commit(writer, NULL, error))
        return false;
    report(work, changed, to);
    return true;
}

static bool merge(Work *work, GError **error)
{
    g_autofree char *from = name_parse(work->invocation->operands[1], "a custodian", error);
    g_autofree char *into =
        from ? name_parse(work->invocation->operands[2], "a custodian", error) : NULL;
    if (!into)
        return false;
    if (g_str_equal(from, into))
        return fail(error, FAULT_REFUSED, "'%s' is named twice; give two custodians", from);
    if (count_of(work, from) == 0)
        return fail(error, FAULT_REFUSED,
                    "no record has the custodian '%s'; 'muniment custodian list' shows the names",
                    from);
    const char *current = custodians_current_name(work->custodians, into);
    if (!g_str_equal(current, into) && !g_str_equal(current, from))
        return fail(error, FAULT_REFUSED, "'%s' was merged into '%s'; merge into that", into,
                    current);
    if (count_of(work, into) == 0)
        notice("no record had the custodian '%s', so this renames '%s'", into, from);
    g_autoptr(Writer) writer = writer_open(work->catalog, error);
    if (!writer ||
        !writer_add(writer, ACTION_CUSTODIANS_MERGED, 0, &(Reassignment){from, into, work->reason},
                    error) ||
        !writer_commit(writer, NULL, error))
        return false;
    report(work, count_of(work, from), into);
    return true;
}

typedef bool Verb(Work *work, GError **error);

static Verb *choose_verb(const Work *work)
{
    const Invocation *invocation = work->invocation;
    const char *word = invocation->operands[0];
    bool selects = work->path || work->from;
    if (g_str_equal(word, "list") && invocation->count == 1 && !selects)
        return list;
    if (g_str_equal(word, "merge") && invocation->count == 3 && !selects)
        return merge;
    if (g_str_equal(word, "correct") && (selects ? invocation->count == 2 : invocation->count > 2))
        return correct;
    return NULL;
}

static bool normalise_selection(Work *work, GError **error)
{
    g_autofree char *path = g_steal_pointer(&work->path);
    g_autofree char *from = g_steal_pointer(&work->from);
    work->path = path ? place_resolve(path) : NULL;
    work->from = from ? name_parse(from, "a custodian", error) : NULL;
    return !from || work->from;
}

static bool run(Invocation *invocation, GError **error)
{
    g_autoptr(Archive) archive = NULL;
    g_auto(Work) work = {
        .invocation = invocation, .chosen = numberset_new(), .counts = text_tree_new(g_free)};
    const GOptionEntry options[] = {
        OPTION_TEXT("reason", &work.reason, "TEXT", "Why, for the ledger"),
        OPTION_TEXT("path", &work.path, "PATH", "Correct all versions at or below this path"),
        OPTION_TEXT("from", &work.from, "NAME", "Correct the records that have this custodian"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, UINT_MAX, error))
        return false;
    Verb *verb = choose_verb(&work);
    if (!verb)
        return invocation_refuse(invocation, error, "these arguments do not fit together");
    if (verb != list &&
        !(work.reason && *g_strstrip(work.reason) && g_utf8_validate(work.reason, -1, NULL)))
        return fail(error, FAULT_REFUSED, "the ledger records why; give --reason TEXT");
    archive = normalise_selection(&work, error) ? invocation_open(invocation, error) : NULL;
    if (!archive)
        return false;
    work.catalog =
        verb == list ? catalog_open(archive, error) : catalog_open_writable(archive, NULL, error);
    work.custodians = work.catalog ? custodians_load(work.catalog, error) : NULL;
    return work.custodians && catalog_each_record(work.catalog, 0, survey_record, &work, error) &&
           verb(&work, error);
}

const Command command_custodian = {
    "custodian", "list | correct NAME ID... | merge FROM INTO",
    "List the custodians, correct a record's, or merge two\n\n"
    "A correction takes --path or --from in place of ids. Each change is a ledger event.",
    run};
