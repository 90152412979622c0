#include "base/text_tree.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/ole/inflate.h"
#include "discovery/extract/ole/object.h"
#include "discovery/extract/ole/powerpoint_file.h"

enum {
    DOCUMENT_FACTS = 0x03e9,
    SLIDE = 0x03ee,
    SLIDE_ENTRY = 0x03f3,
    MAIN_MASTER = 0x03f8,
    SHOW_SETTINGS = 0x03f9,
    LINKS = 0x0409,
    DRAWING_GROUP = 0x040b,
    DRAWING = 0x040c,
    NAMED_SHOW = 0x0411,
    TABLE_STYLES = 0x0428, /* marked as a container, which it is not */
    SOUND_DATA = 0x07e7,
    TEXT_KIND = 0x0f9f,
    WIDE_TEXT = 0x0fa0,
    NARROW_TEXT = 0x0fa8,
    STRING = 0x0fba,
    HYPERLINK = 0x0fd7,
    HEADERS = 0x0fd9,
    HYPERLINK_TIP = 0x0fe4,
    SLIDE_LIST = 0x0ff0,
    VIDEO = 0x1003,
    STORAGE = 0x1011,
    TAG = 0x1389,
    TAG_RECORDS = 0x138b,
    COMMENT = 0x2ee0,
};

enum { KIND_NOTES = 2, LIST_OF_MASTERS = 1, DEPTH_MOST = 200 };

enum { UNPACKED_MOST = 32 * 1024 * 1024 };

static const char STREAM[] = "PowerPoint Document";

typedef struct {
    Presentation file;
    Reader *reader;
    Drawing *drawing;
    GHashTable *masters; /* their numbers */
    GTree *lines;        /* those put out; NULL if there is no history to tell them from */
    bool in_master, in_history;
    uint32_t text_kind;
    unsigned slides, sounds;
} Show;

static void read_object(Show *show, uint32_t number, unsigned depth);

/* What a new master says. Only the English is known; in other languages it is kept as text. */
static bool is_prompt(Slice line)
{
    static const char *const levels[] = {"Second", "Third",   "Fourth", "Fifth",
                                         "Sixth",  "Seventh", "Eighth", "Ninth"};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        Slice rest =
            slice_starts(line, levels[i]) ? slice_from(line, strlen(levels[i])) : (Slice){0};
        if ((rest.size == 6 && slice_starts_any_case(rest, " level")) ||
            slice_equal(rest, slice_of_text(" Outline Level")))
            return true;
    }
    return line.size < 40 && (slice_starts(line, "Click to edit Master ") ||
                              slice_starts(line, "Click to edit the "));
}

static bool is_new(Show *show, Slice line)
{
    int count = g_tree_nnodes(show->lines);
    g_tree_insert(show->lines, slice_dup_text(line), NULL);
    return g_tree_nnodes(show->lines) > count;
}

/* A lone asterisk stands for a field, such as the slide's number. */
static void put_text(Show *show, ArtRecord record)
{
    g_autoptr(GString) text = g_string_new(NULL);
    reader_decode(show->reader, record.type == WIDE_TEXT ? CODE_PAGE_UTF16 : CODE_PAGE_LATIN1,
                  record.body, text);
    for (Slice rest = slice_of_buffer(text); rest.size;) {
        Slice line = slice_take_line(&rest);
        if (!line.size || slice_equal(line, slice_of_text("*")) ||
            ((show->in_master || show->in_history) && is_prompt(line)) ||
            (show->lines && !is_new(show, line) && show->in_history))
            continue;
        if (show->in_history)
            output_hidden(show->reader->output, HIDDEN_CHANGES);
        else if (show->text_kind == KIND_NOTES && !show->in_master)
            output_hidden(show->reader->output, HIDDEN_NOTES);
        buffer_append(show->reader->text, line);
        reader_end_line(show->reader);
    }
}

static bool has_own_strings(unsigned parent)
{
    return parent == COMMENT || parent == HEADERS || parent == HYPERLINK ||
           parent == HYPERLINK_TIP || parent == SLIDE || parent == NAMED_SHOW || parent == VIDEO ||
           parent == TAG;
}

