#include "discovery/extract/ole/excel_record.h"

enum { WIDE = 1, HAS_PHONETICS = 4, HAS_RUNS = 8 };

static Slice take_body(Record *record)
{
    cursor_bytes(&record->stream, 2);
    return cursor_counted(&record->stream, 2, 1);
}

bool record_next(Record *record)
{
    if (record->stream.rest.size < RECORD_HEADER)
        return false;
    record->id = u16_at(record->stream.rest, 0);
    record->body = take_body(record);
    record->field = (Cursor){.rest = record->body};
    return true;
}

bool record_continue(Record *record)
{
    if (u16_at(record->stream.rest, 0) != RECORD_CONTINUE)
        return false;
    record->field.rest = take_body(record);
    return true;
}

void record_skip(Record *record, uint64_t size)
{
    do
        size -= cursor_bytes(&record->field, MIN(size, record->field.rest.size)).size;
    while (size && record_continue(record));
}

static void take_narrow(Record *record, uint32_t count, GString *text)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    do
        buffer_append(
            bytes, cursor_bytes(&record->field, MIN(count - bytes->len, record->field.rest.size)));
    while (bytes->len < count && record_continue(record));
    reader_decode(record->reader, record->code_page, slice_of_buffer(bytes), text);
}

/* Each part has its own width, and a surrogate pair may lie across two. */
static void take_parts(Record *record, uint32_t count, bool wide, GString *text)
{
    g_autoptr(GString) units = g_string_new(NULL);
    for (;;) {
        for (; count && record->field.rest.size > wide; count--) {
            buffer_append(units, cursor_bytes(&record->field, wide ? 2 : 1));
            if (!wide)
                g_string_append_c(units, 0);
        }
        if (!count || !record_continue(record))
            break;
        wide = cursor_number(&record->field, 1) & WIDE;
    }
    record->field.overrun |= count > 0;
    reader_decode(record->reader, CODE_PAGE_UTF16, slice_of_buffer(units), text);
}

void record_characters(Record *record, uint32_t count, GString *text)
{
    if (record->version < 8) {
        take_narrow(record, count, text);
        return;
    }
    Cursor *field = &record->field;
    uint32_t flags = cursor_number(field, 1);
    uint64_t trailer = flags & HAS_RUNS ? 4 * cursor_number(field, 2) : 0;
    trailer += flags & HAS_PHONETICS ? cursor_number(field, 4) : 0;
    uint64_t size = (uint64_t)count << (flags & WIDE);
    if (size <= field->rest.size)
        reader_decode(record->reader, flags & WIDE ? CODE_PAGE_UTF16 : CODE_PAGE_LATIN1,
                      cursor_bytes(field, size), text);
    else
        take_parts(record, count, flags & WIDE, text);
    record_skip(record, trailer);
}

void record_string(Record *record, size_t count_size, GString *text)
{
    record_characters(record, cursor_number(&record->field, count_size), text);
}

const char *record_text(Record *record, size_t count_size)
{
    record_string(record, count_size, g_string_truncate(record->scratch, 0));
    return record->scratch->str;
}

void record_line(Record *record, uint64_t offset, size_t count_size)
{
    reader_end_line(record->reader);
    record_seek(record, offset);
    record_string(record, count_size, record->reader->text);
    reader_end_line(record->reader);
}
