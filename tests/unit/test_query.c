#include "tests/unit/search_fixture.h"

#define TEN "x x x x x x x x x x "

static const struct {
    const char *text;
    const char *finding[11], *missing[8];
} EXAMPLES[] = {
    {"grape",
     {"apple W/2 pear OR grape", "NOT apple", "grape ANDANY pear", "memo", "memo AND grape",
      "NOT NOT grape", "kql apple AND pear OR grape", "pear OR NOT apple", "NOT apple W/2 grape"},
     {"apple AND pear OR grape", "pear ANDANY grape", "memo W/9 grape", "grape memo", "text:memo",
      "grape AND NOT pear OR memo"}},
    {"pie apple",
     {"kql apple pie", "apple and pie", "pie apple", "apple w/1 pie", "pie PRE/1 apple",
      "apple NOT PRE/3 pie", "apple W/99999999999999999999 pie"},
     {"apple pie", "apple W/5 apple", "apple PRE/1 pie", "pie AND NOT apple"}},
    {"Harry S. Truman",
     {"harry W/2 truman", "kql harry NEAR(1) truman"},
     {"harry W/1 truman", "kql harry NEAR(0) truman"}},
    {"a b b c", {"(a PRE/2 b) PRE/1 c", "b W/1 b"}, {"\"a b\" W/5 \"b b\""}},
    {"a b c d",
     {"(a PRE/1 (\"b c\" OR b)) PRE/1 d", "(a AND c) w/1 b", "b W/1 (a AND c)",
      "((a AND d) OR c) W/1 b", "((a AND c) W/1 b) W/2 d ANDANY z OR y AND a"},
     {"(a AND d) W/1 b", "(a AND d) NOT W/1 b"}},
    {"apple pear " TEN TEN TEN "apple", {"apple NOT W/5 pear"}, {"pear NOT W/5 apple"}},
    {"123-45-6789", {"=== == ====", "123–45–6789", "1=3", "*"}, {"=====", "== ==="}},
    {"war and peace",
     {"\"war and peace\"", "“war\u00a0and peace”", "\ufeffwar\u00a0AND\u200e\npeace", "w?r * p*e"},
     {"\"peace and war\"", "\"war or peace\"", "\"war W/5 peace\"", "w=r", "war?"}},
    {"Crème BRÛLÉE, ﬁne; 東京都の天気 жук",
     {"creme brulee fine", "京都", "BRÛ*", "*天気*", "東?都", "ж?к", "fine 東"},
     {"都京", "ж??к"}},
    {"AT&T took 50% of C# order #12 w/o R & D",
     {"AT&T", "50%", "\"50% of\"", "C#", "#12", "w/o", "R & D"},
     {"att"}},
    {"bananas canana bannaa жуки",
     {"ba%nana", "b%%anana bannaa OR %anana", "banana% %banana ban%an%a", "жу%к", "ba%nanas"},
     {"ba%nana W/1 жуки", "b%anana bannaa", "ba%nan", "жу%"}},
    {"Mr Smyth applied to Ashcraft, Tymczak and Pfister while dying",
     {"apply~", "#smith", "\"#smithe applying~ to\"", "#asrift #tanasak", "#pistor", "die~",
      "(#smith W/1 applies~) PRE/2 #ashcroft", "#SMÏTH"},
     {"apply", "smith", "apple~", "#zmith", "#smithson", "#tymcz", "apply~ #smith"}},
    {"in 1994 lot 015 of 123456789012345678901234567890 at the Straße café",
     {"\"##199[0-9]\"", "12~~17", "15~~015 of", "\"in ##(19|20)\\d{2} lot 0~~99\"", "##CAFÉ?",
      "##straß?e", "1~~999999999999999999999999999999 at", "name:##m.+o", "##\\D+ W/1 1990~~2000"},
     {"\"##99[0-9]\"", "##199", "16~~1993", "##stras?e", "2000~~99999999999999999999999",
      "\"##1|4\""}},
    {"a b c d",
     {"kql a NEAR(2) d", "kql a ONEAR d", "kql NOT e -f +a", "kql ALL(d a) NONE(e, f)",
      "kql \"a b\"*"},
     {"kql a NEAR(1) d", "kql d ONEAR a", "kql a or e", "kql ANY(e f)", "kql a NOT b"}},
};

