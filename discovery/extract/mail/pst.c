/* Outlook's mailboxes, PST and OST. Each item in one is a child, as an Internet message. */
#include "discovery/extract/extractor.h"
#include "discovery/extract/mail/mail.h"
#include "discovery/extract/mail/mapi_eml.h"
#include "discovery/extract/mail/mapi_text.h"
#include "discovery/extract/mail/pst_item.h"

enum { CONTENT_COUNT = 0x3602, FOLDERS_DEEPEST = 300, PROTECTED = 0x10 };

typedef struct {
    char *name;
    uint32_t declared, found; /* counts of its items */
} Folder;

typedef struct {
    const PstIndex *index;
    Output *output;
    const PstNode *names; /* NULL if the map is lost */
    Folder *folders;      /* one for each node, used or not */
} Pst;

static const PstNode *node_at(const Pst *pst, size_t position)
{
    return &g_array_index(pst->index->nodes, PstNode, position);
}

static Folder *folder_of(const Pst *pst, const PstNode *node)
{
    return &pst->folders[node - node_at(pst, 0)];
}

/* NULL if it has none. */
static const PstNode *parent_of(const Pst *pst, const PstNode *node)
{
    bool folder = (node->parent & PST_KIND_MASK) == PST_FOLDER;
    return folder ? pst_index_node(pst->index, node->parent) : NULL;
}

/* The root is its own parent, and has no name. */
static char *path_of(const Pst *pst, const PstNode *item)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    const PstNode *node = parent_of(pst, item);
    for (size_t depth = 0; node && node->id != node->parent; depth++) {
        char *name = folder_of(pst, node)->name;
        g_ptr_array_insert(names, 0, name ? name : "Unnamed folder");
        node = depth < FOLDERS_DEEPEST ? parent_of(pst, node) : NULL;
    }
    if (item->recovered || !node)
        g_ptr_array_insert(names, 0, item->recovered ? "Recovered items" : "Orphaned items");
    return g_strjoinv("/", (char **)names->pdata);
}

static void read_folder(Pst *pst, const PstNode *node, PstItem *item)
{
    g_autoptr(MapiObject) properties = item ? pst_item_read_folder(item) : NULL;
    if (properties)
        *folder_of(pst, node) = (Folder){mapi_text(properties, MAPI_DISPLAY_NAME),
                                         mapi_number(properties, CONTENT_COUNT), 0};
    else if (!node->recovered)
        output_reason(pst->output, REASON_CORRUPT, "the folder numbered %u cannot be read",
                      node->id);
}

/* What is left of a deleted item is no damage to the mailbox, so only the item tells its loss. */
static void read_message(Pst *pst, const PstNode *node, PstItem *item)
{
    const PstNode *parent = parent_of(pst, node);
    if (parent)
        folder_of(pst, parent)->found++;
    g_autofree char *path = path_of(pst, node);
    g_autoptr(MapiObject) message =
        item ? pst_item_read_message(pst->index, node, item, pst->output) : NULL;
    if (!message && !node->recovered)
        output_reason(pst->output, REASON_CORRUPT, "the item numbered %u in '%s' cannot be read",
                      node->id, path);
    if (!message)
        return;
    if (node->subnodes && !pst_index_block(pst->index, node->subnodes))
        mapi_note_loss(message, "its recipients and any attachments are lost");

    g_autoptr(GString) eml = mapi_eml(message);
    Slice bytes = slice_of_buffer(eml);
    g_autofree char *subject = mapi_subject(message);
    g_autofree char *name = mail_file_name(subject);
    g_autofree char *place = g_strdup_printf("%u", node->id);
    output_child(pst->output, &(Child){.name = name, .place = place, .folder = path},
                 source_of_slice(&bytes));
}

static void read_each(Pst *pst, uint32_t kind,
                      void (*read)(Pst *pst, const PstNode *node, PstItem *item))
{
    for (size_t next = 0; next < pst->index->nodes->len;) {
        const PstNode *batch[PST_VIEW_NODES_MOST];
        size_t count = 0;
        for (; next < pst->index->nodes->len && count < G_N_ELEMENTS(batch); next++)
            if ((node_at(pst, next)->id & PST_KIND_MASK) == kind)
                batch[count++] = node_at(pst, next);
        g_autoptr(PstView) view =
            count ? pst_view_open(pst->index, pst->names, batch, count) : NULL;
        if (count && !view && pst->names) {
            pst->names = NULL;
            view = pst_view_open(pst->index, NULL, batch, count);
        }
        for (size_t i = 0; i < count; i++) {
            g_autoptr(PstItem) item = view ? pst_view_item(view, i) : NULL;
            read(pst, batch[i], item);
        }
    }
}

static bool extract_pst(const Input *input, Output *output, GError **error)
{
    output_container(output);
    g_autoptr(PstIndex) index = pst_index_read(input, output, error);
    if (!index)
        return false;
    if (index->encoding == PROTECTED) {
        output_reason(output, REASON_ENCRYPTED,
                      "it is encrypted with Windows Information Protection");
        return true;
    }
    g_autofree Folder *folders = g_new0(Folder, index->nodes->len);
    Pst pst = {index, output, pst_index_node(index, PST_NAME_MAP), folders};
    read_each(&pst, PST_FOLDER, read_folder);
    read_each(&pst, PST_MESSAGE, read_message);

    for (size_t i = 0; i < index->nodes->len; i++) {
        if (folders[i].found < folders[i].declared && !node_at(&pst, i)->recovered)
            output_reason(output, REASON_CORRUPT, "the folder '%s' counts %u items, but has %u",
                          folders[i].name ? folders[i].name : "", folders[i].declared,
                          folders[i].found);
        g_free(folders[i].name);
    }
    if (!pst.names)
        output_reason(output, REASON_CORRUPT,
                      "its map of names is lost, and with it some fields of contacts and meetings");
    return true;
}

static Match match_pst(const Input *input)
{
    return slice_starts(input->head, "!BDN") && number_at(input->head, 8, 1) == 'S' ? MATCH_EXACT
                                                                                    : MATCH_NONE;
}

const Extractor extractor_pst = {
    .name = "pst",
    .version = 4,
    .type = "application/vnd.ms-outlook-pst",
    .match = match_pst,
    .extract = extract_pst,
};
