#include "archive/catalog/custodians.h"

#include "archive/catalog/aliases.h"
#include "archive/catalog/parts.h"
#include "base/name.h"
#include "base/order.h"

typedef struct {
    uint64_t entry;
    uint64_t record; /* 0 for a merger */
    const char *from, *to;
    const char *from_key, *to_key; /* of a merger: those, folded */
} Move;

struct Custodians {
    GStringChunk *names;
    GArray *mergers;         /* of Move, in order */
    GHashTable *corrections; /* record to an array of Move, in order */
    GHashTable *last_given;  /* name to the last correction that gave it */
    GTree *turns;            /* the corrected records, and the entries of the mergers */
    Aliases *directory;
};

bool custodians_take(Catalog *catalog, const Event *event, GError **error)
{
    Action action = event->entry.action;
    if (action != ACTION_CUSTODIAN_CORRECTED && action != ACTION_CUSTODIANS_MERGED)
        return true;
    g_auto(Statement) insert =
        catalog_change(catalog, "INSERT INTO reassignments VALUES (?,?,?,?)");
    statement_bind_count(&insert, event->entry.number);
    statement_bind_count(&insert, event->entry.subject);
    statement_bind_text(&insert, event->as.reassignment.from);
    statement_bind_text(&insert, event->as.reassignment.to);
    return statement_run(&insert, error);
}

static void add_move(Custodians *custodians, const Statement *row)
{
    Move move = {statement_count(row, 0), statement_count(row, 1),
                 g_string_chunk_insert_const(custodians->names, statement_text(row, 2)),
                 .to = g_string_chunk_insert_const(custodians->names, statement_text(row, 3))};
    g_tree_insert(custodians->turns, GSIZE_TO_POINTER(move.record ? move.record : move.entry),
                  NULL);
    if (move.record == 0) {
        g_autofree char *from = name_folded(move.from), *to = name_folded(move.to);
        move.from_key = g_string_chunk_insert_const(custodians->names, from);
        move.to_key = g_string_chunk_insert_const(custodians->names, to);
        g_array_append_val(custodians->mergers, move);
        return;
    }
    GArray *moves = g_hash_table_lookup(custodians->corrections, GSIZE_TO_POINTER(move.record));
    if (!moves) {
        moves = g_array_new(false, false, sizeof(Move));
        g_hash_table_insert(custodians->corrections, GSIZE_TO_POINTER(move.record), moves);
    }
    g_array_append_val(moves, move);
    g_hash_table_insert(custodians->last_given, (char *)move.to, GSIZE_TO_POINTER(move.entry));
}

static int compare_entries(const void *a, const void *b)
{
    return COMPARE(GPOINTER_TO_SIZE(a), GPOINTER_TO_SIZE(b));
}

Custodians *custodians_load(Catalog *catalog, GError **error)
{
    g_autoptr(Custodians) custodians = g_new(Custodians, 1);
    *custodians =
        (Custodians){g_string_chunk_new(1024),
                     g_array_new(false, false, sizeof(Move)),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     g_tree_new(compare_entries),
                     aliases_open(catalog, NULL, error)};
    if (!custodians->directory)
        return NULL;
    for (size_t part = 0; part < catalog_parts(catalog); part++) {
        g_auto(Statement) rows =
            catalog_select(catalog, part,
                           "SELECT entry, record, ifnull(former, ''), ifnull(custodian, '') "
                           "FROM reassignments WHERE entry < ? ORDER BY entry");
        statement_bind_count(&rows, catalog_horizon(catalog));
        while (statement_step(&rows))
            add_move(custodians, &rows);
        if (!statement_finish(&rows, error))
            return NULL;
    }
    return g_steal_pointer(&custodians);
}

/* What is noted on the way to a record's custodian. */
typedef struct {
    NumberSet *mergers; /* that moved it */
    GPtrArray *names;   /* that it was moved from after the entry `since` */
    uint64_t since;
} Trail;

static void note_move(const Trail *trail, const Move *move, const char *from)
{
    if (trail && trail->mergers && move->record == 0)
        numberset_add(trail->mergers, move->entry);
    if (trail && trail->names && move->entry > trail->since)
        g_ptr_array_add(trail->names, (char *)from);
}

/* Where the mergers between two entries take a name. */
static const char *merged(const Custodians *custodians, const char *name, uint64_t after,
                          uint64_t before, const Trail *trail)
{
    for (unsigned i = 0; name && i < custodians->mergers->len; i++) {
        const Move *merger = &g_array_index(custodians->mergers, Move, i);
        if (merger->entry < after || merger->entry > before || !g_str_equal(merger->from, name))
            continue;
        note_move(trail, merger, name);
        name = merger->to;
    }
    return name;
}

static const char *trace(const Custodians *custodians, const Record *record, const Trail *trail)
{
    const GArray *moves =
        g_hash_table_lookup(custodians->corrections, GSIZE_TO_POINTER(record->entry));
    Move last = {.entry = record->entry, .to = record->custodian};
    for (unsigned i = 0; moves && i < moves->len; i++) {
        Move next = g_array_index(moves, Move, i);
        note_move(trail, &next, merged(custodians, last.to, last.entry, next.entry, trail));
        last = next;
    }
    return merged(custodians, last.to, last.entry, UINT64_MAX, trail);
}

