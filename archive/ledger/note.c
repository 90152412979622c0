#include "archive/ledger/note.h"

#include "base/encoding.h"
#include "base/fault.h"

#include <inttypes.h>
#include <sodium.h>

enum { ED25519 = 1, ID_SIZE = 4 };

#define DASH "\u2014 "

typedef struct {
    uint8_t algorithm;
    uint8_t key[32];
} TypedKey;

typedef struct {
    uint8_t id[ID_SIZE];
    Signature signature;
} Signing;

static TypedKey typed_key(const Verifier *verifier)
{
    TypedKey typed = {.algorithm = ED25519};
    memcpy(typed.key, verifier->key, sizeof typed.key);
    return typed;
}

/* The id is the first ID_SIZE bytes. */
static Digest key_id(const Verifier *verifier)
{
    g_autofree char *line = g_strconcat(verifier->name, "\n", NULL);
    TypedKey typed = typed_key(verifier);
    return digest_of_pair(slice_of_text(line), slice_of(&typed, sizeof typed));
}

char *verifier_text(const Verifier *verifier)
{
    TypedKey typed = typed_key(verifier);
    g_autofree char *key = base64_text(slice_of(&typed, sizeof typed));
    Digest id = key_id(verifier);
    return g_strdup_printf("%s+%.*s+%s", verifier->name, 2 * ID_SIZE, digest_hex(&id).text, key);
}

bool verifier_parse(Verifier *verifier, const char *text, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    g_auto(GStrv) parts = g_strsplit(bare, "+", 3);
    TypedKey typed;
    if (g_strv_length(parts) == 3 && base64_parse_exact(parts[2], &typed, sizeof typed)) {
        *verifier = (Verifier){0};
        g_strlcpy(verifier->name, parts[0], sizeof verifier->name);
        memcpy(verifier->key, typed.key, sizeof typed.key);
        g_autofree char *again = verifier_text(verifier);
        if (g_str_equal(again, bare))
            return true;
    }
    return fail(error, FAULT_REFUSED,
                "this is not a public key; 'muniment public-key' prints one, as NAME+ID+KEY");
}

char *note_format(const Verifier *verifier, const char *text, const Signature *signature)
{
    Signing signing = {.signature = *signature};
    memcpy(signing.id, key_id(verifier).bytes, ID_SIZE);
    g_autofree char *encoded = base64_text(slice_of(&signing, sizeof signing));
    return g_strdup_printf("%s\n" DASH "%s %s\n", text, verifier->name, encoded);
}

char *note_open(const Verifier *verifier, Slice note, GError **error)
{
    g_autofree char *text = slice_dup_text(note);
    char *gap = g_strrstr(text, "\n\n");
    if (strlen(text) != note.size || !gap || !g_str_has_suffix(gap + 2, "\n")) {
        fault_set(error, FAULT_DAMAGED, "has lost its signature");
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(gap + 2, "\n", -1);
    gap[1] = '\0';
    g_autofree char *start = g_strconcat(DASH, verifier->name, " ", NULL);
    Digest id = key_id(verifier);
    for (char **line = lines; *line; line++) {
        Signing signing;
        if (!g_str_has_prefix(*line, start) ||
            !base64_parse_exact(*line + strlen(start), &signing, sizeof signing) ||
            memcmp(signing.id, id.bytes, ID_SIZE) != 0)
            continue;
        if (crypto_sign_verify_detached(signing.signature.bytes, (const uint8_t *)text,
                                        strlen(text), verifier->key) == 0)
            return g_steal_pointer(&text);
        fault_set(error, FAULT_DAMAGED, "was changed after it was signed");
        return NULL;
    }
    fault_set(error, FAULT_DAMAGED, "is not signed by the key of %s", verifier->name);
    return NULL;
}

char *note_tidy(const char *note)
{
    g_autofree char *bare = g_strstrip(g_strdup(note));
    g_auto(GStrv) lines = g_strsplit(bare, "\n", -1);
    GString *clean = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        g_string_append_printf(clean, "%s\n", g_strstrip(*line));
    return g_string_free(clean, false);
}

char *checkpoint_text(const Verifier *verifier, const Checkpoint *checkpoint)
{
    g_autofree char *root = base64_text(digest_slice(&checkpoint->root));
    return g_strdup_printf("%s\n%" PRIu64 "\n%s\n", verifier->name, checkpoint->size, root);
}

bool checkpoint_open(Checkpoint *checkpoint, const Verifier *verifier, const char *note,
                     GError **error)
{
    g_autofree char *clean = note_tidy(note);
    g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);
    if (g_strv_length(lines) < 6 || !decimal_parse(lines[1], &checkpoint->size) ||
        !base64_parse_exact(lines[2], checkpoint->root.bytes, DIGEST_SIZE))
        return fail(error, FAULT_REFUSED,
                    "this is not a checkpoint; give what 'muniment checkpoint' printed");
    g_autofree char *text = note_open(verifier, slice_of_text(clean), error);
    if (!text)
        return fail_as(error, FAULT_DAMAGED, "the checkpoint ");
    return (g_str_has_prefix(text, lines[0]) && g_str_equal(lines[0], verifier->name) &&
            strlen(text) > strlen(lines[0]) + strlen(lines[1]) + strlen(lines[2])) ||
           fail(error, FAULT_DAMAGED, "the checkpoint is of another ledger, %s", lines[0]);
}
