/* A line at a time, since NSRLFile.txt has tens of gigabytes. */
#include "base/fault.h"
#include "base/file.h"
#include "base/text.h"
#include "discovery/review/hash_file.h"

#include <fcntl.h>
#include <inttypes.h>

enum {
    LINE_MOST = 100 * 1000,
    WIDE_MOST = 100 * 1000 * 1000, /* bytes of a list in UTF-16 */
    CELLS_MOST = 256,
    SUSPECT_DIGITS = 24, /* in a row, which must have been meant as a hash */
};

static const char DIVIDERS[] = ",;\t|";

typedef struct {
    HashFile *file;
    GString *line;
    uint64_t number;
    bool after_return, started;
    char divider; /* of the header; NUL if there is none */
    bool hashed[CELLS_MOST];
} Reader;

typedef struct {
    Slice at[CELLS_MOST];
    size_t count;
} Cells;

#define refuse(reader, error, format, ...)                                                         \
    fail(error, FAULT_REFUSED, "%s, line %" PRIu64 ": " format, (reader)->file->path,              \
         (reader)->number, ##__VA_ARGS__)

bool listed_hash_parse(ListedHash *hash, Slice text)
{
    for (HashKind kind = HASH_SHA256; kind <= HASH_MD5; kind++) {
        if (text.size != 2 * hash_size(kind))
            continue;
        DigestHex hex = {0};
        memcpy(hex.text, text.data, text.size);
        hash->kind = (uint8_t)kind;
        return hash_parse(&hash->digest, kind, hex.text);
    }
    return false;
}

static bool is_wrapping(uint8_t c)
{
    return c == ' ' || c == '\t' || c == '"' || c == 0xc2 || c == 0xa0;
}

/* A spreadsheet keeps a value as text with an apostrophe or an equals sign before it. */
static Slice trimmed(Slice cell)
{
    while (cell.size && (is_wrapping(*cell.data) || *cell.data == '\'' || *cell.data == '='))
        cell = slice_from(cell, 1);
    while (cell.size && is_wrapping(cell.data[cell.size - 1]))
        cell.size--;
    return cell;
}

static void split(const char *line, const char *dividers, Cells *cells)
{
    cells->count = 0;
    for (const char *at = line; cells->count < CELLS_MOST; at++) {
        const char *start = at;
        if (*dividers != ' ')
            at += strspn(at, " ");
        while (*at == '"' && strchr(at + 1, '"'))
            at = strchr(at + 1, '"') + 1;
        at += strcspn(at, dividers);
        cells->at[cells->count++] = trimmed(slice_of(start, (size_t)(at - start)));
        if (!*at)
            return;
    }
}

/* Such as `MD5`, `SHA-1`, `File Hash` or `sha256sum`; but not `Parent MD5`. */
static bool is_hash_heading(Slice cell)
{
    static const char *const fillers[] = {"file", "hash", "value", "checksum", "sum", "digest"};
    static const char *const kinds[] = {"md5", "sha1", "sha256", NULL};
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < cell.size; i++)
        if (g_ascii_isalnum(cell.data[i]))
            g_string_append_c(name, g_ascii_tolower((char)cell.data[i]));
    bool hash =
        strstr(name->str, "hash") || strstr(name->str, "checksum") || strstr(name->str, "digest");
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++)
        g_string_replace(name, fillers[i], "", 0);
    return name->len ? g_strv_contains(kinds, name->str) : hash;
}

static bool take_header(Reader *reader)
{
    Cells cells;
    for (const char *divider = DIVIDERS; *divider; divider++) {
        split(reader->line->str, (char[]){*divider, '\0'}, &cells);
        bool hashed[CELLS_MOST] = {0}, any = false;
        for (size_t i = 0; cells.count > 1 && i < cells.count; i++)
            any |= hashed[i] = is_hash_heading(cells.at[i]);
        if (any) {
            memcpy(reader->hashed, hashed, sizeof hashed);
            reader->divider = *divider;
            return true;
        }
    }
    return is_hash_heading(slice_of_buffer(reader->line));
}

static bool has_suspect_digits(Slice text)
{
    size_t run = 0;
    for (size_t i = 0; i < text.size && run < SUSPECT_DIGITS; i++)
        run = g_ascii_isxdigit(text.data[i]) ? run + 1 : 0;
    return run == SUSPECT_DIGITS;
}

typedef struct {
    ListedHash hash;
    bool found, ambiguous, suspect;
} Choice;

static void choose_among(const Cells *cells, const bool *wanted, Choice *choice)
{
    for (size_t i = 0; i < cells->count; i++) {
        ListedHash hash;
        if (wanted && !wanted[i])
            continue;
        if (!listed_hash_parse(&hash, cells->at[i])) {
            choice->suspect =
                choice->suspect || (!choice->found && has_suspect_digits(cells->at[i]));
        } else if (!choice->found || hash.kind < choice->hash.kind) {
            *choice = (Choice){hash, .found = true};
        } else if (hash.kind == choice->hash.kind) {
            choice->ambiguous |= !digest_equal(&hash.digest, &choice->hash.digest);
        }
    }
}

