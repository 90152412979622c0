#include "ingest/sources/registry.h"

#include "archive/catalog/acts.h"
#include "archive/writer.h"
#include "base/file.h"
#include "base/name.h"
#include "base/nearest.h"
#include "base/path.h"
#include "base/text_tree.h"
#include "base/url.h"
#include "ingest/sources/reader.h"

#define LOCK_SOURCES "sources"

typedef struct {
    uint64_t entry;
    char *name, *text, *moves;
} Defined;

static void free_defined(void *pointer)
{
    Defined *defined = pointer;
    g_free(defined->name);
    g_free(defined->text);
    g_free(defined->moves);
    g_free(defined);
}

static bool take_definition(void *by_name, const Event *event, G_GNUC_UNUSED GError **error)
{
    const SourceDefinition *said = &event->as.source_definition;
    g_autofree char *key = name_folded(said->name);
    g_tree_remove(by_name, key);
    if (said->removed)
        return true;
    Defined defined = {event->entry.subject ? event->entry.subject : event->entry.number,
                       g_strdup(said->name), g_strdup(said->text), g_strdup(said->moves)};
    g_tree_insert(by_name, g_steal_pointer(&key), g_memdup2(&defined, sizeof defined));
    return true;
}

GPtrArray *sources_load(Catalog *catalog, GError **error)
{
    g_autoptr(GTree) by_name = text_tree_new(free_defined);
    if (!catalog_each_act(catalog, ACTION_SOURCE_DEFINED, take_definition, by_name, error))
        return NULL;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    for (GTreeNode *node = g_tree_node_first(by_name); node; node = g_tree_node_next(node)) {
        const Defined *defined = g_tree_node_value(node);
        Source *source = source_parse(defined->name, defined->text, defined->name, error);
        if (!source)
            return NULL;
        source->entry = defined->entry;
        mappings_add_text(source->moves, defined->moves, source->strings);
        g_ptr_array_add(sources, source);
    }
    return g_steal_pointer(&sources);
}

GPtrArray *sources_read(Archive *archive, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, error);
    return catalog ? sources_load(catalog, error) : NULL;
}

Source *sources_find(const GPtrArray *sources, const char *name, GError **error)
{
    g_autofree char *wanted = name_folded(name);
    Nearest nearest = {.typed = wanted};
    for (unsigned i = 0; i < sources->len; i++) {
        Source *source = sources->pdata[i];
        g_autofree char *folded = name_folded(source->name);
        if (g_str_equal(folded, wanted))
            return source;
        nearest_offer(&nearest, source->name);
    }
    if (nearest.name)
        fault_set(error, FAULT_REFUSED, "there is no source '%s'; is it '%s'?", name, nearest.name);
    else
        fault_set(error, FAULT_REFUSED, "there is no source '%s'; 'muniment source list' has them",
                  name);
    return NULL;
}

/* A start address, under a key that begins the keys of all that it takes in. */
typedef struct {
    const char *key, *start;
    const Source *source;
} Claim;

static void add_claims(GArray *claims, GStringChunk *keys, const Source *source)
{
    for (unsigned i = 0; source->kind != KIND_COLLECTOR && i < source->starts->len; i++) {
        const char *start = source->starts->pdata[i];
        g_autofree char *top = source_start_key(source->kind, start);

        /* A repository's history is not what its folder holds, nor are a database's rows. */
        bool apart = source->kind == KIND_GIT || source->kind == KIND_DATABASE;
        g_autofree char *key = g_strconcat(apart ? kind_name(source->kind) : "", top, NULL);
        g_array_append_vals(claims, &(Claim){g_string_chunk_insert(keys, key), start, source}, 1);
    }
}

static int compare_claims(const void *a, const void *b)
{
    return strcmp(((const Claim *)a)->key, ((const Claim *)b)->key);
}

/* Once they are sorted, whatever takes in another takes in the next. */
static bool check_apart(const GPtrArray *all, const Source *source, GError **error)
{
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(Claim));
    g_autoptr(GStringChunk) keys = g_string_chunk_new(4096);
    add_claims(claims, keys, source);
    for (unsigned i = 0; i < all->len; i++)
        if (((const Source *)all->pdata[i])->entry != source->entry)
            add_claims(claims, keys, all->pdata[i]);
    g_array_sort(claims, compare_claims);
    for (unsigned i = 1; i < claims->len; i++) {
        const Claim *inner = &g_array_index(claims, Claim, i), *outer = inner - 1;
        if (!g_str_has_prefix(inner->key, outer->key))
            continue;
        if (inner->source == outer->source)
            return fail(error, FAULT_REFUSED, "%s overlaps %s; keep the wider one", inner->start,
                        outer->start);
        const Claim *ours = inner->source == source ? inner : outer,
                    *theirs = ours == inner ? outer : inner;
        return fail(error, FAULT_REFUSED, "%s overlaps %s, of the source '%s'", ours->start,
                    theirs->start, theirs->source->name);
    }
    return true;
}