static void test_examples(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++)
        add_item(writer, plain_item(i),
                 (const char *[]){"text", EXAMPLES[i].text, "name", "memo.txt", NULL});
    commit(writer);
    g_autoptr(Index) index = open_index();

    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++) {
        g_autoptr(ItemSet) only = itemset_new(index_current(index)->bound);
        itemset_add(only, (uint32_t)i);
        g_autofree char *hit = g_strdup_printf("%zu", i);
        for (const char *const *query = EXAMPLES[i].finding; *query; query++)
            assert_hits_in(index, only, NULL, *query, hit);
        for (const char *const *query = EXAMPLES[i].missing; *query; query++)
            assert_hits_in(index, only, NULL, *query, "");
    }
}

static ItemSet *select_records(const Judge *judge, const Condition *condition, const ItemSet *among,
                               G_GNUC_UNUSED GError **error)
{
    static const char *const custodians[] = {"Ann Lee", "Lee, José", "Kim"};
    ItemSet *passing = itemset_new(among->bound);
    Fact fact = condition->field->fact;
    itemset_for_each (slot, among)
        if (fact == FACT_CUSTODIAN
                ? condition_passes_text(condition, custodians[slot])
                : fact == FACT_VERSION && condition_passes_number(condition, judge, slot + 1))
            itemset_add(passing, slot);
    return passing;
}

static void add_items_with_fields(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    Item items[] = {plain_item(0), plain_item(1), plain_item(2)};
    int64_t unused = 0;
    assert_ok(timestamp_parse("2019-12-31", &unused, &items[0].measures[MEASURE_DATE], &error));
    items[1].measures[MEASURE_DATE] = items[0].measures[MEASURE_DATE] + 1;
    items[0].size = 1000000;
    items[1].size = 1000001;
    items[1].sha256 = digest_of(slice_of_text("x"));
    items[2].reason = "encrypted";
    add_item(writer, items[0],
             (const char *[]){"text", "budget", "subject", "Re: price of fixing", "from",
                              "Ann <lee@example.com>", "messageid", "<CA=b%x@example.com>", NULL});
    add_item(writer, items[1],
             (const char *[]){"text", "budget price", "path", "/srv/share/hr/a.pdf", "type",
                              "application/pdf", NULL});
    add_item(writer, items[2], (const char *[]){NULL});
    commit(writer);
}