const char *custodians_of(const Custodians *custodians, const Record *record)
{
    return trace(custodians, record, NULL);
}

bool custodians_move_alike(const Custodians *custodians, uint64_t first, uint64_t last)
{
    GTreeNode *turn = g_tree_lower_bound(custodians->turns, GSIZE_TO_POINTER(first));
    return !turn || GPOINTER_TO_SIZE(g_tree_node_key(turn)) > last;
}

void custodians_mergers_of(const Custodians *custodians, const Record *record, NumberSet *entries)
{
    trace(custodians, record, &(Trail){.mergers = entries});
}

void custodians_since(const Custodians *custodians, const Record *record, uint64_t entry,
                      GPtrArray *names)
{
    const char *now = trace(custodians, record, &(Trail){.names = names, .since = entry});
    g_ptr_array_add(names, (char *)now);
}

const char *custodians_current_name(const Custodians *custodians, const char *name)
{
    uint64_t given = GPOINTER_TO_SIZE(g_hash_table_lookup(custodians->last_given, name));
    return merged(custodians, name, given, UINT64_MAX, NULL);
}

void custodians_tenures(const Custodians *custodians, const Record *record, GArray *tenures)
{
    const GArray *moves =
        g_hash_table_lookup(custodians->corrections, GSIZE_TO_POINTER(record->entry));
    const GArray *mergers = custodians->mergers;
    const char *name = record->custodian;
    g_array_set_size(tenures, 0);
    for (unsigned i = 0, j = 0; i < mergers->len || (moves && j < moves->len);) {
        bool corrects = moves && j < moves->len &&
                        (i == mergers->len || g_array_index(moves, Move, j).entry <
                                                  g_array_index(mergers, Move, i).entry);
        Move move = corrects ? g_array_index(moves, Move, j++) : g_array_index(mergers, Move, i++);
        if (corrects || (move.entry > record->entry && g_strcmp0(move.from, name) == 0)) {
            g_array_append_vals(tenures, &(Tenure){name, move.entry}, 1);
            name = move.to;
        }
    }
    g_array_append_vals(tenures, &(Tenure){name, UINT64_MAX}, 1);
}

GPtrArray *custodians_aliases(const Custodians *custodians, const char *name)
{
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)name);
    for (unsigned at = 0; at < names->len; at++) {
        for (unsigned i = 0; i < custodians->mergers->len; i++) {
            const Move *merger = &g_array_index(custodians->mergers, Move, i);
            if (g_str_equal(merger->to, names->pdata[at]) &&
                !g_ptr_array_find_with_equal_func(names, merger->from, g_str_equal, NULL))
                g_ptr_array_add(names, (char *)merger->from);
        }
    }
    return names;
}

const char *custodians_person(const Custodians *custodians, const char *name)
{
    const Person *person = aliases_person(custodians->directory, name);
    const char *label = person ? aliases_label(custodians->directory, person) : NULL;
    return label ? label : name;
}

static void add_once(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

void custodians_add_joined(const Custodians *custodians, const char *name, uint64_t since,
                           GPtrArray *names)
{
    const Person *person = aliases_person_since(custodians->directory, name, since);
    for (unsigned i = 0; person && i < person->names->len; i++) {
        char *other = person->names->pdata[i];
        if (!g_str_equal(other, name) &&
            aliases_person_since(custodians->directory, other, since) == person)
            add_once(names, other);
    }
}

void custodians_add_linked(const Custodians *custodians, GPtrArray *names, unsigned first,
                           uint64_t since)
{
    unsigned given = names->len;
    for (unsigned at = first; custodians->mergers->len && at < names->len; at++) {
        g_autofree char *key = name_folded(names->pdata[at]);
        if (at >= given)
            custodians_add_joined(custodians, names->pdata[at], since, names);
        for (unsigned i = 0; i < custodians->mergers->len; i++) {
            const Move *merger = &g_array_index(custodians->mergers, Move, i);
            if (g_str_equal(merger->from_key, key))
                add_once(names, merger->to);
            if (g_str_equal(merger->to_key, key))
                add_once(names, merger->from);
        }
    }
}

GPtrArray *custodians_names_since(const Custodians *custodians, const char *name, uint64_t since)
{
    GPtrArray *names = custodians_aliases(custodians, name);
    unsigned recorded = names->len;
    for (unsigned i = 0; i < recorded; i++)
        custodians_add_joined(custodians, names->pdata[i], since, names);
    custodians_add_linked(custodians, names, recorded, since);
    return names;
}

Aliases *custodians_directory(const Custodians *custodians)
{
    return custodians->directory;
}

bool custodians_check(const Custodians *custodians, GError **error)
{
    return aliases_check(custodians->directory, error);
}

void custodians_free(Custodians *custodians)
{
    g_clear_pointer(&custodians->directory, aliases_free);
    g_string_chunk_free(custodians->names);
    g_array_unref(custodians->mergers);
    g_hash_table_unref(custodians->corrections);
    g_hash_table_unref(custodians->last_given);
    g_tree_unref(custodians->turns);
    g_free(custodians);
}
