#include "archive/catalog/hash_tree.h"

/*
 * A node is named by the first `bits` of its hashes, after a one. It holds them in order, and is
 * marked as `divided` once it has had children.
 */
enum { ROOT_BITS = 8, STEP_BITS = 4, NODE_MOST = 250 };

/* The deepest node has too few possible hashes to fill. */
G_STATIC_ASSERT(NODE_MOST >= 1 << STEP_BITS && (64 - ROOT_BITS) % STEP_BITS == 0);

typedef struct {
    const HashLeads *at, *end;
} Stretch;

static uint64_t node_of(uint64_t hash, unsigned bits)
{
    return UINT64_C(1) << bits | hash >> (64 - bits);
}

static Statement select_node(Database *database, uint64_t node)
{
    Statement row =
        database_statement(database, "SELECT data, divided FROM hash_tree WHERE node = ?");
    statement_bind_count(&row, node);
    return row;
}

static HashLeads leads_at(Slice data, size_t place)
{
    HashLeads leads;
    memcpy(&leads, data.data + place * sizeof leads, sizeof leads);
    return leads;
}

/* Appends to leads that are in order, or joins the last if that has the same hash. */
static void put(HashLeads *all, size_t *count, HashLeads leads)
{
    if (*count == 0 || all[*count - 1].hash != leads.hash)
        all[(*count)++] = leads;
    for (HashRow kind = 0; kind < HASH_ROWS; kind++)
        all[*count - 1].rows[kind] = MAX(all[*count - 1].rows[kind], leads.rows[kind]);
}

static HashLeads *merge(Slice data, Stretch more, size_t *count)
{
    size_t held = data.size / sizeof(HashLeads);
    HashLeads *all = g_new(HashLeads, held + (size_t)(more.end - more.at));
    for (size_t place = 0; place < held || more.at < more.end;) {
        bool own =
            place < held && (more.at == more.end || leads_at(data, place).hash < more.at->hash);
        put(all, count, own ? leads_at(data, place++) : *more.at++);
    }
    return all;
}

static bool share_out(Database *database, Stretch leads, unsigned bits, GError **error);

static bool add_to_node(Database *database, Stretch leads, unsigned bits, GError **error)
{
    uint64_t node = node_of(leads.at->hash, bits);
    size_t count = 0;
    g_auto(Statement) row = select_node(database, node);
    bool exists = statement_step(&row);
    g_autofree HashLeads *all =
        merge(exists ? statement_bytes(&row, 0) : (Slice){0}, leads, &count);
    if (!statement_finish(&row, error))
        return false;
    bool full = count > NODE_MOST;
    g_auto(Statement) save = database_statement(
        database, exists ? "UPDATE hash_tree SET data = ?, divided = divided OR ? WHERE node = ?"
                         : "INSERT INTO hash_tree(data, divided, node) VALUES (?,?,?)");
    statement_bind_bytes(&save, slice_of(all, full ? 0 : count * sizeof *all));
    statement_bind_count(&save, full);
    statement_bind_count(&save, node);
    return statement_run(&save, error) &&
           (!full || share_out(database, (Stretch){all, all + count}, bits + STEP_BITS, error));
}

static bool share_out(Database *database, Stretch leads, unsigned bits, GError **error)
{
    for (const HashLeads *end = leads.at; leads.at < leads.end; leads.at = end) {
        while (end < leads.end && node_of(end->hash, bits) == node_of(leads.at->hash, bits))
            end++;
        if (!add_to_node(database, (Stretch){leads.at, end}, bits, error))
            return false;
    }
    return true;
}

static int compare_hashes(const void *first, const void *second)
{
    const HashLeads *a = first, *b = second;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

bool hash_tree_add(Database *database, GArray *leads, GError **error)
{
    g_array_sort(leads, compare_hashes);
    const HashLeads *all = (const HashLeads *)leads->data;
    return leads->len == 0 ||
           share_out(database, (Stretch){all, all + leads->len}, ROOT_BITS, error);
}

static uint32_t row_in(Slice data, uint64_t hash, HashRow kind)
{
    for (size_t low = 0, high = data.size / sizeof(HashLeads); low < high;) {
        size_t middle = (low + high) / 2;
        HashLeads leads = leads_at(data, middle);
        if (leads.hash == hash)
            return leads.rows[kind];
        if (leads.hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

bool hash_tree_find(Database *database, uint64_t hash, HashRow kind, uint32_t *row, GError **error)
{
    *row = 0;
    bool divided = true;
    for (unsigned bits = ROOT_BITS; divided && !*row && bits < 64; bits += STEP_BITS) {
        g_auto(Statement) node = select_node(database, node_of(hash, bits));
        bool exists = statement_step(&node);
        divided = exists && statement_count(&node, 1);
        *row = exists ? row_in(statement_bytes(&node, 0), hash, kind) : 0;
        if (!statement_finish(&node, error))
            return false;
    }
    return true;
}

bool hash_tree_empty(Database *database, GError **error)
{
    return database_run(database, "DELETE FROM hash_tree", error);
}
