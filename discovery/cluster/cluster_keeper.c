/* Turns items into the documents of documents.h, and keeps their vocabulary in the shard. */
#include "base/fault.h"
#include "discovery/cluster/bulk.h"
#include "discovery/cluster/cluster.h"
#include "discovery/cluster/documents.h"
#include "discovery/cluster/inquest.h"
#include "discovery/cluster/upkeep.h"
#include "discovery/index/keeper.h"
#include "discovery/index/vocabulary.h"

#include <inttypes.h>

enum { PART_BYTES = 2 * 1000 * 1000, VOCABULARY_MOST = 48 * 1000 * 1000 };

typedef struct {
    Keeper keeper;
    Premises *premises;
    Annex *annex; /* NULL until an item needs it, so that a run with nothing new needs no cluster */
    Bulk *bulk;
    uint64_t run;
    uint32_t row;           /* of the open item */
    uint32_t unconfirmed;   /* the first row since the last commit */
    uint64_t sent;          /* documents since then */
    Vocabulary *vocabulary; /* of the items from `first_place` on */
    uint32_t first_place;

    GString *field;
    uint32_t placed; /* the last position in the field that has a token */
    GString *words, *loose, *tail, *lines;
    unsigned early; /* documents of the item that were sent */
} ClusterKeeper;

static Annex *open_annex(const Premises *premises, GError **error)
{
    g_autoptr(Index) index = index_open(premises->index, error);
    g_autoptr(Annex) annex = index ? annex_open(premises, index, error) : NULL;
    return annex && annex_call_nodes(annex, NULL, error) && inquest_check(annex, error) &&
                   annex_trim(annex, error)
               ? g_steal_pointer(&annex)
               : NULL;
}

static bool begin_run(ClusterKeeper *self, GError **error)
{
    if (!self->annex && !(self->annex = open_annex(self->premises, error)))
        return false;
    self->run = footprint_add_run(self->annex->note);
    self->row = self->unconfirmed = self->annex->rows;
    self->bulk = bulk_new(self->annex->line, self->annex->name);
    return footprint_save(self->premises, self->annex->notes, error);
}

static bool select_field(Keeper *keeper, const char *field, GError **error)
{
    ClusterKeeper *self = (ClusterKeeper *)keeper;
    /* A field that comes again counts its positions anew, so all its words are loose. */
    self->placed = g_str_equal(self->field->str, field) ? UINT32_MAX : 0;
    g_string_assign(self->field, field);
    vocabulary_select(self->vocabulary, field);
    return self->bulk || begin_run(self, error);
}

/* `more` is further members, each with its comma. */
static bool send_document(ClusterKeeper *self, const char *more, Slice words, Slice loose,
                          GError **error)
{
    GString *lines = self->lines;
    g_string_printf(lines,
                    "{\"index\":{\"_id\":\"%" PRIx64 ".%x.%x\",\"routing\":\"%u\"}}\n"
                    "{\"row\":%u,\"run\":%" PRIu64 ",%s\"w\":\"",
                    self->run, self->row, self->early, self->row / ROWS_A_BLOCK, self->row,
                    self->run, more);
    buffer_append(lines, words);
    if (loose.size)
        buffer_append(g_string_append(lines, "\",\"l\":\""), loose);
    g_string_append(lines, "\"}\n");
    self->sent++;
    self->early++;
    return bulk_add(self->bulk, slice_of_buffer(lines), error);
}

/* Each token is followed by a space. */
static Slice first_tokens(const GString *tokens)
{
    size_t size = 0;
    for (unsigned count = 0; size < tokens->len && count < SEAM_WORDS; size++)
        count += tokens->str[size] == ' ';
    return slice_of(tokens->str, size);
}

static void keep_last_tokens(GString *tokens)
{
    size_t start = tokens->len;
    for (unsigned count = 0; start && (count += tokens->str[start - 1] == ' ') <= SEAM_WORDS;)
        start--;
    g_string_erase(tokens, 0, (gssize)start);
}

static bool send_part(ClusterKeeper *self, bool last, GError **error)
{
    size_t tail_size = self->tail->len;
    if (tail_size) {
        buffer_append(self->tail, first_tokens(self->words));
        if (!send_document(self, "\"parts\":-1,\"seam\":true,", slice_of_buffer(self->tail),
                           (Slice){0}, error))
            return false;
    }
    char parts[32] = "";
    if (!last || self->early)
        g_snprintf(parts, sizeof parts, "\"parts\":%d,", last ? (int)self->early : -1);
    if (!send_document(self, parts, slice_of_buffer(self->words), slice_of_buffer(self->loose),
                       error))
        return false;
    g_string_truncate(self->tail, last ? 0 : tail_size);
    if (!last) {
        buffer_append(self->tail, slice_of_buffer(self->words));
        keep_last_tokens(self->tail);
    }
    g_string_truncate(self->words, 0);
    g_string_truncate(self->loose, 0);
    return true;
}