static void put_sound(Show *show, Slice sound)
{
    g_autofree char *place = g_strdup_printf("sound-%u", ++show->sounds);
    output_child(show->reader->output, &(Child){.place = place}, source_of_slice(&sound));
}

static void read_atom(Show *show, ArtRecord record, unsigned parent)
{
    enum { HIDDEN = 4 };
    if (record.type == TEXT_KIND) {
        show->text_kind = u32_at(record.body, 0);
    } else if (record.type == WIDE_TEXT || record.type == NARROW_TEXT) {
        put_text(show, record);
    } else if (record.type == STRING && has_own_strings(parent)) {
        reader_line(show->reader, CODE_PAGE_UTF16, record.body);
    } else if (record.type == SHOW_SETTINGS && u8_at(record.body, 10) & HIDDEN &&
               !show->in_master) {
        output_hidden(show->reader->output, HIDDEN_SLIDES);
    } else if (record.type == SOUND_DATA && record.body.size) {
        put_sound(show, record.body);
    } else if (record.type == DOCUMENT_FACTS) {
        g_hash_table_add(show->masters, GUINT_TO_POINTER(u32_at(record.body, 24)));
        g_hash_table_add(show->masters, GUINT_TO_POINTER(u32_at(record.body, 28)));
    }
}

/* A list has each slide's title and body after its entry; the slide itself has the other words. */
static void read_container(Show *show, ArtRecord container, unsigned depth)
{
    if (depth > DEPTH_MOST) {
        output_reason(show->reader->output, REASON_LIMIT,
                      "its records are nested more than %d deep", DEPTH_MOST);
        return;
    }
    if (container.type == COMMENT)
        output_hidden(show->reader->output, HIDDEN_COMMENTS);
    uint32_t listed = 0;
    ArtRecord links = {0};
    Cursor cursor = {.rest = container.body};
    while (cursor.rest.size >= ART_HEADER) {
        ArtRecord record = art_take(&cursor);
        if (record.type == SLIDE_ENTRY && container.type == SLIDE_LIST &&
            container.instance == LIST_OF_MASTERS) {
            g_hash_table_add(show->masters, GUINT_TO_POINTER(u32_at(record.body, 0)));
        } else if (record.type == SLIDE_ENTRY && container.type == SLIDE_LIST) {
            read_object(show, listed, depth + 1);
            listed = u32_at(record.body, 0);
            show->slides += container.instance == 0;
        } else if (record.type == LINKS && !links.container) {
            links = record; /* they follow the slides */
        } else if ((record.container && record.type != TABLE_STYLES) ||
                   record.type == TAG_RECORDS) {
            read_container(show, record, depth + 1);
        } else {
            read_atom(show, record, container.type);
        }
    }
    read_object(show, listed, depth + 1);
    if (links.container)
        read_container(show, links, depth + 1);
    if (cursor.overrun && container.type != TAG_RECORDS)
        reader_damaged(show->reader, "one of its records");
    if ((container.type == DRAWING || container.type == DRAWING_GROUP) &&
        reader_spend(show->reader, container.body.size))
        drawing_read(show->drawing, container.body);
}

static bool add_unpacked(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    GString *unpacked = context;
    buffer_append(unpacked, bytes);
    return unpacked->len <= UNPACKED_MOST;
}

/* What is too large to unwrap here goes out as it is, and is unwrapped when it is read in turn. */
static void put_storage(Show *show, ArtRecord record, uint32_t number)
{
    g_autofree char *place = g_strdup_printf("object-%u", number);
    g_autoptr(GString) bytes = g_string_new(NULL);
    Deflated deflated = {rest_at(record.body, 4), u32_at(record.body, 0)};
    if (record.instance == 0)
        object_put_bytes(show->reader, record.body, place);
    else if (deflated.size <= UNPACKED_MOST &&
             source_stream(source_of_deflated(&deflated), (Sink){add_unpacked, bytes}, NULL))
        object_put_bytes(show->reader, slice_of_buffer(bytes), place);
    else if (deflated.packed.size)
        output_child(show->reader->output, &(Child){.place = place}, source_of_deflated(&deflated));
}

