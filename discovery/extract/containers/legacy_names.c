#include "discovery/extract/containers/legacy_names.h"

#include "discovery/extract/charset.h"

enum { SAMPLE_MOST = 16 * 1024 };

static bool is_utf8(Slice name)
{
    return !name.size || g_utf8_validate_len((const char *)name.data, name.size, NULL);
}

void legacy_names_learn(LegacyNames *names, Slice name)
{
    if (is_utf8(name))
        return;
    if (!names->sample)
        names->sample = g_string_new(NULL);
    if (names->sample->len < SAMPLE_MOST) {
        buffer_append(names->sample, name);
        g_string_append_c(names->sample, '\n');
    }
}

/*
 * Detectors do not know the Western code page of DOS, which Windows still uses in archives.
 * Western names have their accented letters singly, among plain ones. NULL for other scripts.
 */
static const char *western_charset(Slice sample)
{
    enum { KATAKANA = 0x83, DOS_LETTERS_END = 0xa6, DOS_SHARP_S = 0xe1 };
    size_t high = 0, paired = 0, katakana = 0, dos = 0;
    for (size_t i = 0; i < sample.size; i++) {
        uint8_t c = sample.data[i];
        if (c < 0x80)
            continue;
        high++;
        paired += i > 1 && sample.data[i - 1] >= 0x80 && !g_ascii_isalpha(sample.data[i - 2]);
        katakana += c == KATAKANA;
        dos += c < DOS_LETTERS_END || c == DOS_SHARP_S;
    }
    if (paired * 4 > high || (katakana > 1 && katakana * 2 > high))
        return NULL;
    return dos * 2 >= high ? "CP850" : "CP1252";
}

/* Words of the DOS code page for Russian, with no capital after a small letter. */
static bool is_dos_cyrillic(Slice sample)
{
    bool after_small = false;
    for (size_t i = 0; i < sample.size; i++) {
        uint8_t c = sample.data[i];
        bool capital = (c >= 0x80 && c < 0xa0) || c == 0xf0;
        bool small = (c >= 0xa0 && c < 0xb0) || (c >= 0xe0 && c < 0xf0) || c == 0xf1;
        if (c >= 0x80 && !small && (!capital || after_small))
            return false;
        after_small = small;
    }
    return true;
}

/* Whether all outside ASCII is pairs of bytes, led by one from `first` to `last`. */
static bool is_pairs(Slice sample, uint8_t first, uint8_t last, uint8_t second_least)
{
    for (size_t i = 0; i < sample.size; i++) {
        uint8_t c = sample.data[i];
        if (c >= 0x80 &&
            (c < first || c > last || ++i == sample.size || sample.data[i] < second_least))
            return false;
    }
    return true;
}

/* The detector takes a word or two in any script for some alphabet of one byte a letter. */
static const char *other_charset(Slice sample, Charset *guess)
{
    static const char *const trusted[] = {"CP932", "GB18030", "BIG5", "CP949",
                                          "UHC",   "EUC-JP",  NULL};
    charset_detect(source_of_slice(&sample), NULL, guess, NULL);
    if (g_strv_contains(trusted, guess->name))
        return guess->name;
    if (is_dos_cyrillic(sample))
        return "CP866";
    /* The common characters of each come first. */
    if (is_pairs(sample, 0x81, 0x98, 0x40))
        return "CP932";
    return is_pairs(sample, 0xb0, 0xd7, 0xa1) ? "GBK" : guess->name;
}

static void judge(LegacyNames *names)
{
    Slice sample = slice_of_buffer(names->sample);
    const char *western = western_charset(sample);
    Charset guess;
    g_strlcpy(names->charset, western ? western : other_charset(sample, &guess),
              sizeof names->charset);
    names->judged = sample.size;
}

char *legacy_names_decode(LegacyNames *names, Slice name)
{
    if (is_utf8(name))
        return slice_dup_text(name);
    g_autoptr(GString) raw = g_string_new_len((const char *)name.data, (gssize)name.size);
    for (size_t i = 0; i < raw->len; i++)
        if (!raw->str[i])
            raw->str[i] = ' ';
    if (is_utf8(slice_of_buffer(raw)))
        return g_strdup(raw->str);
    legacy_names_learn(names, slice_of_buffer(raw));
    if (names->sample->len > 2 * names->judged)
        judge(names);
    char *text = g_convert(raw->str, -1, "UTF-8", names->charset, NULL, NULL, NULL);
    /* Every byte has a meaning in this one. */
    if (!text)
        text = g_convert(raw->str, -1, "UTF-8", "CP850", NULL, NULL, NULL);
    return text ? text : g_utf8_make_valid(raw->str, -1);
}

void legacy_names_clear(LegacyNames *names)
{
    if (names->sample)
        g_string_free(names->sample, true);
    *names = (LegacyNames){0};
}
