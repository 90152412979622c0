#include "discovery/extract/office/ooxml_parts.h"

#include "discovery/extract/charset.h"
#include "discovery/extract/office/markup.h"
#include "discovery/extract/office/relations.h"
#include "discovery/extract/office/xlsb.h"

typedef enum {
    USE_READ,     /* if it is in one of Office's own forms; else it is a child */
    USE_FIRST,    /* read before the part that names it */
    USE_LAST,     /* read after the document's own words */
    USE_NONE,     /* it has no words, or repeats another part's */
    USE_CHILD,    /* shown in the document */
    USE_EMBEDDED, /* a child that hides */
    USE_MACROS,
} Use;

/* By the type of the relation that names a part, or else by its own name without digits. */
static const struct {
    const char *type, *stem;
    Use use;
} USES[] = {
    {"styles", "styles", USE_FIRST},
    {"sharedStrings", "sharedStrings", USE_FIRST},
    {"numbering", "numbering", USE_FIRST},
    {"glossaryDocument", NULL, USE_LAST}, /* it has lists and styles of its own */
    {"core-properties", NULL, USE_LAST},
    {"extended-properties", NULL, USE_LAST},
    {"extendedProperties", NULL, USE_LAST},
    {"custom-properties", NULL, USE_LAST},
    {"slideMaster", NULL, USE_LAST},
    {"slideLayout", NULL, USE_LAST},
    {"notesMaster", NULL, USE_LAST},
    {"masters", NULL, USE_LAST},
    {"diagramDrawing", NULL, USE_LAST},
    {"image", NULL, USE_CHILD},
    {"aFChunk", NULL, USE_CHILD},
    {"oleObject", "oleObject", USE_EMBEDDED},
    {"package", NULL, USE_EMBEDDED},
    {"vbaProject", "vbaProject", USE_MACROS},
    {"theme", "theme", USE_NONE},
    {"themeOverride", "themeOverride", USE_NONE},
    {"stylesWithEffects", "stylesWithEffects", USE_NONE},
    {"fontTable", "fontTable", USE_NONE},
    {"font", NULL, USE_NONE},
    {"webSettings", "webSettings", USE_NONE},
    {"thumbnail", "thumbnail", USE_NONE},
    {"hdphoto", "hdphoto", USE_NONE}, /* a picture before its effects */
    {"printerSettings", "printerSettings", USE_NONE},
    {"printticket", NULL, USE_NONE},
    {"calcChain", "calcChain", USE_NONE},
    {"xlBinaryIndex", "binaryIndex", USE_NONE},
    {"viewProps", "viewProps", USE_NONE},
    {"presProps", "presProps", USE_NONE},
    {"tableStyles", "tableStyles", USE_NONE},
    {"diagramLayout", NULL, USE_NONE},
    {"diagramColors", NULL, USE_NONE},
    {"diagramQuickStyle", NULL, USE_NONE},
    {"chartStyle", NULL, USE_NONE},
    {"chartColorStyle", NULL, USE_NONE},
    {"customXmlProps", "itemProps", USE_NONE},
    {"vbaProjectSignature", NULL, USE_NONE},
    {"vbaProjectSignatureAgile", NULL, USE_NONE},
    {"vbaProjectSignatureV3", NULL, USE_NONE},
    {"certificate", NULL, USE_NONE},
    {"attachedToolbars", NULL, USE_NONE},
    {"windows", NULL, USE_NONE},
};

typedef struct {
    Part *part;
    Use use;
    bool is_named; /* by a relation */
    char *title;   /* or NULL */
} Visit;

typedef struct {
    Package *package;
    Markup *markup;
    GQueue waiting; /* of Visit */
} Reader;

static Use use_of_type(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(USES); i++)
        if (g_ascii_strcasecmp(USES[i].type, type) == 0)
            return USES[i].use;
    return USE_READ;
}

static bool has_ending(const Part *part, const char *ending)
{
    const char *dot = strrchr(part->name, '.');
    return dot && g_ascii_strcasecmp(dot, ending) == 0;
}

static Use use_of_name(const Part *part)
{
    const char *base = part_base_name(part);
    g_autofree char *stem = g_strndup(base, strcspn(base, "0123456789."));
    bool plausible = has_ending(part, ".xml") || has_ending(part, ".bin") ||
                     has_ending(part, ".wdp") || g_str_has_prefix(part->name, "docProps/");
    for (size_t i = 0; i < G_N_ELEMENTS(USES) && plausible; i++)
        if (g_strcmp0(USES[i].stem, stem) == 0)
            return USES[i].use;
    return strstr(part->name, "/embeddings/") ? USE_EMBEDDED : USE_READ;
}