/* `HASH  NAME` or `MD5 (NAME) = HASH`, where the name may look like a hash too. */
static bool parse_sum(const char *line, ListedHash *hash)
{
    line += *line == '\\';
    size_t size = strcspn(line, " ");
    if (listed_hash_parse(hash, slice_of(line, size)))
        return true;
    const char *equals = strrchr(line, '='), *bracket = strchr(line, '(');
    return equals && bracket && bracket < equals &&
           is_hash_heading(slice_of(line, (size_t)(bracket - line))) &&
           listed_hash_parse(hash, trimmed(slice_of_text(equals)));
}

static Choice choose(const Reader *reader)
{
    const char *line = reader->line->str;
    Choice choice = {0};
    Cells cells;
    /* What looked like a header may have been a title. */
    if ((!reader->divider || !strchr(line, reader->divider)) && parse_sum(line, &choice.hash)) {
        choice.found = true;
        return choice;
    }
    split(line, reader->divider ? (char[]){reader->divider, '\0'} : DIVIDERS, &cells);
    choose_among(&cells, reader->divider ? reader->hashed : NULL, &choice);
    /* A line that starts with a hash of another length goes on with a name. */
    if (!choice.found && !reader->divider &&
        !has_suspect_digits(slice_of(line, strspn(line, "\\0123456789abcdefABCDEF")))) {
        split(line, " \t", &cells);
        choose_among(&cells, NULL, &choice);
    }
    return choice;
}

static bool take_line(Reader *reader, GError **error)
{
    GString *line = reader->line;
    if (g_str_has_prefix(line->str, "\ufeff"))
        g_string_erase(line, 0, strlen("\ufeff"));
    if (line->str[strspn(line->str, " \",;\t|")] == '\0')
        return true;
    /* A first column may be headed with the mark that starts a comment. */
    if (*line->str == '#' && !reader->started)
        take_header(reader);
    if (*line->str == '#')
        return true;
    Choice choice = choose(reader);
    if (choice.ambiguous)
        return refuse(reader, error,
                      "it has two hashes of one kind; head only the right column MD5, SHA-1 or "
                      "SHA-256");
    if (choice.found) {
        reader->started = true;
        reader->file->progress->done++;
        return hash_sort_add(reader->file->sort, &choice.hash, error);
    }
    if (choice.suspect)
        return refuse(reader, error,
                      "this is no whole MD5, SHA-1 or SHA-256 hash, of 32, 40 or 64 hex digits");
    if (!take_header(reader) && reader->started && reader->file->passed_over++ == 0)
        reader->file->first_passed_over = reader->number;
    return true;
}

static bool take_bytes(void *context, Slice bytes, GError **error)
{
    Reader *reader = context;
    while (bytes.size) {
        size_t size = 0;
        while (size < bytes.size && (bytes.data[size] > '\r' || bytes.data[size] == '\t'))
            size++;
        buffer_append(reader->line, slice_first(bytes, size));
        if (reader->line->len > LINE_MOST)
            return refuse(reader, error, "it is too long to be a row of a list of hashes");
        if (size < bytes.size && !bytes.data[size])
            return refuse(reader, error,
                          "it has a NUL byte, which no text has; if the file is packed, unpack "
                          "it, and if it is a workbook, save it as CSV");
        if (size == bytes.size)
            return true;
        uint8_t end = bytes.data[size];
        bytes = slice_from(bytes, size + 1);
        bool same_end = end == '\n' && reader->after_return && reader->line->len == 0;
        reader->after_return = end == '\r';
        if (same_end || (end != '\n' && end != '\r'))
            continue;
        if (!take_line(reader, error))
            return false;
        g_string_truncate(reader->line, 0);
        reader->number++;
    }
    return true;
}

bool hash_file_read_text(HashFile *file, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    Reader reader = {file, line, .number = 1};
    g_auto(Fd) fd = open(file->path, O_RDONLY | O_CLOEXEC);
    char mark[3] = "";
    if (fd < 0 || pread(fd, mark, 2, 0) < 0)
        return fail_errno(error, "cannot read %s", file->path);
    if (g_str_equal(mark, "\xff\xfe") || g_str_equal(mark, "\xfe\xff")) {
        g_autofree char *text = text_load(file->path, WIDE_MOST, error);
        if (!text || !take_bytes(&reader, slice_of_text(text), error))
            return false;
    } else if (!file_stream(fd, file->size, (Sink){take_bytes, &reader}, file->path, error)) {
        return false;
    }
    return take_line(&reader, error);
}
