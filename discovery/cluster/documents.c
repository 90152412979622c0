#include "discovery/cluster/documents.h"

/* Twice this must stay below the 255 characters at which the cluster's tokenizer cuts. */
enum { PLAIN_MOST = 100 };

static bool is_plain(Slice word)
{
    bool ascii = true;
    for (size_t i = 0; i < word.size; i++) {
        ascii &= word.data[i] < 0x80;
        if (word.data[i] < 0x80 && !g_ascii_isalnum(word.data[i]) && word.data[i] != '_')
            return false;
    }
    const char *at = (const char *)word.data, *end = at + word.size;
    if (!ascii && !g_utf8_validate_len(at, word.size, NULL))
        return false;
    for (; !ascii && at < end; at = g_utf8_next_char(at))
        if (g_unichar_isspace(g_utf8_get_char(at)))
            return false;
    return word.size > 0;
}

static void spell(GString *out, Slice word)
{
    if (word.size <= PLAIN_MOST && is_plain(word)) {
        buffer_append(out, word);
        return;
    }
    Digest digest = digest_of(word);
    g_string_append_printf(out, "#%.40s", digest_hex(&digest).text);
}

void token_append(GString *out, const char *field, Slice word)
{
    if (strcmp(field, "text") != 0) {
        spell(out, slice_of_text(field));
        g_string_append_c(out, ':');
    }
    spell(out, word);
}

static Json *words_field(const char *kept)
{
    return json_pack("{ss ss sb ss ss}", "type", "text", "analyzer", "whitespace", "norms", false,
                     "index_options", kept, "similarity", "occurrences");
}

/* All that the answers depend on is stated, so that no template of the cluster's can change it. */
Json *documents_layout(const ClusterSettings *settings, const char *name)
{
    Json *index = json_pack(
        "{sI sI ss ss ss ss sb si si s{ss s{ss}}}", "number_of_shards",
        (json_int_t)settings->partitions, "number_of_replicas", (json_int_t)settings->mirrors,
        "refresh_interval", "-1", "replication.type", "DOCUMENT", "translog.durability", "request",
        "default_pipeline", "_none", "requests.cache.enable", false,
        "merge.policy.expunge_deletes_allowed", 0, "soft_deletes.retention.operations", 0,
        "similarity.occurrences", "type", "scripted", "script", "source", "return doc.freq;");
    Json *fields = json_pack("{s{ss} s{ss sb} s{ss} s{ss sb} so so}", "row", "type", "integer",
                             "run", "type", "long", "doc_values", false, "parts", "type", "integer",
                             "seam", "type", "boolean", "doc_values", false, "w",
                             words_field("positions"), "l", words_field("freqs"));
    g_autofree char *alias = g_strconcat(name, ALIAS_ENDING, NULL);
    return json_pack("{s{so} s{ss s{sb} so} s{s{}}}", "settings", "index", index, "mappings",
                     "dynamic", "strict", "_source", "enabled", false, "properties", fields,
                     "aliases", alias);
}

Json *rows_between(uint64_t first, uint64_t end)
{
    return json_pack("{s{s{sI sI}}}", "range", "row", "gte", (json_int_t)first, "lt",
                     (json_int_t)end);
}

Json *documents_of_large_items(void)
{
    return json_pack("{s{ss}}", "exists", "field", "parts");
}

Json *documents_in_both(Json *one, Json *other)
{
    return json_pack("{s{s[oo]}}", "bool", "filter", one, other);
}

Json *documents_but_not(Json *one, Json *other)
{
    return json_pack("{s{so so}}", "bool", "must", one, "must_not", other);
}