/* Fonts and colour profiles, and the gaps that Office leaves when it changes a file in place. */
static bool is_filler(const Part *part)
{
    if (has_ending(part, ".odttf") || has_ending(part, ".ttf") || has_ending(part, ".icc"))
        return true;
    if (!g_str_has_prefix(part->name, "[trash]/"))
        return false;
    g_autoptr(GString) bytes = part_head(part, INPUT_HEAD);
    for (size_t i = 0; i < bytes->len; i++)
        if (bytes->str[i] != '\0' && bytes->str[i] != '\xff')
            return false;
    return bytes->len < INPUT_HEAD;
}

static bool is_markup(const Visit *visit)
{
    if (visit->is_named && (has_ending(visit->part, ".xml") || has_ending(visit->part, ".vml")))
        return true;
    g_autoptr(GString) head = part_head(visit->part, 2 * sizeof(Opening));
    Opening opening;
    charset_opening(slice_of_buffer(head), &opening);
    const char *text = opening.text;
    return *text == '<' && !strstr(text, "<?mso-application") && !strcasestr(text, "<html") &&
           (strstr(text, "schemas.openxmlformats.org/") || strstr(text, "purl.oclc.org/ooxml/") ||
            strstr(text, "schemas.microsoft.com/") || strstr(text, "schemas.openxps.org/") ||
            strstr(text, "urn:schemas-microsoft-com:vml"));
}

static void blank_out(GString *text, const char *first, const char *last)
{
    for (char *start = text->str, *end = NULL;
         (start = strstr(start, first)) && (end = strstr(start, last));)
        memset(start, ' ', (size_t)(end - start) + strlen(last));
}

/* Office writes VML with bits of HTML in it that are not XML. */
static bool read_vml(Markup *markup, const Part *part, GError **error)
{
    g_autoptr(GString) vml = g_string_new(NULL);
    bool whole = source_stream(part_source(part), buffer_sink(vml), error);
    blank_out(vml, "<br>", ">");
    blank_out(vml, "</br>", ">");
    blank_out(vml, "<![if", "]>");
    blank_out(vml, "<![endif", "]>");
    Slice xml = slice_of_buffer(vml);
    return markup_read(markup, source_of_slice(&xml), whole ? error : NULL) && whole;
}

/* Word's styles are often its largest part, and matter only if one hides text or is in a list. */
static bool is_idle_styles(const Part *part)
{
    enum { STYLES_MOST = 4 * 1024 * 1024 };
    if (!g_str_equal(part->name, "word/styles.xml"))
        return false;
    g_autoptr(GString) xml = part_head(part, STYLES_MOST);
    return xml->len < STYLES_MOST && !strstr(xml->str, "vanish") && !strstr(xml->str, "numId");
}

static void read_content(Reader *reader, const Visit *visit)
{
    const Part *part = visit->part;
    Markup *markup = reader->markup;
    g_autoptr(GError) error = NULL;
    if (visit->use == USE_NONE || part_is_empty(part) || is_filler(part) || is_idle_styles(part))
        return;
    if (visit->use == USE_EMBEDDED || visit->use == USE_MACROS)
        output_hidden(markup->output, visit->use == USE_MACROS ? HIDDEN_MACROS : HIDDEN_FILES);
    bool own = visit->use < USE_NONE;
    if (own && has_ending(part, ".bin") && xlsb_is_part(part))
        xlsb_read(markup, part_source(part), &error);
    else if (!own || !is_markup(visit))
        part_put_out(part);
    else if (has_ending(part, ".vml"))
        read_vml(markup, part, &error);
    else
        markup_read(markup, part_source(part), &error);
    if (error)
        part_report(part, error);
}

/* NULL if there is no part to visit, or it is visited already. */
static Visit *follow(Reader *reader, const Relation *relation)
{
    if (relation->is_outside) {
        if (!g_str_has_prefix(relation->target, "#_"))
            flow_link(reader->markup->flow, slice_of_text(relation->target));
        return NULL;
    }
    Part *part = package_find(reader->package, relation->target);
    Use use = use_of_type(relation->type);
    if (!part && use != USE_NONE)
        output_reason(reader->markup->output, REASON_CORRUPT, "its part %s is missing",
                      relation->target);
    if (!part || part->taken)
        return NULL;
    part->taken = true;
    return g_memdup2(&(Visit){.part = part, .use = use, .is_named = true}, sizeof(Visit));
}

static void visit_free(Visit *visit)
{
    g_free(visit->title);
    g_free(visit);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visit, visit_free)

