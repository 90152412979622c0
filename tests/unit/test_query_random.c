/* Random nested queries over random documents, against a reading that tries every pair. */
#include "discovery/index/shard.h"
#include "tests/unit/search_fixture.h"

#include <fnmatch.h>

enum { DOCUMENTS = 150, FIELDS = 2, LENGTH_MOST = 48, QUERIES = 400 };

static const char *const WORDS[] = {
    "the",   "of",   "price",  "prices", "pricing", "fix", "fixing",
    "audit", "edit", "breach", "broach", "101",     "112", "internationalisations"};

/* Each with its spelling for fnmatch. */
static const char *const PATTERNS[][2] = {
    {"pric*", "pric*"}, {"*ing", "*ing"},   {"*dit", "*dit"},           {"br?ach", "br?ach"},
    {"*i*i*", "*i*i*"}, {"1=1", "1[0-9]1"}, {"===", "[0-9][0-9][0-9]"}, {"???", "???"}};

typedef struct {
    int length;
    unsigned words[LENGTH_MOST];
} Text;

/* Bit `last` of [document][field][first] says that the span matches. */
typedef struct {
    uint64_t spans[DOCUMENTS][FIELDS][LENGTH_MOST];
} Matches;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matches, g_free)

static GRand *dice;
static Text texts[DOCUMENTS][FIELDS];

static unsigned roll(size_t sides)
{
    return (unsigned)g_rand_int_range(dice, 0, (int)sides);
}

static Matches *random_phrase(GString *query)
{
    int length = roll(4) ? 1 : 2 + !roll(4);
    bool fits[3][G_N_ELEMENTS(WORDS)];
    for (int i = 0; i < length; i++) {
        const char *word = WORDS[roll(G_N_ELEMENTS(WORDS))];
        const char *const *pattern = roll(3) ? NULL : PATTERNS[roll(G_N_ELEMENTS(PATTERNS))];
        g_string_append_printf(query, "%s%s", i ? " " : "", pattern ? pattern[0] : word);
        for (size_t w = 0; w < G_N_ELEMENTS(WORDS); w++)
            fits[i][w] = fnmatch(pattern ? pattern[1] : word, WORDS[w], 0) == 0;
    }
    Matches *matches = g_new0(Matches, 1);
    for (int d = 0; d < DOCUMENTS; d++)
        for (int f = 0; f < FIELDS; f++)
            for (int first = 0; first + length <= texts[d][f].length; first++) {
                bool all = true;
                for (int i = 0; i < length; i++)
                    all &= fits[i][texts[d][f].words[first + i]];
                matches->spans[d][f][first] = (uint64_t)all << (first + length - 1);
            }
    return matches;
}

#define EACH_SPAN(spans, first, last)                                                              \
    for (int(first) = 0; (first) < LENGTH_MOST; (first)++)                                         \
        for (int(last) = (first); (spans)[first] >> (last); (last)++)                              \
            if ((spans)[first] >> (last)&1)

typedef enum { EITHER, WITHIN, BEFORE, NOT_WITHIN } Operator;

static void combine(Operator kind, int n, const uint64_t *a, const uint64_t *b, uint64_t *out)
{
    for (int i = 0; i < LENGTH_MOST; i++)
        out[i] = kind == EITHER ? a[i] | b[i] : kind == NOT_WITHIN ? a[i] : 0;
    if (kind == EITHER)
        return;
    EACH_SPAN(a, a_first, a_last)
    {
        EACH_SPAN(b, b_first, b_last)
        {
            int after = b_first - a_last, before = a_first - b_last;
            if (!(after >= 1 && after <= n) && !(kind != BEFORE && before >= 1 && before <= n))
                continue;
            if (kind == NOT_WITHIN)
                out[a_first] &= ~(UINT64_C(1) << a_last);
            else
                out[MIN(a_first, b_first)] |= UINT64_C(1) << MAX(a_last, b_last);
        }
    }
}

static Matches *random_spans(GString *query, unsigned depth)
{
    static const char *const names[] = {"OR", "W/", "PRE/", "NOT W/"};
    if (depth == 0)
        return random_phrase(query);
    Operator kind = roll(5) ? roll(4) : WITHIN;
    int n = 1 + (int)roll(8);
    bool left_deep = roll(2);
    g_string_append_c(query, '(');
    g_autoptr(Matches) a = random_spans(query, left_deep ? depth - 1 : roll(depth));
    g_string_append_printf(query, " %s%.0d ", names[kind], kind == EITHER ? 0 : n);
    g_autoptr(Matches) b = random_spans(query, left_deep ? roll(depth) : depth - 1);
    g_string_append_c(query, ')');
    Matches *out = g_new(Matches, 1);
    for (int d = 0; d < DOCUMENTS; d++)
        for (int f = 0; f < FIELDS; f++)
            combine(kind, n, a->spans[d][f], b->spans[d][f], out->spans[d][f]);
    return out;
}

