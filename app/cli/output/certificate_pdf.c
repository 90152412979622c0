#include "app/cli/output/certificate_pdf.h"

#include "app/cli/labels.h"
#include "app/cli/output.h"
#include "app/cli/output/certificate_words.h"
#include "app/cli/output/draft.h"
#include "base/size.h"
#include "retention/destruction/pdf_seal.h"

static const char *person(const Draft *draft, const Json *account)
{
    return draft_shown(draft, draft_keep(draft, certificate_person(account)));
}

static void add_summary(const Draft *draft)
{
    const Json *all = draft->facts, *policy = json_object_get(all, "policy");
    GString *out = draft->blocks;
    bool finished = json_text_of(all, "finished");
    uint64_t records = json_count_of(all, "records");
    paper_add(out, BLOCK_TEXT,
              SAY(draft,
                  "This certifies that the %s listed in the annex %s destroyed in the archive "
                  "named below, under the approved plan %s.",
                  counted(records, "record", "records").text, records == 1 ? "was" : "were",
                  draft_stated(draft, "plan")));
    if (!finished)
        paper_add(out, BLOCK_WARNING, "NOT FINISHED. " CERTIFICATE_UNFINISHED);

    paper_add(out, BLOCK_HEADING, "The disposal");
    paper_add(out, BLOCK_FIELD, "Archive", draft_stated(draft, "archive"));
    paper_add(out, BLOCK_FIELD, "Ground", draft_shown(draft, certificate_ground(all)));
    if (json_text_of(all, "reason"))
        paper_add(out, BLOCK_FIELD, "Reason given", draft_stated(draft, "reason"));
    paper_add(out, BLOCK_FIELD, "Records captured",
              SAY(draft, "From %s to %s", draft_time(draft, all, "first_captured"),
                  draft_time(draft, all, "last_captured")));
    paper_add(out, BLOCK_FIELD, "Destroyed", draft_time(draft, all, "destroyed"));
    paper_add(out, BLOCK_FIELD, "Finished", finished ? draft_time(draft, all, "finished") : "No");
    paper_add(out, BLOCK_FIELD, "Operator", person(draft, json_object_get(all, "operator")));
    paper_add(out, BLOCK_FIELD, "Program",
              SAY(draft, "Muniment %s", draft_stated(draft, "program")));
    paper_add(out, BLOCK_FIELD, "Retention policy",
              json_count_of(policy, "entry")
                  ? SAY(draft, "As applied in ledger entry %s", draft_count(draft, policy, "entry"))
                  : "The default policy");
    paper_add(out, BLOCK_CODE, "Policy's SHA-256",
              draft_shown(draft, json_text_of(policy, "sha256")));
    paper_add(out, BLOCK_CODE, "Approved list's SHA-256", draft_stated(draft, "list_sha256"));
}

static void add_classes(const Draft *draft)
{
    const Json *all = draft->facts, *class;
    GString *out = draft->blocks;
    size_t i;
    paper_add(out, BLOCK_HEADING, "What was destroyed");
    paper_add(out, BLOCK_WIDTHS, "27", "41", "-13", "-19");
    paper_add(out, BLOCK_HEADER, "Record class", "Authority", "Records", "Bytes");
    json_array_foreach(json_object_get(all, "classes"), i, class)
    {
        paper_add(out, BLOCK_ROW, draft_shown(draft, certificate_class_name(class)),
                  draft_shown(draft, json_text_of(class, "authority")),
                  draft_count(draft, class, "records"), draft_count(draft, class, "bytes"));
    }
    paper_add(out, BLOCK_TOTAL, "Total", "", draft_count(draft, all, "records"),
              draft_count(draft, all, "bytes"));
}

static void add_approvals(const Draft *draft)
{
    GString *out = draft->blocks;
    const Json *approval;
    size_t i;
    paper_add(out, BLOCK_HEADING, "Approvals");
    paper_add(out, BLOCK_WIDTHS, "20", "26", "54");
    paper_add(out, BLOCK_HEADER, "Name", "Time", "Meaning");
    json_array_foreach(json_object_get(draft->facts, "approvals"), i, approval)
    {
        paper_add(out, BLOCK_ROW, person(draft, approval), draft_time(draft, approval, "time"),
                  draft_shown(draft, json_text_of(approval, "meaning")));
    }
}

static void add_remainder(const Draft *draft)
{
    const Json *all = draft->facts, *each;
    const Json *held = json_object_get(all, "held"), *not_due = json_object_get(all, "not_due");
    const Json *sources = json_object_get(all, "at_source");
    GString *out = draft->blocks;
    size_t i;
    paper_add(out, BLOCK_HEADING, "Approved, and passed over");
    const Json *pending = json_object_get(all, "pending"), *copies = json_object_get(all, "copies");
    if (json_count_of(held, "records") + json_count_of(not_due, "records") +
        json_count_of(pending, "records")) {
        paper_add(out, BLOCK_FIELD, "Under a hold", draft_count(draft, held, "records"));
        paper_add(out, BLOCK_FIELD, "No longer due", draft_count(draft, not_due, "records"));
        paper_add(out, BLOCK_FIELD, "In offline volumes", draft_count(draft, pending, "records"));
    } else {
        paper_add(out, BLOCK_TEXT, "No record was passed over.");
    }

    paper_add(out, BLOCK_HEADING, "Still at its source");
    if (json_array_size(sources)) {
        paper_add(out, BLOCK_WIDTHS, "60", "27", "-13");
        paper_add(out, BLOCK_HEADER, "Source", "Last crawl", "Records");
    }
    json_array_foreach(sources, i, each)
    {
        paper_add(out, BLOCK_ROW, draft_shown(draft, certificate_source_name(each)),
                  draft_time(draft, each, "last_crawl"), draft_count(draft, each, "records"));
    }
    paper_add(out, BLOCK_TEXT,
              json_array_size(sources)
                  ? "These records were at their sources when last crawled. Muniment has not "
                    "removed them there."
                  : "None of the records was known to be still at its source.");

    paper_add(out, BLOCK_HEADING, "Copies and media");
    paper_add(out, BLOCK_TEXT,
              json_array_size(copies) ? "When this was issued, the records could still be in:"
                                      : "When this was issued, no copy or medium that the archive "
                                        "tracks still held the records.");
    json_array_foreach(copies, i, each)
    {
        paper_add(out, BLOCK_BULLET,
                  draft_shown(draft, draft_keep(draft, certificate_copy_name(each))));
    }

    paper_add(out, BLOCK_HEADING, "Method");
    paper_add(out, BLOCK_TEXT, draft_stated(draft, "method"));
    paper_add(out, BLOCK_HEADING, "What this certificate does not cover");
    json_array_foreach(json_object_get(all, "not_covered"), i, each)
    {
        paper_add(out, BLOCK_BULLET, draft_shown(draft, json_string_value(each)));
    }
}

