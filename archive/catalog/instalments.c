#include "archive/catalog/instalments.h"

#include "archive/catalog/parts.h"
#include "archive/collected/instalment.h"
#include "base/text_tree.h"

static bool make_tables(Catalog *catalog, GError **error)
{
    static const char *const tables[] = {
        "CREATE TABLE IF NOT EXISTS instalments(entry INTEGER PRIMARY KEY, collector, since, "
        "until, destroys)",
        "CREATE TABLE IF NOT EXISTS echoes(instalment, original, entry, action, "
        "PRIMARY KEY(instalment, original)) WITHOUT ROWID"};
    return catalog_make_tables(catalog, tables, G_N_ELEMENTS(tables), error);
}

static bool take_instalment(Catalog *catalog, const Event *event, GError **error)
{
    Instalment is;
    Verifier key;
    if (!instalment_decode(event, &is, &key, error) || !make_tables(catalog, error))
        return false;
    g_auto(Statement) insert =
        catalog_change(catalog, "INSERT INTO instalments VALUES (?,?,?,?,?)");
    statement_bind_count(&insert, event->entry.number);
    statement_bind_text(&insert, key.name);
    statement_bind_count(&insert, is.first);
    statement_bind_count(&insert, is.end);
    statement_bind_count(&insert, is.destroyed.size > 0);
    return statement_run(&insert, error);
}

bool instalments_take(Catalog *catalog, const Event *event, GError **error)
{
    const Entry *entry = &event->entry;
    if (entry->action == ACTION_COLLECTED)
        return take_instalment(catalog, event, error);
    if (!entry->original)
        return true;
    if (!make_tables(catalog, error))
        return false;
    g_auto(Statement) insert = catalog_change(catalog, "INSERT INTO echoes VALUES (?,?,?,?)");
    statement_bind_count(&insert, entry->instalment);
    statement_bind_count(&insert, entry->original);
    statement_bind_count(&insert, entry->number);
    statement_bind_text(&insert, entry->action_name);
    return statement_run(&insert, error);
}

void tranches_add(GArray *tranches, Tranche tranche)
{
    while (tranches->len &&
           g_array_index(tranches, Tranche, tranches->len - 1).first >= tranche.first)
        g_array_set_size(tranches, tranches->len - 1);
    Tranche *last = tranches->len ? &g_array_index(tranches, Tranche, tranches->len - 1) : NULL;
    if (last && last->end > tranche.first)
        *last = (Tranche){last->entry, last->first, tranche.first, false};
    g_array_append_val(tranches, tranche);
}

static int compare_place(const void *original, const void *tranche)
{
    uint64_t number = *(const uint64_t *)original;
    return (number >= ((const Tranche *)tranche)->end) -
           (number < ((const Tranche *)tranche)->first);
}

const Tranche *tranches_find(const GArray *tranches, uint64_t original)
{
    return tranches->len
               ? bsearch(&original, tranches->data, tranches->len, sizeof(Tranche), compare_place)
               : NULL;
}

typedef void TrancheFunc(void *context, const char *origin, Tranche tranche);

static bool each_tranche(Catalog *catalog, TrancheFunc *each, void *context, GError **error)
{
    bool any = ledger_head(catalog->archive->ledger)->actions.has[ACTION_COLLECTED];
    for (size_t part = 0; any && part < catalog_parts(catalog); part++) {
        bool has = false;
        if (!catalog_has_table(catalog, part, "echoes", &has, error))
            return false;
        if (!has)
            continue;
        g_auto(Statement) rows =
            catalog_select(catalog, part,
                           "SELECT collector, entry, since, until, destroys FROM instalments WHERE "
                           "collector > '' AND entry < ? ORDER BY entry");
        statement_bind_count(&rows, catalog_position(catalog));
        while (statement_step(&rows))
            each(context, statement_text(&rows, 0),
                 (Tranche){statement_count(&rows, 1), statement_count(&rows, 2),
                           statement_count(&rows, 3), statement_count(&rows, 4)});
        if (!statement_finish(&rows, error))
            return false;
    }
    return true;
}

typedef struct {
    const char *origin;
    GArray *tranches;
} Choice;

static void add_if_chosen(void *context, const char *origin, Tranche tranche)
{
    const Choice *choice = context;
    if (g_str_equal(origin, choice->origin))
        tranches_add(choice->tranches, tranche);
}

GArray *catalog_tranches(Catalog *catalog, const char *origin, GError **error)
{
    g_autoptr(GArray) tranches = g_array_new(false, false, sizeof(Tranche));
    return each_tranche(catalog, add_if_chosen, &(Choice){origin, tranches}, error)
               ? g_steal_pointer(&tranches)
               : NULL;
}

static void note_newest(void *newest, const char *origin, Tranche tranche)
{
    g_tree_insert(newest, g_strdup(origin), GSIZE_TO_POINTER(tranche.entry));
}

GTree *catalog_collectors(Catalog *catalog, GError **error)
{
    g_autoptr(GTree) newest = text_tree_new(NULL);
    return each_tranche(catalog, note_newest, newest, error) ? g_steal_pointer(&newest) : NULL;
}

/* A commit may have been cut between two parts. */
bool catalog_echo(Catalog *catalog, uint64_t instalment, uint64_t original, Echo *echo,
                  GError **error)
{
    *echo = (Echo){0};
    size_t own = catalog_part_of(catalog, instalment);
    for (size_t part = own; part < catalog_parts(catalog) && !echo->entry; part++) {
        bool has = part == own;
        if (!has && !catalog_has_table(catalog, part, "echoes", &has, error))
            return false;
        if (!has)
            break;
        g_auto(Statement) row = catalog_select(catalog, part,
                                               "SELECT entry, action FROM echoes WHERE instalment "
                                               "= ? AND original = ? AND action > ''");
        statement_bind_count(&row, instalment);
        statement_bind_count(&row, original);
        if (statement_step(&row))
            *echo = (Echo){statement_count(&row, 0), action_parse(statement_text(&row, 1))};
        if (!statement_finish(&row, error))
            return false;
    }
    return true;
}
