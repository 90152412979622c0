#include "ingest/collection.h"

#include "archive/catalog/custodians.h"
#include "base/file.h"
#include "base/name.h"
#include "base/size.h"
#include "base/table.h"
#include "base/text.h"
#include "ingest/collection_paths.h"

#include <sodium.h>

enum { MANIFEST_MOST = 200000000, LISTINGS_MOST = 2000000 };

enum {
    PATH,
    NAME,
    FOLDER,
    CUSTODIAN,
    MEDIUM,
    DELIVERER,
    OWNER,
    SHA256,
    SHA1,
    MD5,
    HASH,
    CHECKSUM,
    OTHER_HASH,
    COLUMNS
};

static const TableColumn HEADINGS[COLUMNS] = {
    [PATH] = {"path relativepath relpath relativefilepath filepath fullpath fullfilepath pathname "
              "absolutepath fullname",
              COLUMN_KEY},
    [NAME] = {"filename file name", COLUMN_KEY},
    [FOLDER] = {"folder folderpath foldername directory directorypath directoryname dir "
                "parentfolder",
                COLUMN_PLAIN},
    [CUSTODIAN] = {"custodian custodianname nameofcustodian datacustodian custodians",
                   COLUMN_PLAIN},
    [MEDIUM] = {"medium media mediaid mediumid medialabel sourcemedia sourcemedium", COLUMN_PLAIN},
    [DELIVERER] = {"deliveredby deliverer handedoverby providedby receivedfrom", COLUMN_PLAIN},
    [OWNER] = {"owner ownername fileowner", COLUMN_PLAIN},
    [SHA256] = {"sha256 sha256hash *sha256*", COLUMN_CHECKED},
    [SHA1] = {"sha1 sha1hash *sha1*", COLUMN_CHECKED},
    [MD5] = {"md5 md5hash *md5*", COLUMN_CHECKED},
    [HASH] = {"hash hashvalue filehash expectedhash hashcode digest", COLUMN_CHECKED},
    [CHECKSUM] = {"checksum filechecksum", COLUMN_CHECKED},
    [OTHER_HASH] = {"*hash* *checksum* *sha2* *sha3* *sha5* *crc32*", COLUMN_NOTICED},
};

static const size_t DIGITS[HASH_KINDS] = {[HASH_SHA256] = 64, [HASH_SHA1] = 40, [HASH_MD5] = 32};
static const char HEX[] = "0123456789abcdefABCDEF";

struct Collection {
    Digest sha256;
    GArray *listings;
    GTree *by_path; /* to the index */
    GStringChunk *strings;
};

typedef struct {
    Collection *collection;
    const char *path;
    CollectionPaths *paths;
    GTree *names; /* each name once, however many rows have it */
    Listing defaults;
} Reader;

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool blame(const Reader *reader, unsigned line, GError **error)
{
    return fail_as(error, FAULT_REFUSED, "%s, line %u: ", reader->path, line);
}

static bool require_utf8(const char *text, GError **error)
{
    return g_utf8_validate(text, -1, NULL) ||
           fail(error, FAULT_REFUSED, "'%.200s' is not UTF-8; save the manifest as CSV UTF-8",
                text);
}

/* Leaves `listing` as it is where `text` is NULL. */
static bool set_name(Reader *reader, Listing *listing, size_t column, const char *text,
                     GError **error)
{
    if (!text || !require_utf8(text, error))
        return !text;
    g_autofree char *name =
        column == CUSTODIAN ? name_parse(text, "a custodian", error) : g_strdup(text);
    if (!name)
        return false;
    char *kept = g_tree_lookup(reader->names, name);
    if (!kept) {
        kept = g_string_chunk_insert(reader->collection->strings, name);
        g_tree_insert(reader->names, kept, kept);
    }
    *(column == CUSTODIAN ? &listing->custodian
      : column == MEDIUM  ? &listing->medium
                          : &listing->delivered_by) = kept;
    return true;
}

static bool merge_hash(Listing *listing, size_t kind, const Digest *digest)
{
    if (listing->has_hash[kind])
        return digest_equal(&listing->hashes[kind], digest);
    listing->hashes[kind] = *digest;
    return listing->has_hash[kind] = true;
}

static bool merge_name(const char **kept, const char *name)
{
    *kept = *kept ? *kept : name;
    return !name || name == *kept;
}

