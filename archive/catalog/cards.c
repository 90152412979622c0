#include "archive/catalog/cards.h"

#include "archive/catalog/parts.h"
#include "base/name.h"

#define CARD_COLUMNS "SELECT cards.record, identity, crawl, effective, is_group, names FROM "

struct Cards {
    Catalog *catalog; /* NULL if they are absent */
    GArray *parts;    /* of size_t: those that have the tables */
    uint64_t horizon;
};

static bool make_tables(Catalog *catalog, GError **error)
{
    static const char *const tables[] = {
        "CREATE TABLE IF NOT EXISTS cards(record INTEGER PRIMARY KEY, identity, crawl, effective, "
        "is_group, names)",
        "CREATE INDEX IF NOT EXISTS cards_by_identity ON cards(identity)",
        "CREATE TABLE IF NOT EXISTS card_keys(key, record, PRIMARY KEY(key, record)) WITHOUT "
        "ROWID"};
    return catalog_make_tables(catalog, tables, G_N_ELEMENTS(tables), error);
}

char *card_key(const char *name, bool is_x500)
{
    g_autofree char *folded = name_folded(name);
    return is_x500 ? g_strconcat("\n", folded, NULL) : g_steal_pointer(&folded);
}

static bool add_key(Catalog *catalog, uint64_t record, const char *name, bool is_x500,
                    GError **error)
{
    g_autofree char *key = card_key(name, is_x500);
    g_auto(Statement) insert = catalog_change(catalog, "REPLACE INTO card_keys VALUES (?,?)");
    statement_bind_text(&insert, key);
    statement_bind_count(&insert, record);
    return statement_run(&insert, error);
}

static bool add_names(Catalog *catalog, const Event *event, GString *names, GError **error)
{
    static const char *const naming[] = {CARD_NAME,       CARD_ADDRESS, CARD_ACCOUNT, CARD_LOGIN,
                                         CARD_OTHER_NAME, CARD_SID,     CARD_X500};
    for (size_t i = 0; i < G_N_ELEMENTS(naming); i++) {
        Slice rest = event->as.capture.properties;
        bool chosen = g_str_has_suffix(naming[i], CARD_NAME);
        for (const char *name; (name = property_detail_find(&rest, naming[i]));) {
            if (chosen && !card_name_is_plain(name))
                continue;
            property_detail_append(names, naming[i], name);
            if (!add_key(catalog, event->entry.number, name, g_str_equal(naming[i], CARD_X500),
                         error))
                return false;
        }
    }
    return true;
}

bool cards_take(Catalog *catalog, const Event *event, GError **error)
{
    const Capture *capture = &event->as.capture;
    if (event->entry.action != ACTION_CAPTURED || !space_is_directory(capture->space))
        return true;
    Slice rest = capture->properties;
    bool is_group = g_strcmp0(property_detail_find(&rest, CARD_KIND), CARD_PERSON) != 0;
    g_autoptr(GString) names = g_string_new(NULL);
    if (!make_tables(catalog, error) || (!is_group && !add_names(catalog, event, names, error)))
        return false;
    g_auto(Statement) insert = catalog_change(catalog, "INSERT INTO cards VALUES (?,?,?,?,?,?)");
    statement_bind_count(&insert, event->entry.number);
    statement_bind_count(&insert, digest_number(capture->attributes.identity));
    statement_bind_count(&insert, capture->crawl);
    statement_bind_number(&insert, effective_time(capture->effective, &event->entry));
    statement_bind_count(&insert, is_group);
    statement_bind_bytes(&insert, slice_of_buffer(names));
    return statement_run(&insert, error);
}

bool cards_forget(Catalog *catalog, size_t part, const Destroyed *destroyed, GError **error)
{
    static const char *const drops[] = {"DELETE FROM cards WHERE has(?, record)",
                                        "DELETE FROM card_keys WHERE has(?, record)"};
    bool has = false, done = catalog_has_table(catalog, part, "card_keys", &has, error);
    for (size_t i = 0; done && has && i < G_N_ELEMENTS(drops); i++) {
        g_auto(Statement) drop = catalog_select(catalog, part, drops[i]);
        statement_bind_set(&drop, destroyed->records);
        done = statement_run(&drop, error);
    }
    return done;
}

Cards *cards_open(Catalog *catalog, GError **error)
{
    g_autoptr(Cards) cards = g_new(Cards, 1);
    *cards = (Cards){NULL, g_array_new(false, false, sizeof(size_t)),
                     MIN(catalog_horizon(catalog), catalog_position(catalog))};
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        bool has = false;
        if (!catalog_has_table(catalog, part, "card_keys", &has, error))
            return NULL;
        if (has)
            g_array_append_val(cards->parts, part);
    }
    cards->catalog = cards->parts->len ? catalog_share(catalog) : NULL;
    return g_steal_pointer(&cards);
}