static int compare_ids(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Sheets, slides and pages, in the order in which the part just read lists them. */
static void follow_listed(Reader *reader, const GArray *relations, GQueue *next)
{
    GArray *all_listed = reader->markup->listed;
    g_autoptr(GTree) by_id = g_tree_new(compare_ids);
    for (unsigned i = 0; i < relations->len && all_listed->len; i++) {
        Relation *relation = &g_array_index(relations, Relation, i);
        g_tree_insert(by_id, relation->id, relation);
    }
    for (unsigned i = 0; i < all_listed->len; i++) {
        Listed *listed = &g_array_index(all_listed, Listed, i);
        const Relation *relation = g_tree_lookup(by_id, listed->relation);
        Visit *visit = relation ? follow(reader, relation) : NULL;
        if (!relation && *listed->relation)
            output_reason(reader->markup->output, REASON_CORRUPT,
                          "a sheet, slide or page that it lists is missing");
        if (visit) {
            visit->title = g_steal_pointer(&listed->title);
            g_queue_push_tail(next, visit);
        } else {
            markup_label(reader->markup, listed->title);
        }
    }
    g_array_set_size(all_listed, 0);
}

static void follow_all(Reader *reader, const GArray *relations)
{
    GQueue next = G_QUEUE_INIT;
    follow_listed(reader, relations, &next);
    for (unsigned i = 0; i < relations->len; i++) {
        Visit *visit = follow(reader, &g_array_index(relations, Relation, i));
        if (visit)
            g_queue_push_tail(visit->use == USE_LAST ? &reader->waiting : &next, visit);
    }
    while (next.length)
        g_queue_push_head(&reader->waiting, g_queue_pop_tail(&next));
}

static GArray *take_relations(Reader *reader, const char *owner)
{
    g_autofree char *name = relations_name(owner);
    Part *part = package_find(reader->package, name);
    if (part && part->taken)
        part = NULL;
    if (part)
        part->taken = true;
    return relations_read(part, reader->markup->output);
}

static void read_part(Reader *reader, const Visit *visit)
{
    g_autoptr(GArray) relations = take_relations(reader, visit->part->name);
    for (unsigned i = 0; i < relations->len; i++) {
        const Relation *relation = &g_array_index(relations, Relation, i);
        g_autoptr(Visit) first =
            use_of_type(relation->type) == USE_FIRST ? follow(reader, relation) : NULL;
        if (first)
            read_content(reader, first);
    }
    flow_finish(reader->markup->flow);
    output_line(reader->markup->output, visit->title);
    read_content(reader, visit);
    follow_all(reader, relations);
}

static void read_waiting(Reader *reader)
{
    while (reader->waiting.length) {
        g_autoptr(Visit) visit = g_queue_pop_head(&reader->waiting);
        read_part(reader, visit);
    }
}

/* Parts that nothing names are read in these turns, so that each has what it depends on. */
enum { TURN_SHARED, TURN_MAIN, TURN_OTHER, TURN_RELATIONS, TURNS };

static int turn_of(const Part *part)
{
    const char *base = part_base_name(part);
    if (has_ending(part, ".rels"))
        return TURN_RELATIONS;
    if (g_str_has_prefix(base, "workbook.") || g_str_has_prefix(base, "document.") ||
        g_str_has_prefix(base, "presentation."))
        return TURN_MAIN;
    return use_of_name(part) == USE_FIRST ? TURN_SHARED : TURN_OTHER;
}

static void read_unnamed(Reader *reader, int turn)
{
    Part *part = NULL;
    for (size_t i = 0; (part = package_part(reader->package, i)); i++) {
        if (part->taken || turn_of(part) != turn)
            continue;
        part->taken = true;
        if (turn == TURN_RELATIONS) {
            g_autoptr(GArray) relations = relations_read(part, reader->markup->output);
            follow_all(reader, relations);
        } else {
            read_part(reader, &(Visit){.part = part, .use = use_of_name(part)});
        }
        read_waiting(reader);
    }
}

void ooxml_read_parts(Package *package, Output *output)
{
    g_autoptr(Markup) markup = markup_new(output);
    Reader reader = {package, markup, G_QUEUE_INIT};
    Part *types = package_find(package, "[Content_Types].xml");
    if (types)
        types->taken = true;
    g_autoptr(GArray) relations = take_relations(&reader, "");
    follow_all(&reader, relations);
    read_waiting(&reader);
    for (int turn = 0; turn < TURNS; turn++)
        read_unnamed(&reader, turn);
    markup_finish(markup);
}
