#include "discovery/produce/verification.h"

#include "archive/proof.h"
#include "archive/statement.h"
#include "base/encoding.h"
#include "base/fault.h"
#include "base/file.h"
#include "base/text_tree.h"
#include "discovery/produce/outlet.h"
#include "discovery/produce/seal.h"

enum { SMALL_MOST = 10 * 1000 * 1000, SUMS_MOST = 2000 * 1000 * 1000, HEX = 2 * DIGEST_SIZE };

typedef struct {
    const char *folder, *wanted;
    GTree *sums; /* by path: the hex of its hash, within the list's text */
    Json *manifest, *faults;
    Checkpoint checkpoint;
    GString *line;
    uint64_t documents, next;
    const Verifier *verifier;
} Check;

static void add_fault(Check *check, const char *subject, const char *words)
{
    g_autofree char *text = g_strconcat(subject, " ", words, NULL);
    json_array_append_new(check->faults, json_of_bytes(text));
}

/* Opening a pipe would wait for ever. */
static GString *load(const char *folder, const char *name, size_t most)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_load(path, most, NULL) : NULL;
}

static bool is_signed(const Check *check, const char *path, const Digest *hash)
{
    const char *hex = g_tree_lookup(check->sums, path);
    return hex && strncmp(hex, digest_hex(hash).text, HEX) == 0;
}

/* Only what is found in the folder is read, so no path of the list can lead out of it. */
static bool check_file(void *context, const char *path, GError **error)
{
    Check *check = context;
    g_autoptr(GError) cause = NULL;
    Digest hash;
    char *hex = g_tree_lookup(check->sums, path);
    if (!hex && !g_str_equal(path, SUMS_FILE) && !g_str_equal(path, SIGNATURE_FILE))
        add_fault(check, path, "is no part of what was signed");
    if (!hex)
        return true;
    hex[HEX] = '+';
    if (!outlet_hash(check->folder, path, NULL, &hash, &cause) &&
        fault_is(cause, FAULT_INTERRUPTED))
        return fail_with(error, &cause);
    if (cause || !is_signed(check, path, &hash))
        add_fault(check, path, cause ? "cannot be read" : "has been changed");
    return true;
}

static bool check_files(Check *check, GString *list, GError **error)
{
    for (char *line = list->str, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (end - line <= HEX + 2)
            return fail(error, FAULT_DAMAGED, SUMS_FILE " is malformed");
        g_tree_insert(check->sums, g_strdup(line + HEX + 2), line);
    }
    if (!outlets_each(check->folder, check_file, check, error))
        return false;
    for (GTreeNode *node = g_tree_node_first(check->sums); node; node = g_tree_node_next(node))
        if (((const char *)g_tree_node_value(node))[HEX] != '+')
            add_fault(check, g_tree_node_key(node), "is missing");
    return true;
}

static const char *hashes_fault(const Check *check, const Json *proof, Id id, const Entry *entry)
{
    const char *whole = json_text_of(proof, "sha256"), *own = json_text_of(proof, "item_sha256"),
               *native = json_text_of(proof, "native"), *salt_text = json_text_of(proof, "salt");
    uint8_t salt[SALT_SIZE];
    Digest hash;
    if (whole && !(salt_text && base64_parse_exact(salt_text, salt, sizeof salt) &&
                   digest_parse(&hash, whole)))
        return "has a malformed proof";
    Digest commitment = whole ? entry_commitment(slice_of(salt, sizeof salt), &hash) : (Digest){0};
    if ((whole && !slice_equal(digest_slice(&commitment), entry->commitment)) ||
        (own && !id.item && g_strcmp0(own, whole) != 0))
        return "has a hash that its ledger entry does not commit to";
    return native && !(own && digest_parse(&hash, own) && is_signed(check, native, &hash))
               ? "has a native that is not the captured document"
               : NULL;
}

/* It puts what the statement shows in its place. */
static const char *collector_fault(const Check *check, Json *proof, const Entry *entry)
{
    const char *statement = json_text_of(proof, "collected"),
               *whole = json_text_of(proof, "sha256");
    g_auto(Proven) proven = {0};
    if (!statement)
        return NULL;
    if (!whole || !digest_parse(&proven.sha256, whole) ||
        !proof_check_collected(statement, check->verifier, entry, &proven, NULL))
        return "has a collector's proof that does not hold";
    json_object_del(proof, "collected");
    json_put(proof, "collector", proven_collector_json(&proven));
    return NULL;
}

static const char *proof_fault(const Check *check, Json *proof, Event *event)
{
    Id id;
    const char *named = json_text_of(proof, "id"), *entry = json_text_of(proof, "entry");
    if (!named || !entry || !id_parse(&id, named, NULL) ||
        !(event->entry_bytes = base64_parse(entry)) ||
        !entry_decode(&event->entry, slice_of_buffer(event->entry_bytes), id.entry, NULL) ||
        event->entry.epoch != id.epoch || event->entry.action != ACTION_CAPTURED ||
        !proof_check_path(json_object_get(proof, "path"), event, &check->checkpoint, NULL))
        return "does not lead to a capture in the signed ledger";
    const char *fault = hashes_fault(check, proof, id, &event->entry);
    return fault ? fault : collector_fault(check, proof, &event->entry);
}