bool cards_are_absent(const Cards *cards)
{
    return !cards->catalog;
}

/* `sql` takes the horizon, and then the key or the number, if one is given. */
static bool list(Cards *cards, const char *sql, const char *key, const uint64_t *number,
                 CardFunc *each, void *context, GError **error)
{
    for (unsigned i = 0; i < cards->parts->len; i++) {
        g_auto(Statement) rows =
            catalog_select(cards->catalog, g_array_index(cards->parts, size_t, i), sql);
        statement_bind_count(&rows, cards->horizon);
        if (key)
            statement_bind_text(&rows, key);
        if (number)
            statement_bind_count(&rows, *number);
        while (statement_step(&rows)) {
            Card card = {statement_count(&rows, 0), statement_count(&rows, 1),
                         statement_count(&rows, 2), statement_number(&rows, 3),
                         statement_count(&rows, 4), statement_bytes(&rows, 5)};
            if (!each(context, &card, error))
                return false;
        }
        if (!statement_finish(&rows, error))
            return catalog_advise_rebuild(error);
    }
    return true;
}

bool cards_each(Cards *cards, CardFunc *each, void *context, GError **error)
{
    return list(cards, CARD_COLUMNS "cards WHERE record < ? ORDER BY record", NULL, NULL, each,
                context, error);
}

bool cards_each_named(Cards *cards, const char *key, CardFunc *each, void *context, GError **error)
{
    return list(cards,
                CARD_COLUMNS "card_keys CROSS JOIN cards USING (record) "
                             "WHERE card_keys.record < ? AND key = ? ORDER BY card_keys.record",
                key, NULL, each, context, error);
}

bool cards_each_of(Cards *cards, uint64_t identity, CardFunc *each, void *context, GError **error)
{
    return list(cards,
                CARD_COLUMNS "cards INDEXED BY cards_by_identity "
                             "WHERE record < ? AND identity = ? ORDER BY record",
                NULL, &identity, each, context, error);
}

bool cards_each_at(Cards *cards, uint64_t record, CardFunc *each, void *context, GError **error)
{
    return list(cards, CARD_COLUMNS "cards WHERE record < ? AND record = ?", NULL, &record, each,
                context, error);
}

typedef struct {
    NumberSet *records;
    int64_t time;
    GHashTable *newest; /* by identity */
} Choice;

static bool take_in_force(void *context, const Card *card, G_GNUC_UNUSED GError **error)
{
    const Choice *choice = context;
    if (card->effective <= choice->time)
        numberset_add(choice->records, card->record);
    return true;
}

NumberSet *cards_records(Cards *cards, int64_t time, GError **error)
{
    g_autoptr(NumberSet) records = numberset_new();
    return cards_each(cards, take_in_force, &(Choice){records, .time = time}, error)
               ? g_steal_pointer(&records)
               : NULL;
}

static bool drop_older(void *context, const Card *card, G_GNUC_UNUSED GError **error)
{
    const Choice *choice = context;
    if (!numberset_has(choice->records, card->record))
        return true;
    void *key = GSIZE_TO_POINTER(card->identity);
    numberset_remove(choice->records, GPOINTER_TO_SIZE(g_hash_table_lookup(choice->newest, key)));
    g_hash_table_insert(choice->newest, key, GSIZE_TO_POINTER(card->record));
    return true;
}

bool cards_keep_newest(Cards *cards, NumberSet *records, GError **error)
{
    g_autoptr(GHashTable) newest = g_hash_table_new(NULL, NULL);
    return cards_each(cards, drop_older, &(Choice){records, .newest = newest}, error);
}

bool cards_each_record(Cards *cards, const NumberSet *records, RecordFunc *each, void *context,
                       GError **error)
{
    for (unsigned i = 0; i < cards->parts->len; i++) {
        g_auto(Statement) rows =
            catalog_select(cards->catalog, g_array_index(cards->parts, size_t, i),
                           SELECT_RECORDS "WHERE entry IN (SELECT record FROM cards "
                                          "WHERE has(?, record)) ORDER BY entry");
        statement_bind_set(&rows, records);
        if (!records_list(cards->catalog, &rows, each, context, error))
            return false;
    }
    return true;
}

void cards_free(Cards *cards)
{
    g_clear_pointer(&cards->catalog, catalog_free);
    g_array_unref(cards->parts);
    g_free(cards);
}
