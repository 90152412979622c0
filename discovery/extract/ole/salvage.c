#include "discovery/extract/ole/salvage.h"

static bool is_plain(uint32_t c)
{
    return (c >= ' ' && c < 0x7f) || c == '\t' || c == '\r' || c == '\n';
}

/* Letters with accents, quotation marks and dashes count only in the company of plain ones. */
static size_t narrow_run(Slice bytes, size_t least, bool *wanted)
{
    size_t size = 0, wordy = 0;
    for (size_t unusual = 0; size < bytes.size; size++) {
        uint8_t c = bytes.data[size];
        unusual = is_plain(c) ? 0 : unusual + 1;
        if (unusual > 3 || (unusual && (c < 0xc0 || c == 0xff) && (c < 0x91 || c > 0x97)))
            break;
        wordy += g_ascii_isalnum(c) || c == ' ';
    }
    *wanted = wordy >= least && wordy * 3 >= size * 2;
    return size;
}

static bool is_alphabetic_script(uint32_t c)
{
    return is_plain(c) || (c >= 0xa0 && c < 0x180) || (c > 0x385 && c < 0x700) ||
           (c > 0x900 && c < 0xe80) || (c >= 0x1ea0 && c < 0x1f00) || (c >= 0x2010 && c < 0x2020);
}

/* Almost any two bytes make an ideograph, so those count only with their own punctuation. */
static size_t wide_run(Slice bytes, bool eastern, size_t least, bool *wanted)
{
    size_t size = 0, signs = 0, round = 0;
    for (;; size += 2) {
        uint32_t c = u16_at(bytes, size);
        bool sign = c == 0x3001 || c == 0x3002 || c == 0xff0c ||
                    (c > 0x3040 && c < 0x3100 && c % 256 > 'z');
        bool ideograph = (c >= 0x3000 && c < 0x3100) || (c >= 0x4e00 && c < 0xa000) ||
                         (c >= 0xac00 && c < 0xd7a4) || (c > 0xff00 && c < 0xff5f);
        if (size + 2 > bytes.size ||
            !(eastern ? ideograph || is_plain(c) : is_alphabetic_script(c)))
            break;
        signs += sign;
        round += c % 256 == 0;
    }
    *wanted =
        size / 2 >= least && round * 8 <= size && (!eastern || (signs && signs * 100 >= size));
    return size;
}

void salvage_words(Reader *reader, Slice bytes, size_t least)
{
    for (size_t at = 0; at < bytes.size && !output_is_full(reader->output);) {
        bool wanted = false;
        size_t size = narrow_run(slice_from(bytes, at), least, &wanted);
        if (wanted)
            reader_line(reader, CODE_PAGE_WESTERN, bytes_at(bytes, at, size));
        at += size + 1;
    }
    for (unsigned pass = 0; pass < 4; pass++) {
        for (size_t at = pass % 2; at < bytes.size && !output_is_full(reader->output);) {
            bool wanted = false;
            size_t size = wide_run(slice_from(bytes, at), pass >= 2, MIN(least, 4), &wanted);
            if (wanted)
                reader_line(reader, CODE_PAGE_UTF16, bytes_at(bytes, at, size));
            at += size + 2;
        }
    }
}
