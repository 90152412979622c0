#include "discovery/extract/pages/image_notes.h"

#include "discovery/extract/pages/xmp.h"

enum {
    TAG_DOCUMENT_NAME = 269,
    TAG_DESCRIPTION = 270,
    TAG_ORIENTATION = 274,
    TAG_PAGE_NAME = 285,
    TAG_SAVED = 306,
    TAG_ARTIST = 315,
    TAG_XMP = 700,
    TAG_COPYRIGHT = 33432,
    TAG_IPTC = 33723,
    TAG_EXIF = 34665,
    TAG_TAKEN = 36867,
    TAG_USER_COMMENT = 37510,
    TAG_WINDOWS_TITLE = 40091, /* then its comment, author, keywords and subject */
    TAG_WINDOWS_SUBJECT = 40095,
};

void image_notes_clear(ImageNotes *notes)
{
    g_clear_pointer(&notes->created, g_date_time_unref);
    g_clear_pointer(&notes->saved, g_date_time_unref);
}

uint32_t image_number(Slice bytes, uint64_t at, size_t size, bool big_endian)
{
    Slice part = bytes_at(bytes, at, size);
    uint32_t number = 0;
    for (size_t i = 0; part.size == size && i < size; i++)
        number = number << 8 | part.data[big_endian ? i : size - 1 - i];
    return number;
}

static void put_converted(ImageNotes *notes, const char *property, Slice words, bool wide,
                          bool big_endian)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree gunichar2 *units = g_new0(gunichar2, words.size + 1);
    size_t width = wide ? 2 : 1, count = words.size / width;
    for (size_t i = 0; i < count; i++) {
        units[i] = (gunichar2)image_number(words, i * width, width, big_endian);
        units[i] = units[i] ? units[i] : ' ';
        g_string_append_c(text, (char)units[i]);
    }
    g_autofree char *utf8 = !wide && g_utf8_validate(text->str, -1, NULL)
                                ? g_strdup(text->str)
                                : g_utf16_to_utf8(units, (long)count, NULL, NULL, NULL);
    char *trimmed = g_strstrip(utf8 ? utf8 : text->str);
    output_line(notes->output, trimmed);
    if (property)
        output_property(notes->output, property, trimmed);
}

void image_notes_words(ImageNotes *notes, const char *property, Slice words)
{
    put_converted(notes, property, words, false, false);
}

/* As "2019:03:15 10:30:00". EXIF gives no zone, so it is taken as UTC. */
static void take_time(GDateTime **time, Slice value)
{
    g_autofree char *text = slice_dup_text(slice_first(value, 19));
    if (*time || strlen(text) < 19)
        return;
    text[4] = text[7] = '-';
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    *time = g_date_time_new_from_iso8601(text, utc);
}

static void read_tag(ImageNotes *notes, uint32_t tag, Slice value, bool big_endian)
{
    static const char *const windows[] = {"title", NULL, "author", NULL, "subject"};
    if (tag == TAG_DOCUMENT_NAME)
        image_notes_words(notes, "title", value);
    else if (tag == TAG_ARTIST)
        image_notes_words(notes, "author", value);
    else if (tag == TAG_DESCRIPTION || tag == TAG_PAGE_NAME || tag == TAG_COPYRIGHT)
        image_notes_words(notes, NULL, value);
    else if (tag == TAG_USER_COMMENT)
        put_converted(notes, NULL, bytes_at(value, 8, value.size), slice_starts(value, "UNICODE"),
                      big_endian);
    else if (tag >= TAG_WINDOWS_TITLE && tag <= TAG_WINDOWS_SUBJECT)
        put_converted(notes, windows[tag - TAG_WINDOWS_TITLE], value, true, false);
    else if (tag == TAG_ORIENTATION)
        notes->orientation = image_number(value, 0, 2, big_endian);
    else if (tag == TAG_SAVED || tag == TAG_TAKEN)
        take_time(tag == TAG_SAVED ? &notes->saved : &notes->created, value);
    else if (tag == TAG_XMP)
        image_notes_xmp(notes, value);
    else if (tag == TAG_IPTC)
        image_notes_iptc(notes, value);
}

/* Returns where the EXIF directory is, or 0. */
static uint64_t read_directory(ImageNotes *notes, Slice tiff, uint64_t at)
{
    enum { ENTRY = 12, TYPE_SHORT = 3, TYPE_LONG = 4 };
    bool big = slice_starts(tiff, "MM");
    Slice entries = bytes_at(tiff, at + 2, (uint64_t)image_number(tiff, at, 2, big) * ENTRY);
    uint8_t seen[(UINT16_MAX + 1) / 8] = {0};
    uint64_t exif = 0;
    for (; entries.size >= ENTRY; entries = slice_from(entries, ENTRY)) {
        uint32_t tag = image_number(entries, 0, 2, big), type = image_number(entries, 2, 2, big);
        uint64_t size = image_number(entries, 4, 4, big), place = image_number(entries, 8, 4, big);
        size *= type == TYPE_SHORT ? 2 : type == TYPE_LONG ? 4 : 1;
        if (seen[tag / 8] & 1 << tag % 8)
            continue;
        seen[tag / 8] |= (uint8_t)(1 << tag % 8);
        if (tag == TAG_EXIF)
            exif = place;
        read_tag(notes, tag, size <= 4 ? bytes_at(entries, 8, size) : bytes_at(tiff, place, size),
                 big);
    }
    return exif;
}

void image_notes_exif(ImageNotes *notes, Slice tiff, uint64_t directory)
{
    if (!directory)
        directory = image_number(tiff, 4, 4, slice_starts(tiff, "MM"));
    uint64_t exif = read_directory(notes, tiff, directory);
    if (exif)
        read_directory(notes, tiff, exif);
}

void image_notes_iptc(ImageNotes *notes, Slice records)
{
    enum { MARK = 0x1c, APPLICATION = 2, TITLE = 5, BYLINE = 80, LAST_WORDS = 122 };
    while (records.size >= 5 && records.data[0] == MARK) {
        Slice value = bytes_at(records, 5, image_number(records, 3, 2, true));
        int set = records.data[2];
        if (records.data[1] == APPLICATION && set >= TITLE && set <= LAST_WORDS)
            image_notes_words(notes,
                              set == TITLE    ? "title"
                              : set == BYLINE ? "author"
                                              : NULL,
                              value);
        records = slice_from(records, 5 + value.size);
    }
}

void image_notes_xmp(ImageNotes *notes, Slice packet)
{
    g_auto(Xmp) xmp = xmp_read(packet, notes->output);
    output_property(notes->output, "title", xmp.title);
    output_property(notes->output, "author", xmp.author);
    output_line(notes->output, xmp.words);
    if (!notes->created)
        notes->created = g_steal_pointer(&xmp.created);
    if (!notes->saved)
        notes->saved = g_steal_pointer(&xmp.saved);
}
