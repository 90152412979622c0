#include "retention/plans/sentence.h"

#include "archive/catalog/documents.h"
#include "archive/destroyed.h"
#include "archive/media/offline.h"
#include "base/fault.h"
#include "base/text_tree.h"
#include "retention/plans/excerpt.h"
#include "retention/plans/judgement.h"
#include "retention/plans/plan_list.h"

/* The plan and its records, as one searcher has them. */
typedef struct {
    Plans *plans;
    const Plan *plan;
    PlanList *list;
    Judgement *judgement;
} Hearing;

static void hearing_clear(Hearing *hearing)
{
    g_clear_pointer(&hearing->judgement, judgement_free);
    g_clear_pointer(&hearing->list, plan_list_free);
    g_clear_pointer(&hearing->plans, plans_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hearing, hearing_clear)

static bool check_approved(const Hearing *hearing, unsigned needed, GError **error)
{
    unsigned given = hearing->list->approvals->len;
    IdText id = plan_id(plan_entry(hearing->plan));
    if (given == 0)
        return fail(error, FAULT_REFUSED, "the plan %s %s; 'muniment dispose approve %s' does that",
                    id.text,
                    hearing->plan->approvals->len
                        ? "was amended or restored since, and must be approved again"
                        : "has not been approved",
                    id.text);
    return given >= needed ||
           fail(error, FAULT_REFUSED,
                "the policy demands that %u different people approve the plan %s, and %u %s",
                needed, id.text, given, given == 1 ? "has" : "have");
}

static bool read_plan(Hearing *hearing, Archive *archive, Searcher *searcher, const char *id,
                      GError **error)
{
    hearing->plans = plans_load(searcher_catalog(searcher), error);
    hearing->plan = hearing->plans ? plans_find(hearing->plans, id, error) : NULL;
    if (hearing->plan && plan_check_open(hearing->plan, error))
        hearing->list = plan_list_of(archive, hearing->plan, error);
    return hearing->list && check_approved(hearing, hearing->list->needed, error);
}

/* A jump that no approver saw must not end a period or a deferral. */
static bool judge(Hearing *hearing, Archive *archive, Searcher *searcher, const NumberSet *records,
                  ClockJump *jump, GError **error)
{
    const GPtrArray *approvals = hearing->list->approvals;
    const Stamp *last = &((const PlanDeed *)approvals->pdata[approvals->len - 1])->stamp;
    if (!clock_jump_since(archive, last->entry, jump, error))
        return false;
    Question question = {hearing->plans, hearing->plan->erasure, records,
                         .now = jump->count ? last->time : timestamp_now()};
    hearing->judgement = judgement_make(searcher, &question, error);
    return hearing->judgement;
}

/* Takes out of the sentence what this hearing keeps. */
static void spare(Sentence *sentence, const Hearing *hearing, const NumberSet *listed)
{
    for (uint64_t record = 0; numberset_next(listed, &record); record++) {
        const Verdict *verdict = judgement_of(hearing->judgement, record);
        Standing standing = verdict ? verdict->standing : STANDING_RETAINED;
        if (standing == STANDING_HELD)
            numberset_add(sentence->held, record);
        else if (!plan_list_takes(hearing->list, record, standing))
            numberset_add(sentence->not_due, record);
    }
    numberset_subtract(sentence->not_due, sentence->held);
    numberset_subtract(sentence->records, sentence->held);
    numberset_subtract(sentence->records, sentence->not_due);
    numberset_subtract(sentence->pending, sentence->held);
    numberset_subtract(sentence->pending, sentence->not_due);
}

/* With nothing else to do the plan is not run, so that it stays approved for when they are back. */
static bool leave_pending(Sentence *sentence, Archive *archive, GError **error)
{
    g_autoptr(GArray) errands = offline_errands(archive, sentence->records, error);
    g_autoptr(NumberSet) volumes = numberset_new();
    for (unsigned i = 0; errands && i < errands->len; i++) {
        numberset_unite(sentence->pending, g_array_index(errands, Errand, i).records);
        numberset_add(volumes, g_array_index(errands, Errand, i).sealed.volume.number);
    }
    numberset_subtract(sentence->records, sentence->pending);
    if (!errands || errands->len == 0 || numberset_count(sentence->records))
        return errands;
    g_autofree char *text = offline_text(archive, volumes);
    return fail(error, FAULT_REFUSED,
                "all that the plan would destroy is offline, and stays pending; attach %s", text);
}

static unsigned approvals_needed(const Sentence *sentence, const Hearing *hearing)
{
    unsigned needed = 1;
    for (uint64_t record = 0; numberset_next(sentence->records, &record); record++)
        needed = MAX(needed, judgement_of(hearing->judgement, record)->basis->approvals);
    return needed;
}

static const char *keep(Sentence *sentence, const char *text)
{
    return text ? g_string_chunk_insert_const(sentence->strings, text) : NULL;
}

static NumberSet *class_set(Sentence *sentence, const Verdict *verdict)
{
    for (unsigned i = 0; i < sentence->classes->len; i++)
        if (g_strcmp0(g_array_index(sentence->classes, CertifiedClass, i).name,
                      verdict->basis->class_name) == 0)
            return sentence->class_sets->pdata[i];
    NumberSet *records = numberset_new();
    CertifiedClass class = {keep(sentence, verdict->basis->class_name),
                            keep(sentence, verdict->basis->authority), records};
    g_array_append_val(sentence->classes, class);
    g_ptr_array_add(sentence->class_sets, records);
    return records;
}

static void attest(Sentence *sentence, const Hearing *hearing)
{
    for (unsigned i = 0; i < hearing->list->approvals->len; i++) {
        const PlanDeed *deed = hearing->list->approvals->pdata[i];
        CertifiedApproval approval = {
            deed->stamp.entry, deed->stamp.time, keep(sentence, deed->stamp.actor),
            keep(sentence, deed->stamp.login), keep(sentence, deed->is.meaning)};
        g_array_append_val(sentence->approvals, approval);
    }
    for (uint64_t record = 0; numberset_next(sentence->records, &record); record++) {
        const Verdict *verdict = judgement_of(hearing->judgement, record);
        numberset_add(class_set(sentence, verdict), record);
        if (verdict->at_source)
            numberset_add(sentence->at_source, record);
    }
    const Plan *plan = hearing->plan;
    sentence->attestation = (Attestation){
        .plan = plan_entry(plan),
        .ground = keep(sentence, plan->made->is.ground),
        .reason = plan->erasure ? keep(sentence, plan->erasure->made->is.reason) : NULL,
        .list = hearing->list->hash,
        .policy = schedule_entry(hearing->judgement->schedule),
        .policy_digest = schedule_digest(hearing->judgement->schedule),
        .approvals = sentence->approvals,
        .classes = sentence->classes,
        .at_source = sentence->at_source,
        .held = sentence->held,
        .not_due = sentence->not_due,
        .pending = sentence->pending,
    };
}

static bool bar_newest(Sentence *sentence, Catalog *catalog, GError **error)
{
    g_auto(Record) record = {0};
    for (uint64_t entry = 0; numberset_next(sentence->records, &entry); entry++) {
        Document document;
        if (!catalog_record(catalog, entry, &record, error) ||
            !catalog_document(catalog, record.space, record.path, &document, error))
            return false;
        if (document.record == entry)
            numberset_add(sentence->barred, entry);
    }
    return true;
}

static DigestHex content_hex(const Record *record)
{
    Address content = {0};
    address_parse(&content, record->content, NULL);
    return digest_hex(&content.sha256);
}

typedef struct {
    const NumberSet *doomed;
    GTree *contents; /* theirs, that no survivor has been seen to have */
} Survey;

static bool drop_surviving(void *context, const Record *record, G_GNUC_UNUSED GError **error)
{
    const Survey *survey = context;
    if (!numberset_has(survey->doomed, record->entry))
        g_tree_remove(survey->contents, content_hex(record).text);
    return true;
}

/* An empty file is nobody's data, and a ban on it would keep out every other. */
static bool ban_unshared(Sentence *sentence, Catalog *catalog, GError **error)
{
    g_autoptr(GTree) contents = text_tree_new(NULL);
    g_auto(Record) record = {0};
    for (uint64_t entry = 0; numberset_next(sentence->records, &entry); entry++) {
        if (!catalog_record(catalog, entry, &record, error))
            return false;
        if (address_size(record.content))
            g_tree_insert(contents, g_strdup(content_hex(&record).text), contents);
    }
    if (!catalog_each_record(catalog, 0, drop_surviving, &(Survey){sentence->records, contents},
                             error))
        return false;
    for (uint64_t entry = 0; numberset_next(sentence->records, &entry); entry++) {
        if (!catalog_record(catalog, entry, &record, error))
            return false;
        if (g_tree_lookup(contents, content_hex(&record).text))
            numberset_add(sentence->banned, entry);
    }
    return true;
}

static bool hear_evidence(Sentence *sentence, Archive *archive, const Hearing *indexed,
                          const NumberSet *listed, GError **error)
{
    g_autoptr(Excerpt) excerpt = excerpt_build(archive, listed, sentence->judged, error);
    if (!excerpt)
        return false;
    Searcher *searcher = excerpt_searcher(excerpt);
    g_auto(Hearing) hearing = {0};
    if (!read_plan(&hearing, archive, searcher, plan_id(plan_entry(indexed->plan)).text, error))
        return false;
    if (!digest_equal(&hearing.list->hash, &indexed->list->hash))
        return fail(error, FAULT_DAMAGED,
                    "the catalog's copy of the plan differs from the ledger's, so nothing was "
                    "destroyed; run 'muniment rebuild'");
    if (!judge(&hearing, archive, searcher, listed, &sentence->jump, error))
        return false;
    spare(sentence, &hearing, listed);
    if (!check_approved(&hearing, approvals_needed(sentence, &hearing), error))
        return false;
    attest(sentence, &hearing);
    numberset_unite(sentence->involved, excerpt_records(excerpt));
    if (!hearing.plan->erasure)
        return bar_newest(sentence, searcher_catalog(searcher), error);
    numberset_unite(sentence->barred, sentence->records);
    return true;
}

static Sentence *sentence_new(void)
{
    Sentence sentence = {
        .records = numberset_new(),
        .barred = numberset_new(),
        .banned = numberset_new(),
        .at_source = numberset_new(),
        .held = numberset_new(),
        .not_due = numberset_new(),
        .pending = numberset_new(),
        .involved = numberset_new(),
        .approvals = g_array_new(false, false, sizeof(CertifiedApproval)),
        .classes = g_array_new(false, false, sizeof(CertifiedClass)),
        .class_sets = g_ptr_array_new_with_free_func((GDestroyNotify)numberset_free),
        .strings = g_string_chunk_new(1024),
    };
    return g_memdup2(&sentence, sizeof sentence);
}

Sentence *sentence_pass(Archive *archive, const char *id, GError **error)
{
    g_autoptr(Searcher) searcher = searcher_open(archive, error);
    g_auto(Hearing) hearing = {0};
    const Destroyed *destroyed = searcher && archive_check_confirmed(archive, "disposal", error) &&
                                         read_plan(&hearing, archive, searcher, id, error) &&
                                         clock_check(archive, error)
                                     ? archive_destroyed(archive, error)
                                     : NULL;
    if (!destroyed)
        return NULL;
    g_autoptr(NumberSet) listed = numberset_copy(hearing.list->records);
    numberset_subtract(listed, destroyed->records);
    g_autoptr(Sentence) sentence = sentence_new();
    sentence->judged = searcher_position(searcher);
    numberset_unite(sentence->records, listed);
    if (!judge(&hearing, archive, searcher, listed, &sentence->jump, error))
        return NULL;
    spare(sentence, &hearing, listed);
    if (!check_approved(&hearing, approvals_needed(sentence, &hearing), error) ||
        !leave_pending(sentence, archive, error))
        return NULL;
    if (numberset_count(sentence->records) == 0)
        attest(sentence, &hearing);
    else if (!hear_evidence(sentence, archive, &hearing, listed, error))
        return NULL;
    return g_strcmp0(sentence->attestation.ground, GROUND_ERASURE) != 0 ||
                   ban_unshared(sentence, searcher_catalog(searcher), error)
               ? g_steal_pointer(&sentence)
               : NULL;
}

void sentence_free(Sentence *sentence)
{
    NumberSet *sets[] = {sentence->records,   sentence->barred, sentence->banned,
                         sentence->at_source, sentence->held,   sentence->not_due,
                         sentence->involved,  sentence->pending};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        numberset_free(sets[i]);
    g_array_unref(sentence->approvals);
    g_array_unref(sentence->classes);
    g_ptr_array_unref(sentence->class_sets);
    g_string_chunk_free(sentence->strings);
    g_free(sentence);
}