static bool pins(const Source *source, const char *origin)
{
    Verifier key;
    return source->public_key && verifier_parse(&key, source->public_key, NULL) &&
           g_str_equal(key.name, origin);
}

/* Collectors may share a folder, since each is known by its key. */
static bool check_collector(const Archive *archive, const GPtrArray *all, const Source *source,
                            GError **error)
{
    Verifier key;
    if (!verifier_parse(&key, source->public_key, error))
        return false;
    for (unsigned i = 0; i < all->len; i++) {
        const Source *other = all->pdata[i];
        if (other->entry != source->entry && pins(other, key.name))
            return fail(error, FAULT_REFUSED,
                        "that collector is the source '%s' already; change its address there",
                        other->name);
    }
    return !g_str_equal(key.name, archive->verifier.name) ||
           fail(error, FAULT_REFUSED, "that is this archive's own key; give the collector's");
}

static bool check_fit(const Archive *archive, const GPtrArray *all, const Source *source,
                      GError **error)
{
    const Source *namesake = sources_find(all, source->name, NULL);
    if (namesake && !source->entry)
        return fail(error, FAULT_REFUSED,
                    "there is a source '%s' already; 'muniment source change' changes it",
                    namesake->name);
    if (source->entry && (!namesake || namesake->entry != source->entry))
        return fail(error, FAULT_REFUSED, "the source has just been removed");
    if (namesake && namesake->kind != source->kind)
        return fail(error, FAULT_REFUSED, "a source keeps its kind; add another source");
    if (!namesake && all->len >= SOURCES_MOST)
        return fail(error, FAULT_REFUSED, "an archive may have %d sources", SOURCES_MOST);
    g_autofree char *own = path_resolve(archive->path);
    for (unsigned i = 0; i < source->starts->len; i++)
        if (path_is_within(source->starts->pdata[i], own))
            return fail(error, FAULT_REFUSED,
                        "%s is part of the archive; give a folder of documents",
                        (const char *)source->starts->pdata[i]);
    return source->kind == KIND_COLLECTOR ? check_collector(archive, all, source, error)
                                          : check_apart(all, source, error);
}

bool sources_define(Archive *archive, Source *source, const char *former, bool removed,
                    const char *reason, GError **error)
{
    g_auto(Fd) turn = archive_lock(archive, LOCK_SOURCES, LOCK_BRIEF, error);
    g_autoptr(Catalog) catalog = turn >= 0 ? catalog_open_writable(archive, NULL, error) : NULL;
    g_autoptr(GPtrArray) all = catalog ? sources_load(catalog, error) : NULL;
    if (!all || !check_fit(archive, all, source, error))
        return false;
    if (source->entry && !g_str_equal(sources_find(all, source->name, NULL)->text, former))
        return fail(error, FAULT_REFUSED, "the source has just been changed; try again");
    g_autofree char *moves = mappings_text(source->moves), *shown = mappings_text(source->shown);
    SourceDefinition definition = {source->name, source->text, moves, shown, removed, reason};
    return writer_record(catalog, ACTION_SOURCE_DEFINED, source->entry, &definition,
                         source->entry ? NULL : &source->entry, error);
}

static bool take_display(void *displays, const Event *event, G_GNUC_UNUSED GError **error)
{
    const SourceDefinition *said = &event->as.source_definition;
    g_tree_remove(displays, said->name);
    if (said->shown)
        g_tree_insert(displays, g_strdup(said->name), g_strsplit(said->shown, "\n", -1));
    return true;
}

GTree *sources_displays(Catalog *catalog, GError **error)
{
    g_autoptr(GTree) displays = text_tree_new((GDestroyNotify)g_strfreev);
    bool any = ledger_head(catalog_archive(catalog)->ledger)->actions.has[ACTION_SOURCE_DEFINED];
    return !any || catalog_each_act(catalog, ACTION_SOURCE_DEFINED, take_display, displays, error)
               ? g_steal_pointer(&displays)
               : NULL;
}

char *display_address(GTree *displays, const char *source, const char *path)
{
    for (char **pair = g_tree_lookup(displays, source); pair && pair[0] && pair[1]; pair += 2) {
        if (place_is_within(path, pair[0])) {
            char *shown = place_moved(path, pair[0], pair[1]);
            return strchr(pair[1], '\\') ? g_strdelimit(shown, "/", '\\') : shown;
        }
    }
    return NULL;
}
