#include "discovery/cluster/answers.h"

#include "discovery/cluster/documents.h"

/*
 * Each shard gives pairs of numbers: a key's distance from the one before, with its sign in the
 * lowest bit, and a value. For a set the key is a block of rows and the value has a bit for each;
 * for counts they are a row and its count. A number has five bits to a character, lowest first,
 * from '0' in its last character and from 'P' in the others.
 */
#define FUNCTIONS                                                                                  \
    "void put(StringBuilder out, long n) {"                                                        \
    " while (n > 31) { out.appendCodePoint((int)(80 + (n & 31))); n >>>= 5; }"                     \
    " out.appendCodePoint((int)(48 + n)); }"                                                       \
    "void turn(StringBuilder out, long[] at, long key) {"                                          \
    " if (at[2] != 0) { long step = at[1] - at[0];"                                                \
    "  put(out, (step << 1) ^ (step >> 63)); put(out, at[2]); at[0] = at[1]; at[2] = 0; }"         \
    " at[1] = key; }"
#define AT_ROW "long[] at = state.at; long row = doc['row'].value;"

G_STATIC_ASSERT(ROWS_A_BLOCK == 30);
static const char START[] = "state.out = new StringBuilder(); state.at = new long[3];";
static const char MARK[] = FUNCTIONS AT_ROW "if (row / 30 != at[1]) turn(state.out, at, row / 30);"
                                            "at[2] |= 1L << (row % 30);";
static const char COUNT[] =
    FUNCTIONS AT_ROW "turn(state.out, at, row); at[2] = Math.round(_score);";
static const char END[] = FUNCTIONS "turn(state.out, state.at, 0); return state.out.toString();";

Json *answers_search(const Question *question, Json *rows)
{
    Json *packing = json_pack("{s{s{ss ss ss ss}}}", "rows", "scripted_metric", "init_script",
                              START, "map_script", question->counting ? COUNT : MARK,
                              "combine_script", END, "reduce_script", "return states;");
    if (question->branches)
        packing = json_pack("{s{s{sO} so}}", "branches", "filters", "filters", question->branches,
                            "aggs", packing);
    Json *query = question->counting
                      ? json_pack("{s{sO so}}", "bool", "must", question->query, "filter", rows)
                      : documents_in_both(json_incref(question->query), rows);
    return json_pack("{si sb so so}", "size", 0, "track_total_hits", true, "query", query, "aggs",
                     packing);
}

typedef struct {
    const Annex *annex;
    const Question *question;
    const ItemSet *among;
    size_t branch;
    const RowSpan *stretch; /* of the last row */
    uint64_t given;
} Unpacking;

static bool give(Unpacking *unpacking, uint64_t row, uint64_t count)
{
    if (row >= unpacking->annex->rows)
        return false;
    const RowSpan *at = unpacking->stretch;
    while (row < at->first_row)
        at--;
    while (row - at->first_row >= at->count)
        at++;
    unpacking->stretch = at;
    unpacking->given++;
    uint32_t slot = at->first_slot + (uint32_t)(row - at->first_row);
    const Question *question = unpacking->question;
    if (itemset_has(unpacking->among, slot))
        question->each(question->context, unpacking->branch, slot, (uint32_t)count);
    return true;
}

static bool take_number(const char **text, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 40 && **text >= '0' && **text < '0' + 64; shift += 5) {
        unsigned digit = (unsigned)(*(*text)++ - '0');
        *number |= (uint64_t)(digit & 31) << shift;
        if (digit < 32)
            return true;
    }
    return false;
}

static bool unpack(Unpacking *unpacking, const char *text)
{
    for (uint64_t key = 0, step = 0, value = 0; *text;) {
        if (!take_number(&text, &step) || !take_number(&text, &value))
            return false;
        key += step >> 1 ^ -(step & 1);
        if (unpacking->question->counting && !give(unpacking, key, value))
            return false;
        for (; !unpacking->question->counting && value; value &= value - 1)
            if (!give(unpacking, key * ROWS_A_BLOCK + (uint64_t)__builtin_ctzll(value), 1))
                return false;
    }
    return true;
}

/* `documents` is how many matched, of which those of one large item may have given a single row. */
static bool unpack_all(Unpacking *unpacking, const Json *holder, const Json *documents)
{
    const Json *shards = json_at(holder, "rows.value");
    unpacking->given = 0;
    for (size_t i = 0; i < json_array_size(shards); i++) {
        const Json *packed = json_array_get(shards, i);
        if (!json_is_null(packed) &&
            (!json_is_string(packed) || !unpack(unpacking, json_string_value(packed))))
            return false;
    }
    uint64_t matched = (uint64_t)json_integer_value(documents);
    return documents && unpacking->given <= matched && (unpacking->given || !matched);
}

bool answers_give(const Annex *annex, const Question *question, const Json *found,
                  const ItemSet *among, GError **error)
{
    Unpacking unpacking = {annex, question, among,
                           .stretch = (const RowSpan *)annex->stretches->data};
    const Json *all = json_object_get(found, "aggregations");
    const Json *buckets = json_at(all, "branches.buckets");
    bool sound = question->branches
                     ? json_array_size(buckets) == json_array_size(question->branches)
                     : unpack_all(&unpacking, all, json_at(found, "hits.total.value"));
    for (; sound && unpacking.branch < json_array_size(buckets); unpacking.branch++) {
        const Json *bucket = json_array_get(buckets, unpacking.branch);
        sound = unpack_all(&unpacking, bucket, json_object_get(bucket, "doc_count"));
    }
    return sound || cluster_fail(error, "the cluster's list of hits cannot be read");
}