static void add_signature(const Draft *draft, const Verifier *verifier, const char *attachment)
{
    GString *out = draft->blocks;
    paper_add(out, BLOCK_HEADING, "Signature");
    paper_add(
        out, BLOCK_TEXT,
        SAY(draft,
            "The archive's key has signed this file, and the same statement in the attached %s, "
            "which proves the disposal's entries in the ledger. Anyone can check either without "
            "the archive. Take the key from a source that you trust, not from this page.",
            attachment));
    paper_add(out, BLOCK_FIELD, "Issued", draft_time(draft, draft->facts, "issued"));
    paper_add(out, BLOCK_CODE, "Public key", draft_keep(draft, verifier_text(verifier)));
    paper_add(out, BLOCK_CODE, "Statement's SHA-256", draft_note_line(draft, "signature", 1));
    paper_add(out, BLOCK_CODE,
              SAY(draft, "Ledger at %s entries", draft_note_line(draft, "checkpoint", 1)),
              draft_note_line(draft, "checkpoint", 2));
    paper_add(out, BLOCK_CODE, "To check it", "muniment check-certificate FILE --public-key KEY");
    paper_add(out, BLOCK_BLANKS, "Filed by (name and title)", "Signature", "Date");
}

static void add_ids(const Draft *draft, const char *what, const char *name, const Json *group)
{
    const Json *ids = json_object_get(group, "ids");
    size_t count = json_array_size(ids);
    if (!count)
        return;
    /* The isolate keeps a name that runs from right to left apart from the number after it. */
    paper_add(draft->blocks, BLOCK_SUBHEADING,
              SAY(draft, "%s%s%s%s (%s)", what, name ? "\u2068" : "", draft_shown(draft, name),
                  name ? "\u2069" : "", count_text(count).text));
    g_autofree const char **words = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        words[i] = json_string_value(json_array_get(ids, i));
    paper_add_cells(draft->blocks, BLOCK_WORDS, words);
}

static void add_annex(const Draft *draft)
{
    const Json *all = draft->facts, *each;
    size_t i;
    paper_add(draft->blocks, BLOCK_HEADING, "Annex: the records");
    paper_add(draft->blocks, BLOCK_TEXT,
              "Records are listed by id alone, since the names of the destroyed went with them.");
    json_array_foreach(json_object_get(all, "classes"), i, each)
    {
        add_ids(draft, "Destroyed: ", certificate_class_name(each), each);
    }
    json_array_foreach(json_object_get(all, "at_source"), i, each)
    {
        add_ids(draft, "Of those, still at their source: ", certificate_source_name(each), each);
    }
    add_ids(draft, "Not destroyed: under a hold", NULL, json_object_get(all, "held"));
    add_ids(draft, "Not destroyed: no longer due", NULL, json_object_get(all, "not_due"));
    add_ids(draft, "Not destroyed: in offline volumes", NULL, json_object_get(all, "pending"));
}

GString *certificate_pdf(const Json *certificate, const Keys *keys, bool letter, GError **error)
{
    g_auto(Draft) whole = draft_of(certificate);
    const Draft *draft = &whole;
    GString *blocks = draft->blocks;
    const char *plan = draft_stated(draft, "plan");
    const char *title = SAY(draft, "Certificate of destruction %s", plan);
    const char *attachment = SAY(draft, "certificate-%s.json", plan);
    paper_add(blocks, BLOCK_TITLE, "Certificate of Destruction",
              SAY(draft, "Plan %s \u00b7 %.10s", plan, draft_stated(draft, "destroyed")));
    add_summary(draft);
    add_classes(draft);
    add_approvals(draft);
    add_remainder(draft);
    add_signature(draft, keys_verifier(keys), attachment);
    add_annex(draft);

    Paper paper = {
        .title = title,
        .footer = SAY(draft, "%s \u00b7 %s", title, draft_stated(draft, "archive")),
        .letter = letter,
        .blocks = slice_of_buffer(blocks),
        .attachment_name = attachment,
        .attachment_type = "application/json",
        .attachment = slice_of_text(draft_keep(draft, json_text(certificate, true))),
    };
    g_autoptr(GString) pdf = paper_print(&paper, error);
    return pdf && pdf_seal_add(pdf, paper.attachment, keys, error) ? g_steal_pointer(&pdf) : NULL;
}