/* Each object is read once, and then leaves the directory. */
static void read_object(Show *show, uint32_t number, unsigned depth)
{
    GTreeNode *node = g_tree_lookup_node(show->file.offsets, GUINT_TO_POINTER(number));
    if (!node)
        return;
    Cursor cursor = cursor_at(show->file.stream, GPOINTER_TO_UINT(g_tree_node_value(node)));
    g_tree_remove(show->file.offsets, GUINT_TO_POINTER(number));
    ArtRecord record = art_take(&cursor);
    if (cursor.overrun || (!record.container && record.type != STORAGE))
        reader_damaged(show->reader, "one of its slides or objects");
    if (!reader_spend(show->reader, record.body.size))
        return;
    show->in_master = record.type == MAIN_MASTER ||
                      g_hash_table_contains(show->masters, GUINT_TO_POINTER(number));
    if (record.type == STORAGE)
        put_storage(show, record, number);
    else if (record.container)
        read_container(show, record, depth);
    show->in_master = false;
}

/* A fast save adds the changed slides to the stream, and leaves the old ones there. */
static void read_history(Show *show)
{
    show->in_history = true;
    for (Cursor cursor = {.rest = show->file.stream}; cursor.rest.size >= ART_HEADER;) {
        Slice start = cursor.rest;
        ArtRecord record = art_take(&cursor);
        if (cursor.overrun)
            return;
        if (record.container && record.type != TABLE_STYLES)
            cursor = cursor_at(start, ART_HEADER);
        else if (record.type == WIDE_TEXT || record.type == NARROW_TEXT)
            put_text(show, record);
    }
}

static void read_objects(Show *show)
{
    GTree *offsets = show->file.offsets;
    if (!g_tree_lookup_node(offsets, GUINT_TO_POINTER(show->file.document)))
        reader_damaged(show->reader, "its list of slides");
    read_object(show, show->file.document, 0);
    while (g_tree_nnodes(offsets))
        read_object(show, GPOINTER_TO_UINT(g_tree_node_key(g_tree_node_first(offsets))), 0);
    if (show->lines)
        read_history(show);
    drawing_put_pictures(show->drawing);
    g_autofree char *pages = g_strdup_printf("%u", show->slides);
    output_property(show->reader->output, "pages", show->slides ? pages : NULL);
}

static int compare_numbers(const void *a, const void *b)
{
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

static void read_powerpoint(Reader *reader)
{
    /* A file saved for both 95 and 97 has the newer form in a storage. */
    g_autoptr(GsfInfile) dual = reader_storage(reader, reader->root, "PP97_DUALSTORAGE");
    GsfInfile *storage = dual ? dual : reader->root;
    if (!dual && (compound_lists(storage, "PP40") ||
                  compound_lists(storage, "PersistentStorage Directory"))) {
        reader_cannot_read(reader, "PowerPoint 4 and 95, so only loose words were taken");
        reader->salvage = true;
        return;
    }
    g_autoptr(GTree) offsets = g_tree_new(compare_numbers);
    g_autoptr(GHashTable) masters = g_hash_table_new(NULL, NULL);
    Presentation file = {
        .reader = reader, .stream = reader_load(reader, storage, STREAM), .offsets = offsets};
    file.pictures = reader_load(reader, storage, "Pictures");
    uint32_t lock = 0;
    if (!presentation_find_objects(&file, reader_load(reader, storage, "Current User"), &lock))
        reader_damaged(reader, "its list of edits");
    if (lock && !presentation_unlock(&file, lock))
        return;
    g_tree_remove(offsets, GUINT_TO_POINTER(lock));
    g_autoptr(Drawing) drawing = drawing_new(reader, file.pictures);
    g_autoptr(GTree) lines = file.has_history && !lock ? text_tree_new(NULL) : NULL;
    read_objects(&(Show){
        .file = file, .reader = reader, .drawing = drawing, .masters = masters, .lines = lines});
}

static bool extract_powerpoint(const Input *input, Output *output, G_GNUC_UNUSED GError **error)
{
    return reader_run(input, output, read_powerpoint);
}

static Match match_powerpoint(const Input *input)
{
    return compound_holds(input, STREAM) || compound_holds(input, "PP40") ? MATCH_EXACT
                                                                          : MATCH_NONE;
}

const Extractor extractor_ppt = {
    .name = "ppt",
    .version = 2,
    .type = "application/vnd.ms-powerpoint",
    .match = match_powerpoint,
    .extract = extract_powerpoint,
};