static void check_proof(Check *check, const char *line)
{
    g_autoptr(Json) proof = json_loads(line, JSON_REJECT_DUPLICATES, NULL);
    const char *begin = json_text_of(proof, "first"), *end = json_text_of(proof, "last");
    g_autofree char *stem = NULL, *other = NULL, *asked = NULL;
    uint64_t first = 0, last = 0, page = 0;
    g_auto(Event) event = {0};
    const char *fault =
        begin && end && bates_parse(begin, &stem, &first) && bates_parse(end, &other, &last)
            ? proof_fault(check, proof, &event)
            : "is malformed";
    const char *kind = json_text_of(check->manifest, "kind");
    if (!fault && check->documents && first != check->next && g_strcmp0(kind, "production") == 0)
        fault = "does not follow the number before it";
    check->documents++;
    check->next = last + 1;
    if (fault)
        add_fault(check, begin ? begin : PROOFS_FILE, fault);
    if (fault || !check->wanted || !bates_parse(check->wanted, &asked, &page) ||
        !stems_agree(stem, asked) || page < first || page > last)
        return;
    json_object_del(proof, "entry");
    json_object_del(proof, "path");
    json_object_del(proof, "salt");
    json_put(proof, "captured", json_of_time(event.entry.time));
    json_put(proof, "actor", json_of_bytes(event.entry.actor));
    json_object_set(check->manifest, "document", proof);
}

static bool take_lines(void *context, Slice bytes, GError **error)
{
    Check *check = context;
    for (const uint8_t *end; (end = memchr(bytes.data, '\n', bytes.size));) {
        buffer_append(check->line, slice_first(bytes, (size_t)(end - bytes.data)));
        bytes = slice_from(bytes, (size_t)(end - bytes.data) + 1);
        check_proof(check, check->line->str);
        g_string_truncate(check->line, 0);
    }
    buffer_append(check->line, bytes);
    return check->line->len < SMALL_MOST || fail(error, FAULT_DAMAGED, PROOFS_FILE " is malformed");
}

static bool open_manifest(Check *check, const Verifier *verifier, GError **error)
{
    g_autoptr(GString) text = load(check->folder, MANIFEST_FILE, SMALL_MOST);
    Digest hash = digest_of(text ? slice_of_buffer(text) : (Slice){0});
    if (!text || !is_signed(check, MANIFEST_FILE, &hash))
        return fail(error, FAULT_DAMAGED, MANIFEST_FILE " is missing or has been changed");
    check->manifest = json_loads(text->str, JSON_REJECT_DUPLICATES, NULL);
    const char *checkpoint = json_text_of(check->manifest, "checkpoint");
    if (g_strcmp0(json_text_of(check->manifest, "format"), PRODUCTION_FORMAT) != 0 || !checkpoint)
        return fail(error, FAULT_REFUSED,
                    "this production has a newer format; install a newer Muniment");
    return checkpoint_open(&check->checkpoint, verifier, checkpoint, error);
}

static GString *open_sums(const char *folder, const Verifier *verifier, GError **error)
{
    g_autoptr(GString) signature = load(folder, SIGNATURE_FILE, SMALL_MOST);
    if (!signature) {
        fault_set(error, FAULT_REFUSED,
                  "%s has no " SIGNATURE_FILE ": it is no production, a draft, or unfinished",
                  folder);
        return NULL;
    }
    g_autoptr(Json) claims = statement_open(PRODUCTION_TITLE, signature->str, verifier, error);
    if (!claims) {
        fault_recast(error, FAULT_DAMAGED, SIGNATURE_FILE " ");
        return NULL;
    }
    g_autoptr(GString) list = load(folder, SUMS_FILE, SUMS_MOST);
    Digest hash = digest_of(list ? slice_of_buffer(list) : (Slice){0});
    if (list && g_strcmp0(json_text_of(claims, "sums_sha256"), digest_hex(&hash).text) == 0)
        return g_steal_pointer(&list);
    fault_set(error, FAULT_DAMAGED, SUMS_FILE " is missing or has been changed");
    return NULL;
}

Json *production_verify(const char *folder, const Verifier *verifier, const char *bates,
                        GError **error)
{
    g_autoptr(GString) list = open_sums(folder, verifier, error), line = g_string_new(NULL);
    g_autoptr(GTree) sums = text_tree_new(NULL);
    g_autoptr(Json) faults = json_array();
    Check check = {folder, bates, sums, .faults = faults, .line = line, .verifier = verifier};
    bool opened =
        list && check_files(&check, list, error) && open_manifest(&check, verifier, error);
    g_autoptr(Json) manifest = check.manifest;
    g_autoptr(GError) cause = NULL;
    if (!opened)
        return NULL;
    if (!outlet_hash(folder, PROOFS_FILE, &(Sink){take_lines, &check}, &(Digest){0}, &cause) ||
        check.documents != json_count_of(manifest, "documents"))
        add_fault(&check, PROOFS_FILE, "does not have a proof for each document");
    json_object_del(manifest, "checkpoint");
    json_put(manifest, "entries", json_of_count(check.checkpoint.size));
    json_put(manifest, "files", json_of_count((uint64_t)g_tree_nnodes(sums)));
    json_object_set(manifest, "faults", faults);
    return g_steal_pointer(&manifest);
}