static void random_query(GString *query, unsigned depth, bool hits[DOCUMENTS])
{
    static const char *const names[] = {" AND ", " AND NOT ", " OR ", " ANDANY "};
    static const uint64_t none[LENGTH_MOST];
    if (depth == 0) {
        bool name_only = !roll(8);
        g_string_append(query, name_only ? "name:(" : "(");
        g_autoptr(Matches) matches = random_spans(query, roll(5));
        for (int d = 0; d < DOCUMENTS; d++)
            hits[d] = memcmp(matches->spans[d][1], none, sizeof none) != 0 ||
                      (!name_only && memcmp(matches->spans[d][0], none, sizeof none) != 0);
    } else {
        bool other[DOCUMENTS];
        unsigned kind = roll(4);
        random_query(g_string_append_c(query, '('), depth - 1, hits);
        random_query(g_string_append(query, names[kind]), roll(depth), other);
        for (int d = 0; d < DOCUMENTS; d++)
            hits[d] = (bool[]){hits[d] && other[d], hits[d] && !other[d], hits[d] || other[d],
                               hits[d]}[kind];
    }
    g_string_append_c(query, ')');
}

static char *random_text(Text *text, unsigned most)
{
    GString *written = g_string_new(NULL);
    text->length = (int)roll(most + 1);
    for (int i = 0; i < text->length; i++) {
        text->words[i] = roll(G_N_ELEMENTS(WORDS));
        g_string_append(written, WORDS[text->words[i]]);
        g_string_append(written, (const char *[]){" ", ", ", ".\n", "—"}[roll(4)]);
    }
    return g_string_free(written, false);
}

/* A tiny budget splits items between segments, and ballast in another field fills the files. */
static void write_documents(size_t budget)
{
    g_autoptr(IndexWriter) writer = NULL;
    for (unsigned d = 0; d < DOCUMENTS; d++) {
        if (d % 40 == 0) {
            g_clear_pointer(&writer, index_writer_free);
            writer = open_writer(SMALL_CAP);
            index_writer_set_budget(writer, d == 40 ? 1000 * 1000 : budget);
        }
        g_autofree char *text = random_text(&texts[d][0], LENGTH_MOST);
        g_autofree char *name = random_text(&texts[d][1], 5);
        g_autoptr(GString) ballast = g_string_new(NULL);
        for (int i = d == 50 || d == 70 ? 60000 : 0; i > 0; i--)
            g_string_append_printf(ballast, "%x ", g_rand_int(dice));
        add_item(writer, plain_item(d),
                 (const char *[]){"title", ballast->str, "text", text, "name", name, NULL});
        if (!roll(3) || d % 40 == 39 || d == DOCUMENTS - 1)
            commit(writer);
    }
}

static void test_index_agrees_with_brute_force(const void *budget)
{
    dice = g_rand_new_with_seed(GPOINTER_TO_UINT(budget));
    write_documents(GPOINTER_TO_UINT(budget));
    g_autoptr(Index) index = open_index();
    g_assert_cmpuint(index_shard_count(index), >=, 3);
    g_assert_cmpuint(index_shard(index, 0)->overflows->len, >, 0);

    unsigned telling = 0;
    for (int round = 0; round < QUERIES; round++) {
        g_autoptr(GString) query = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        bool hits[DOCUMENTS];
        random_query(query, roll(2) ? 0 : roll(3), hits);
        for (unsigned d = 0; d < DOCUMENTS; d++)
            if (hits[d])
                list_record(expected, &(Item){.record = d}, NULL);
        telling += expected->len > 0;
        assert_hits(index, query->str, expected->str);
    }
    g_assert_cmpuint(telling, >, QUERIES / 2);
    g_rand_free(dice);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/query/random/whole-items", GUINT_TO_POINTER(1000000),
                         test_index_agrees_with_brute_force);
    g_test_add_data_func("/query/random/split-items", GUINT_TO_POINTER(8400),
                         test_index_agrees_with_brute_force);
    return g_test_run();
}