static void test_fields(void)
{
    static const char *const cases[][2] = {
        {"subject:(price W/2 fixing)", "0"},
        {"Subject: \"re: price\"", "0"},
        {"subject:price W/2 subject:fixing", "0"},
        {"subject:price OR price", "0 1"},
        {"subject:(NOT price)", "1 2"},
        {"from:lee@example.com", "0"},
        {"messageid:<CA=b%x@example.com>", "0"},
        {"path:/srv/share/hr AND type:application/pdf", "1"},
        {"date:2019-01-01..2019-12-31", "0"},
        {"date:2019–01–01 .. 2020", "0 1"},
        {"date:..2030", "0 1"},
        {"date:2020..", "1"},
        {"date<2020", "0"},
        {"date:>2019", "1"},
        {"date >= 2019-12-31", "0 1"},
        {"date:2020-01-01+01:00", "0 1"},
        {"NOT date:(2019 OR 2020)", "2"},
        {"size>1MB", "1"},
        {"size <= 1 MB AND budget", "0"},
        {"size:0", "2"},
        {"sha256:2D711642B726B04401627CA9FBAC32F5C8530FB1903CC4DB02258717921A4881", "1"},
        {"custodian:lee", "0 1"},
        {"custodian:\"ann lee\" OR version:3", "0 2"},
        {"custodian:(l* AND NOT jose ANDANY kim)", "0"},
        {"custodian:(jose W/1 lee OR NOT lee)", "1 2"},
        {"version>1 AND budget", "1"},
    };
    add_items_with_fields();
    g_autoptr(Index) index = open_index();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_hits_in(index, NULL, &(Judge){.select = select_records}, cases[i][0], cases[i][1]);
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {" ", "empty"},
        {"é AND (apple\npie", "character 7 of the query ('(apple pie'): this bracket is never"},
        {"\"apple", "never closed"},
        {"apple)", "closes nothing"},
        {"apple AND", "at the end"},
        {"()", "missing"},
        {"OR apple", "nothing before"},
        {"apple NOT pear", "AND NOT"},
        {"401(k)", "quotes"},
        {"a OR -", "no word"},
        {"a \xff", "UTF-8"},
        {"custodain:lee", "'custodian'"},
        {"sise>1MB", "'size'"},
        {"re: lunch", "quotes"},
        {"https://example.com/a", "quotes"},
        {"type:pdf contract", "unclear"},
        {"subject:", "no value"},
        {"subject:(from:lee)", "inside"},
        {"title>5", "compared"},
        {"title:1..5", "no ranges"},
        {"date:03/04/2019", "year first"},
        {"date:2020..2019", "lower end"},
        {"date:..", "no ends"},
        {"size:big", "size"},
        {"version:1.5", "whole number"},
        {"sha256:abc", "64"},
        {"(a AND b) W/2 (c AND d)", "both sides"},
        {"a W/2 (b AND NOT c)", "NOT cannot"},
        {"a W/2 NOT b", "NOT cannot"},
        {"a NOT W/2 (b AND c)", "two ways"},
        {"(a ANDANY b) W/2 c", "ANDANY"},
        {"subject:a W/2 b", "different fields"},
        {"a W/2 custodian:lee", "cannot be near"},
        {"a W/0 b", "W/1"},
        {"a w/s b", "W/5"},
        {"a W/ 5 b", "W/5"},
        {"a NEAR/5 b", "W/5"},
        {"a /5 b", "W/5"},
        {"東*都", "PRE/n"},
        {"é\u00ad appl*~", "character 9 of the query ('~'): a word can have"},
        {"#smith~", "not several"},
        {"ba%n*", "not several"},
        {"#иван", "Latin letters"},
        {"\"price fix\"~5", "inside the quotes"},
        {"17~~12", "lower end"},
        {"1,000~~2000", "digits alone"},
        {"1~~2.5", "digits alone"},
        {"12 ~~ 17", "digits alone"},
        {"a~~b", "digits alone"},
        {"1~~2~~3", "digits alone"},
        {"\"##19(\"", "missing closing parenthesis"},
        {"\"##a)|(b\"", "unmatched"},
        {"\"##\\d{3} \\d{4}\"", "each word its own"},
        {"filetype:pdf", "give --syntax kql, or use 'ext'"},
        {"kql a AND", "at the end"},
        {"kql (a b", "character 1 of the query ('(a b'): this bracket is never"},
        {"kql a)", "closes nothing"},
        {"kql \"a\"\"", "never closed"},
        {"kql OR a", "nothing before"},
        {"kql a W/5 b", "NEAR(5)"},
        {"kql a NEAR(n=x) b", "NEAR(n=5)"},
        {"kql a NEAR(-1) b", "NEAR(n=5)"},
        {"kql NOT a NEAR b", "NOT cannot"},
        {"kql ANY a", "brackets"},
        {"kql ANY(a OR b)", "only words"},
        {"kql ALL()", "missing"},
        {"kql importance:high", "no field"},
        {"kql kind:fax", "email"},
        {"kql subject>a", "compared"},
        {"kql subject:", "no value"},
        {"kql subject:(to:a)", "inside"},
        {"kql sent=\"this week\"", "run again"},
        {"kql sent>04/05/2019", "year first"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void test_warnings(void)
{
    static const char *const cases[][2] = {
        {"apple AND pear OR grape", "apple AND (pear OR grape)"},
        {"a OR b AND NOT c OR d", "(a OR b) AND NOT (c OR d)"},
        {"\"a b\" \"c d\"", "one phrase"},
        {"a & b", "AND and OR"},
        {"a -b", "AND NOT"},
        {"negligen!", "*"},
        {"size=5", "one digit"},
        {"a NEAR b", "--syntax kql"},
        {"my%20file", "write a space"},
        {"%fraud%", "use *"},
        {"roam~2", "W/5"},
        {"fast&", "no thesaurus"},
        {"\"##\\d{3}-\\d{2}\"", "no punctuation"},
        {"\"##(?:[a-z]|\\d){2,3}(?<=a)\"", NULL},
        {"kql a b OR c AND d", "AND binds first, so this was read as: (a b) OR (c AND d)"},
        {"kql a and b", "capitals"},
        {"kql apply~", "--stem"},
        {"kql size>1 size<5", "twice is OR"},
        {"kql (a b) OR \"c and d\"", NULL},
        {"price w5 fixing", "write W/5"},
        {"price w\\5 fixing", "write W/5"},
        {"price within 5 words of fixing", "'within 5'"},
        {"kql price within 5 fixing", "write NEAR(5)"},
        {"\"price w/5 agree\"", "outside the quotes"},
        {"rebate; kickback", "write OR"},
        {"rebate, kickback", "write OR"},
        {"rebate W/5 xfirstword", "sought as words"},
        {"tag:(not privileged)", "tag:\"...\""},
        {"tag:(research and development)", "as an operator"},
        {"kql rebate from:lee", "--families"},
        {"kql filetype:doc participants:lee", "attachmentnames"},
        {"tag:(hot AND NOT privileged) and not a", NULL},
        {"w2 OR w4 OR w9 OR \"pay within 30 days\" OR \"Lee, Ann; Kim\"", NULL},
        {"kql ANY(a, b) -from:lee", NULL},
        {"a AND (b OR c)", NULL},
        {"(a AND b) OR c W/2 d", NULL},
        {"Lee <lee@example.com> at 10:30", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Query) query = NULL;
        assert_ok(query = parse_typed(cases[i][0], NULL, &error));
        g_assert_cmpuint(query_warnings(query)->len, ==, cases[i][1] != NULL);
        if (cases[i][1])
            assert_mentions(query_warnings(query)->pdata[0], cases[i][1]);
    }
}

static char *around(const char *before, const char *middle, const char *after, size_t count)
{
    g_autofree char *start = repeated(before, count);
    g_autofree char *end = repeated(after, count);
    return g_strconcat(start, middle, end, NULL);
}

static void test_limits(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    g_autofree char *text = repeated("a ", 201);
    add_text(writer, 0, text);
    commit(writer);
    g_autoptr(Index) index = open_index();

    g_autofree char *deep = around("(a W/1 ", "a", ")", 200);
    g_autofree char *wide = around("pear OR ", "a", "", 30000);
    assert_hits(index, deep, "0");
    assert_hits(index, wide, "0");

    static const char *const cases[][3] = {{"(", ")", "deep"},     {"NOT ", "", "deep"},
                                           {"a W/1 ", "", "deep"}, {"a W/1 NOT ", "", "deep"},
                                           {"a", "", "its start"}, {"quite long a ", "", "bytes"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *query = around(cases[i][0], "a", cases[i][1], 25000);
        assert_refused(query, cases[i][2]);
    }
    g_autofree char *pattern = repeated("a?", 129);
    assert_refused(pattern, "256");
}

static void test_wide_proximity_lists_no_pairs(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    g_autofree char *text = repeated("a b c ", 50000);
    add_text(writer, 0, text);
    commit(writer);
    g_autoptr(Index) index = open_index();

    assert_hits(index, "a W/100000 b", "0");
    assert_hits(index, "(a W/100000 b) W/100000 c", "0");
    assert_hits(index, "c NOT W/100000 (a W/100000 b)", "");

    g_autoptr(GError) error = NULL;
    g_assert_null(try_search(index, "((a W/100000 b) W/9 c) W/9 a", NULL, &error));
    g_assert_error(error, FAULT, FAULT_REFUSED);
}

static void test_long_word_is_one_word_and_found_by_any_part(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    g_autoptr(GString) text = g_string_new("before start");
    for (int i = 0; i < 4000; i++)
        g_string_append_printf(text, "n%dж", i);
    g_autofree char *same = repeated("z", 40000);
    g_string_append_printf(text, "%sfinish after", same);
    add_text(writer, 0, text->str);
    commit(writer);
    g_autoptr(Index) index = open_index();

    assert_hits(index, "before W/2 after AND before ##start.*finish after", "0");
    assert_hits(index, "##n.* OR ##start OR star%t OR #start OR start~", "");
    assert_hits(index, "before start* after AND *finish AND start*finish AND *zz*", "0");
    assert_hits(index, "*zz* W/9 *n7ж* OR n* OR *z OR *ж OR *absent* OR start", "");
    for (int i = 0; i < 3970; i += 13) {
        g_autoptr(GString) part = g_string_new("*");
        for (int j = i; j < i + 30; j++)
            g_string_append_printf(part, "n%dж", j);
        assert_hits(index, g_string_append_c(part, '*')->str, "0");
    }
}

static void test_regular_expression_that_takes_too_much_is_refused(void)
{
    g_autoptr(IndexWriter) writer = open_writer(LARGE_CAP);
    g_autofree char *text = repeated("ab", 500);
    add_text(writer, 0, text);
    commit(writer);
    g_autoptr(Index) index = open_index();

    assert_hits(index, "\"##.*a.*b[0-9]\"", "");
    g_autoptr(GError) error = NULL;
    g_assert_null(try_search(index, "\"##([a-z]+)+[0-9]\"", NULL, &error));
    g_assert_error(error, FAULT, FAULT_REFUSED);
    assert_mentions(error->message, "too much work");
}

static void test_any_text_is_read_or_refused(void)
{
    static const char *const parts[] = {
        "a",     " ",     " ",    "(",  ")", "\"", " AND ", "*",   "東", "%",    " OR ",   " NOT ",
        " W/2 ", "date:", "2019", "..", ">", "~",  "#",     "to:", "=",  "size", "source:"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    add_items_with_fields();
    g_autoptr(Index) index = open_index();
    for (int round = 0; round < 10000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 1, 9); i > 0; i--)
            g_string_append(text, parts[g_rand_int(random) % G_N_ELEMENTS(parts)]);
        g_autoptr(GError) error = NULL;
        g_autofree char *hits =
            try_search(index, text->str, &(Judge){.select = select_records}, &error);
        g_assert_true(hits ? !error : fault_is(error, FAULT_REFUSED));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/query/examples", test_examples);
    g_test_add_func("/query/fields", test_fields);
    g_test_add_func("/query/refusals", test_refusals);
    g_test_add_func("/query/warnings", test_warnings);
    g_test_add_func("/query/limits", test_limits);
    g_test_add_func("/query/wide-proximity-lists-no-pairs", test_wide_proximity_lists_no_pairs);
    g_test_add_func("/query/long-word-is-one-word-and-found-by-any-part",
                    test_long_word_is_one_word_and_found_by_any_part);
    g_test_add_func("/query/regular-expression-that-takes-too-much-is-refused",
                    test_regular_expression_that_takes_too_much_is_refused);
    g_test_add_func("/query/any-text-is-read-or-refused", test_any_text_is_read_or_refused);
    return g_test_run();
}
