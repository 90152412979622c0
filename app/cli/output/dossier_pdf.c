#include "app/cli/output/dossier_pdf.h"

#include "app/cli/narrate/narrate.h"
#include "app/cli/output/draft.h"

static void add_field(const Draft *draft, const char *label, const Json *object, const char *key)
{
    if (json_text_of(object, key))
        paper_add(draft->blocks, BLOCK_FIELD, label, draft_shown(draft, json_text_of(object, key)));
}

static void add_time(const Draft *draft, const char *label, const Json *object, const char *key)
{
    if (json_text_of(object, key))
        paper_add(draft->blocks, BLOCK_FIELD, label, draft_time(draft, object, key));
}

static bool is_inside(const Draft *draft)
{
    return !g_str_equal(json_text_of(draft->facts, "id"), json_text_of(draft->facts, "record"));
}

static void add_identity(const Draft *draft)
{
    const Json *all = draft->facts;
    paper_add(draft->blocks, BLOCK_HEADING, "The document");
    add_field(draft, "Name", all, "name");
    add_field(draft, "Id", all, "id");
    add_field(draft, "Kind of file", all, "type");
    if (is_inside(draft))
        add_field(draft, "Inside the record", all, "record");
    add_field(draft, is_inside(draft) ? "That record's path" : "Path", all, "path");
    add_field(draft, "Source", all, "source");
    add_field(draft, "Custodian", all, "custodian");
    paper_add(draft->blocks, BLOCK_CODE, "SHA-256", draft_stated(draft, "sha256"));
    add_field(draft, "Archive", all, "archive");
}

static void add_version(const Draft *draft, const Json *version)
{
    GString *out = draft->blocks;
    const char *id = json_text_of(version, "id"), *state = json_text_of(version, "state");
    bool named = g_str_equal(id, json_text_of(draft->facts, "id"));
    paper_add(out, BLOCK_SUBHEADING,
              SAY(draft, "Version %s \u00b7 %s%s", draft_count(draft, version, "version"), id,
                  named ? " (this one)" : ""));
    if (g_strcmp0(json_text_of(version, "path"), json_text_of(draft->facts, "path")) != 0)
        add_field(draft, "Path", version, "path");
    add_field(draft, "Source's label", version, "label");
    add_field(draft, "Modified by", version, "author");
    add_time(draft, "Modified", version, "modified");
    if (g_strcmp0(json_text_of(version, "effective"), json_text_of(version, "captured")) != 0)
        add_time(draft, "In force from", version, "effective");
    add_time(draft, "Captured", version, "captured");
    paper_add(out, BLOCK_FIELD, "State",
              SAY(draft, "%c%s%s%s", g_ascii_toupper(*state), state + 1,
                  json_text_of(version, "since") ? " since " : "",
                  json_text_of(version, "since") ? draft_time(draft, version, "since") : ""));
    if (!json_text_of(version, "sha256"))
        return;
    paper_add(out, BLOCK_FIELD, "Bytes", draft_count(draft, version, "size"));
    paper_add(out, BLOCK_CODE, "SHA-256", json_text_of(version, "sha256"));
}

static void add_trail(const Draft *draft)
{
    GString *out = draft->blocks;
    paper_add(out, BLOCK_HEADING, "Chain of custody");
    paper_add(out, BLOCK_TEXT,
              SAY(draft, "The ledger's entries that bear on these versions, in order.%s",
                  json_is_true(json_object_get(draft->facts, "abridged"))
                      ? " Versions and entries that the person who asked for this may not see are "
                        "left out."
                      : ""));
    paper_add(out, BLOCK_WIDTHS, "-10", "14", "15", "61");
    paper_add(out, BLOCK_HEADER, "Entry", "Time (UTC)", "Who", "What");
    const Json *entry;
    size_t i;
    json_array_foreach(json_object_get(draft->facts, "trail"), i, entry)
    {
        /* Views are entered in batches, and each says when it was. */
        bool batched = g_str_equal(json_text_of(entry, "action"), action_name(ACTION_ACCESSED));
        const char *time =
            draft_time(draft, entry, batched && json_text_of(entry, "at") ? "at" : "time");
        const char *who = draft_keep(draft, narrate_actor(&(Entry){
                                                .actor = json_text_of(entry, "actor"),
                                                .login = json_text_of(entry, "login"),
                                            }));
        paper_add(out, BLOCK_ROW, draft_count(draft, entry, "entry"), SAY(draft, "%.19s", time),
                  draft_shown(draft, who), draft_shown(draft, json_text_of(entry, "summary")));
    }
}

static void add_checks(const Draft *draft, const char *attachment)
{
    GString *out = draft->blocks;
    paper_add(out, BLOCK_HEADING, "How to verify this");
    paper_add(out, BLOCK_TEXT,
              "These pages were set from the archive's ledger at the checkpoint below, which the "
              "archive's key has signed. The pages themselves are not signed. Take the key from a "
              "source that you trust, not from here.");
    add_time(draft, "Issued", draft->facts, "issued");
    paper_add(out, BLOCK_CODE, "Public key", draft_stated(draft, "public_key"));
    paper_add(out, BLOCK_CODE, "Checkpoint", g_strchomp((char *)draft_stated(draft, "checkpoint")));
    paper_add(out, BLOCK_SUBHEADING, "Without the archive");
    paper_add(out, BLOCK_TEXT,
              SAY(draft,
                  "The file %s is attached to this PDF. It proves the time of capture and the "
                  "hash of %s, and so tells a true copy of the document from any other.",
                  attachment, draft_stated(draft, "id")));
    paper_add(out, BLOCK_CODE, "To check a copy",
              SAY(draft, "muniment check-proof %s --public-key KEY --file COPY", attachment));
    paper_add(out, BLOCK_SUBHEADING, "With the archive");
    paper_add(out, BLOCK_CODE, "To check all evidence", "muniment verify --public-key KEY");
    paper_add(out, BLOCK_CODE, "To list these entries",
              SAY(draft, "muniment trail %s --versions", draft_stated(draft, "id")));
    paper_add(out, BLOCK_CODE, "To prove a version", "muniment get ID --with-proof FILE.zip");
}

GString *dossier_pdf(const Json *dossier, const char *proof, bool letter, GError **error)
{
    g_auto(Draft) whole = draft_of(dossier);
    const Draft *draft = &whole;
    const char *id = draft_stated(draft, "id");
    const char *title = SAY(draft, "Versions and custody of %s", id);
    const char *attachment = SAY(draft, "proof-%s.json", id);
    paper_add(draft->blocks, BLOCK_TITLE, "Versions and Custody",
              SAY(draft, "Document %s \u00b7 %.10s", id, draft_stated(draft, "issued")));
    add_identity(draft);
    paper_add(draft->blocks, BLOCK_HEADING, "Versions");
    const Json *versions = json_object_get(dossier, "versions");
    for (size_t i = 0; i < json_array_size(versions); i++)
        add_version(draft, json_array_get(versions, i));
    add_trail(draft);
    add_checks(draft, attachment);
    return paper_print(&(Paper){title,
                                SAY(draft, "%s \u00b7 %s", title, draft_stated(draft, "archive")),
                                letter, slice_of_buffer(draft->blocks), attachment,
                                "application/json", slice_of_text(proof)},
                       error);
}