static bool write_vocabulary(ClusterKeeper *self, GError **error)
{
    Keeper *keeper = &self->keeper;
    if (vocabulary_memory(self->vocabulary) == 0)
        return true;
    g_autoptr(SegmentWriter) out = segment_writer_new(keeper->shard, keeper->blocks);
    Extent extent = {.first_item = self->first_place, .last_item = keeper->shard->items - 1};
    if (!vocabulary_drain(self->vocabulary, out, &extent, error))
        return false;
    g_array_append_val(keeper->shard->segments, extent);
    keeper->spilled = true;
    return true;
}

static void note_place(ClusterKeeper *self)
{
    if (vocabulary_memory(self->vocabulary) == 0)
        self->first_place = self->keeper.shard->items - 1;
}

static bool take(void *context, const Word *word, GError **error)
{
    ClusterKeeper *self = context;
    self->keeper.length = MAX(self->keeper.length, word->position);
    note_place(self);
    vocabulary_add(self->vocabulary, word->text);
    bool loose = word_is_marker(word->text) || word->position <= self->placed;
    while (!loose && ++self->placed < word->position)
        g_string_append(self->words, "- ");
    GString *out = loose ? self->loose : self->words;
    token_append(out, self->field->str, word->text);
    g_string_append_c(out, ' ');
    return (self->words->len + self->loose->len < PART_BYTES || send_part(self, false, error)) &&
           (vocabulary_memory(self->vocabulary) < VOCABULARY_MOST || write_vocabulary(self, error));
}

static bool note_length(Keeper *keeper, G_GNUC_UNUSED GError **error)
{
    ClusterKeeper *self = (ClusterKeeper *)keeper;
    note_place(self);
    vocabulary_add_length(self->vocabulary, keeper->shard->items - 1, keeper->length);
    return true;
}

static bool end_item(Keeper *keeper, GError **error)
{
    ClusterKeeper *self = (ClusterKeeper *)keeper;
    if ((!self->bulk && !begin_run(self, error)) || !send_part(self, true, error))
        return false;
    g_string_truncate(self->field, 0);
    self->early = 0;
    self->row++;
    return true;
}

static bool is_full(const Keeper *keeper, uint64_t most)
{
    const ClusterKeeper *self = (const ClusterKeeper *)keeper;
    return vocabulary_memory(self->vocabulary) >= MIN(VOCABULARY_MOST / 8 * 7, most);
}

static bool flush(Keeper *keeper, GError **error)
{
    ClusterKeeper *self = (ClusterKeeper *)keeper;
    if (self->sent == 0)
        return true;
    const Annex *annex = self->annex;
    uint64_t found = 0;
    if (!bulk_finish(self->bulk, error) ||
        !annex_count(annex->line, annex->name, rows_between(self->unconfirmed, INT32_MAX), &found,
                     error))
        return false;
    if (found != self->sent)
        return cluster_fail(error,
                            "the cluster has %" PRIu64 " of the %" PRIu64
                            " documents that it has just taken",
                            found, self->sent);
    self->sent = 0;
    self->unconfirmed = self->row;
    return write_vocabulary(self, error);
}

static void free_keeper(Keeper *keeper)
{
    ClusterKeeper *self = (ClusterKeeper *)keeper;
    g_clear_pointer(&self->bulk, bulk_free);
    g_clear_pointer(&self->annex, annex_free);
    premises_free(self->premises);
    vocabulary_free(self->vocabulary);
    g_string_free(self->field, true);
    g_string_free(self->words, true);
    g_string_free(self->loose, true);
    g_string_free(self->tail, true);
    g_string_free(self->lines, true);
    g_free(self);
}

/* Takes the premises, and the annex, which may be NULL. */
static Keeper *keeper_new(Premises *premises, uint64_t cluster, Annex *annex)
{
    static const KeeperKind kind = {select_field, take,  note_length, end_item,
                                    is_full,      flush, free_keeper};
    ClusterKeeper *self = g_new(ClusterKeeper, 1);
    *self = (ClusterKeeper){{&kind, .cluster = cluster},
                            premises,
                            annex,
                            .vocabulary = vocabulary_new(),
                            .field = g_string_new(NULL),
                            .words = g_string_new(NULL),
                            .loose = g_string_new(NULL),
                            .tail = g_string_new(NULL),
                            .lines = g_string_new(NULL)};
    return &self->keeper;
}

bool cluster_attach(Premises *premises, IndexWriter *writer, GError **error)
{
    g_autoptr(Premises) taken = premises;
    uint64_t cluster = 0;
    Annex *annex = NULL;
    if (!index_writer_cluster(writer, &cluster)) {
        g_autoptr(ClusterSettings) settings = cluster_settings_parse(premises->settings, error);
        if (!settings || !cluster_clear_away(premises, error))
            return false;
        if (settings->nodes->len &&
            !(annex = annex_create(premises, g_steal_pointer(&settings), error)))
            return false;
        cluster = annex ? json_count_of(annex->note, "id") : 0;
    }
    if (cluster)
        index_writer_set_keeper(writer, keeper_new(g_steal_pointer(&taken), cluster, annex));
    return true;
}