static bool set_hash(Listing *listing, size_t column, const char *text, GError **error)
{
    static const char *const wanted[] = {"a SHA-256 of 64", "a SHA-1 of 40", "an MD5 of 32",
                                         "a SHA-256, SHA-1 or MD5 of 64, 40 or 32"};
    size_t size = strlen(text), named = MIN(column - SHA256, HASH_KINDS);
    for (size_t kind = 0; kind < HASH_KINDS; kind++) {
        Digest digest = {0};
        if (size == DIGITS[kind] && (named == kind || named == HASH_KINDS) &&
            sodium_hex2bin(digest.bytes, DIGEST_SIZE, text, size, NULL, NULL, NULL) == 0)
            return merge_hash(listing, kind, &digest) ||
                   fail(error, FAULT_REFUSED, "two hashes of one kind differ; keep the right one");
    }
    if (g_regex_match_simple("^\\d([.,]\\d+)?E\\+\\d+$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return fail(error, FAULT_REFUSED,
                    "a spreadsheet turned the hash into the number %.40s; format the column as "
                    "text and enter it again",
                    text);
    return fail(error, FAULT_REFUSED, "'%.130s' is not %s hex digits; correct it", text,
                wanted[named]);
}

static bool keep_properties(Collection *collection, Listing *listing, const GString *list,
                            GError **error)
{
    if (list->len > SOURCE_PROPERTIES_MOST)
        return fail(error, FAULT_REFUSED,
                    "a file's other columns hold more than %s; remove the longest column",
                    size_text(SOURCE_PROPERTIES_MOST).text);
    if (list->len > listing->properties.size)
        listing->properties =
            slice_of(g_string_chunk_insert_len(collection->strings, list->str, (gssize)list->len),
                     list->len);
    return true;
}

/* A file that has several rows gets the values of them all. */
static bool merge_properties(Collection *collection, Listing *first, Slice more, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    buffer_append(list, first->properties);
    for (PropertyDetail property; property_detail_take(&more, &property);)
        if (!property_detail_is_in(first->properties, &property))
            property_detail_append(list, property.name, property.value);
    return keep_properties(collection, first, list, error);
}

static bool add_listing(Collection *collection, Listing *listing, const char *path,
                        Presence presence, GError **error)
{
    if (presence == PRESENCE_MISSING && !require_utf8(path, error))
        return false;
    /* Listings of a disk have rows for its folders. Files that no row names are reported. */
    if (presence == PRESENCE_FOLDER && !memchr(listing->has_hash, true, HASH_KINDS))
        return true;
    size_t index;
    if (collection_find(collection, path, &index)) {
        Listing *first = &g_array_index(collection->listings, Listing, index);
        const char *other = !merge_name(&first->custodian, listing->custodian)         ? "custodian"
                            : !merge_name(&first->medium, listing->medium)             ? "medium"
                            : !merge_name(&first->delivered_by, listing->delivered_by) ? "deliverer"
                                                                                       : NULL;
        for (size_t kind = 0; kind < HASH_KINDS; kind++)
            if (listing->has_hash[kind] && !merge_hash(first, kind, &listing->hashes[kind]))
                other = "hash";
        if (other)
            return fail(error, FAULT_REFUSED,
                        "line %u lists %s with another %s; keep the right row", first->line, path,
                        other);
        return merge_properties(collection, first, listing->properties, error);
    }
    if (collection->listings->len == LISTINGS_MOST)
        return fail(error, FAULT_REFUSED, "the limit is %d files; divide the collection",
                    LISTINGS_MOST);
    char *kept = g_string_chunk_insert(collection->strings, path);
    listing->path = kept;
    g_tree_insert(collection->by_path, kept, GUINT_TO_POINTER(collection->listings->len));
    g_array_append_val(collection->listings, *listing);
    return true;
}

/* Spaces inside quotes count only if the disk has them too. */
static char *resolve_cell(Reader *reader, const Table *table, size_t column, Presence *presence,
                          GError **error)
{
    const char *text = table_cell(table, column), *exact = table_cell_exact(table, column);
    if (strcmp(text, exact) != 0) {
        g_autofree char *path = collection_paths_resolve(reader->paths, exact, presence, NULL);
        if (path && *presence == PRESENCE_FILE)
            return g_steal_pointer(&path);
    }
    return collection_paths_resolve(reader->paths, text, presence, error);
}

/* Beside a file name, "Path" is the whole path for some tools and the folder for others. */
static char *resolve_row(Reader *reader, const Table *table, Presence *presence, GError **error)
{
    const char *path = table_cell(table, PATH), *name = table_cell(table, NAME);
    const char *folder = table_cell(table, FOLDER);
    if (!path && !name) {
        fault_set(error, FAULT_REFUSED, "the row names no file; give its path, or remove the row");
        return NULL;
    }
    if (path) {
        g_autofree char *whole = resolve_cell(reader, table, PATH, presence, error);
        if (!whole || !name || *presence == PRESENCE_FILE)
            return g_steal_pointer(&whole);
        g_autofree char *last = g_path_get_basename(whole);
        g_autofree char *inner = g_build_filename(whole, name, NULL);
        if (strcmp(last, name) == 0 && !g_file_test(inner, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&whole);
        folder = path;
    }
    if (!folder)
        return resolve_cell(reader, table, NAME, presence, error);
    g_autofree char *joined = g_strconcat(strcmp(folder, "/") ? folder : ".", "/", name, NULL);
    return collection_paths_resolve(reader->paths, joined, presence, error);
}

static bool is_total(const Table *table, const char *written)
{
    for (size_t column = CUSTODIAN; column <= CHECKSUM; column++)
        if (table_cell(table, column))
            return false;
    return g_ascii_strcasecmp(written, "total") == 0 ||
           g_ascii_strcasecmp(written, "total:") == 0 ||
           g_ascii_strcasecmp(written, "grand total") == 0;
}

static bool is_other_column(const Table *table, unsigned place)
{
    for (size_t column = 0; column <= CHECKSUM; column++)
        if (table_is_at(table, column, place))
            return column == OWNER;
    return true;
}

static bool set_properties(Reader *reader, Listing *listing, const Table *table, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned place = 0; place < table_width(table); place++) {
        const char *heading = table_heading(table, place), *value = table_cell_at(table, place);
        if (!value || !is_other_column(table, place))
            continue;
        if (!require_utf8(heading, error) || !require_utf8(value, error))
            return false;
        bool named = false;
        for (const char *at = heading; *at && !named; at = g_utf8_next_char(at))
            named = g_unichar_isalnum(g_utf8_get_char(at));
        g_autofree char *numbered = named ? NULL : g_strdup_printf("column %u", place + 1);
        property_detail_append(list, named ? heading : numbered, value);
    }
    return keep_properties(reader->collection, listing, list, error);
}

static bool add_row(Reader *reader, const Table *table, GError **error)
{
    Listing listing = reader->defaults;
    listing.line = table_line(table);
    Presence presence;
    g_autofree char *path = resolve_row(reader, table, &presence, error);
    if (!path)
        return false;
    const char *written = table_cell(table, table_cell(table, PATH) ? PATH : NAME);
    if (presence == PRESENCE_MISSING && is_total(table, written))
        return true;
    for (size_t column = CUSTODIAN; column <= DELIVERER; column++) {
        if (presence == PRESENCE_MISSING && table_is_note(table, column, written))
            return fail(error, FAULT_REFUSED,
                        "'%.60s' is below the header; move it above, or use a column", written);
        bool owner = column == CUSTODIAN && !table_has(table, CUSTODIAN);
        if (!set_name(reader, &listing, column, table_cell(table, owner ? OWNER : column), error))
            return false;
    }
    for (size_t column = SHA256; column <= CHECKSUM; column++)
        if (table_cell(table, column) &&
            !set_hash(&listing, column, table_cell(table, column), error))
            return false;
    return set_properties(reader, &listing, table, error) &&
           add_listing(reader->collection, &listing, path, presence, error);
}

static bool check_header(const Reader *reader, const Table *table, GError **error)
{
    for (size_t column = SHA256; column <= CHECKSUM; column++)
        if (table_has(table, column))
            return true;
    if (table_has(table, OTHER_HASH))
        return fail(error, FAULT_REFUSED,
                    "a column seems to hold hashes, but of no known kind; head it sha256, sha1 or "
                    "md5, or remove it");
    return table_has(table, CUSTODIAN) || table_has(table, OWNER) || reader->defaults.custodian ||
           fail(error, FAULT_REFUSED,
                "the header has neither a hash nor a custodian; head a column sha256, sha1, md5 "
                "or custodian");
}

static bool read_table(Reader *reader, const char *text, GError **error)
{
    g_autoptr(Table) table = table_open(text, reader->path, HEADINGS, COLUMNS, error);
    if (!table)
        return false;
    unsigned line, header = table_line(table);
    for (size_t column = CUSTODIAN; column <= DELIVERER; column++) {
        g_autofree char *note = NULL;
        if (!table_note(table, column, &note, &line, error))
            return false;
        if (!set_name(reader, &reader->defaults, column, note, error))
            return blame(reader, line, error);
    }
    if (!check_header(reader, table, error))
        return blame(reader, header, error);
    for (bool found = true; found;) {
        if (!table_next(table, &found, error))
            return false;
        if (found && !add_row(reader, table, error))
            return blame(reader, table_line(table), error);
    }
    return reader->collection->listings->len > 0 ||
           fail(error, FAULT_REFUSED,
                "%s, line %u: no file is listed below the header; add a row for each file",
                reader->path, header);
}

/* The length of the hash, if `line` starts as sha256sum's lines do; else 0. */
static size_t sum_digits(const char *line)
{
    line += *line == '\\';
    size_t digits = strspn(line, HEX);
    return digits >= DIGITS[HASH_MD5] && line[digits] == ' ' ? digits : 0;
}

static bool add_sum(Reader *reader, char *line, unsigned number, GError **error)
{
    size_t digits = sum_digits(line);
    bool escaped = *line == '\\';
    char *hash = line + escaped, *name = digits ? hash + digits + 1 : NULL;
    name += name && (*name == ' ' || *name == '*');
    if (!name || !*name)
        return fail(error, FAULT_REFUSED,
                    "this is not a hash and a path as sha256sum writes them; correct or remove it");
    hash[digits] = '\0';
    char *to = name;
    for (const char *from = name; *from; from++, to++) {
        bool escape = escaped && *from == '\\' && from[1] && strchr("\\nr", from[1]);
        from += escape;
        *to = (char)(escape && *from == 'n' ? '\n' : escape && *from == 'r' ? '\r' : *from);
    }
    *to = '\0';
    Listing listing = {.line = number};
    Presence presence;
    g_autofree char *path = collection_paths_resolve(reader->paths, name, &presence, error);
    return path && set_hash(&listing, HASH, hash, error) &&
           add_listing(reader->collection, &listing, path, presence, error);
}

/* The start of the next line that is neither empty nor a comment. */
static char *skip_remarks(char *text, unsigned *line)
{
    for (text += strspn(text, " \t"); *text == '\n' || *text == '#'; text += strspn(text, " \t")) {
        text = strchrnul(text, '\n');
        text += *text != '\0';
        ++*line;
    }
    return text;
}

static bool read_manifest(Reader *reader, char *text, GError **error)
{
    unsigned line = 1;
    char *rest = skip_remarks(text, &line);
    if (!sum_digits(rest))
        return read_table(reader, text, error);
    for (; rest && *(rest = skip_remarks(rest, &line)); line++)
        if (!add_sum(reader, strsep(&rest, "\n"), line, error))
            return blame(reader, line, error);
    return true;
}

static char *load_text(const char *path, Digest *sha256, GError **error)
{
    g_autoptr(GString) bytes = file_load(path, MANIFEST_MOST, error);
    if (!bytes) {
        fault_recast(error, FAULT_REFUSED, "the manifest: ");
        return NULL;
    }
    *sha256 = digest_of(slice_of_buffer(bytes));
    return text_decode(bytes, path, error);
}

Collection *collection_load(const char *path, const char *root, GError **error)
{
    g_autoptr(Collection) collection = g_new(Collection, 1);
    *collection = (Collection){.listings = g_array_new(false, false, sizeof(Listing)),
                               .by_path = g_tree_new(compare_text),
                               .strings = g_string_chunk_new(1 << 16)};
    g_autofree char *text = load_text(path, &collection->sha256, error);
    g_autoptr(CollectionPaths) paths = collection_paths_new(root);
    g_autoptr(GTree) names = g_tree_new(compare_text);
    Reader reader = {.collection = collection, .path = path, .paths = paths, .names = names};
    return text && read_manifest(&reader, text, error) ? g_steal_pointer(&collection) : NULL;
}

const Digest *collection_sha256(const Collection *collection)
{
    return &collection->sha256;
}

const char *collection_medium(const Collection *collection)
{
    const char *medium = collection_listing(collection, 0)->medium;
    for (size_t i = 1; i < collection_count(collection); i++)
        if (collection_listing(collection, i)->medium != medium)
            return NULL;
    return medium;
}

size_t collection_count(const Collection *collection)
{
    return collection->listings->len;
}

const Listing *collection_listing(const Collection *collection, size_t index)
{
    g_assert(index < collection->listings->len);
    return &g_array_index(collection->listings, Listing, index);
}

bool collection_find(const Collection *collection, const char *path, size_t *index)
{
    GTreeNode *node = g_tree_lookup_node(collection->by_path, path);
    if (node)
        *index = GPOINTER_TO_UINT(g_tree_node_value(node));
    return node != NULL;
}

void collection_free(Collection *collection)
{
    g_array_unref(collection->listings);
    g_tree_unref(collection->by_path);
    g_string_chunk_free(collection->strings);
    g_free(collection);
}
