#include "discovery/extract/mail/compressed_rtf.h"

#include "discovery/extract/mail/mapi.h"

enum { HEADER = 16, WINDOW = 4096 };

static const char PRELOADED[] =
    "{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \\fmodern "
    "\\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0\\green0"
    "\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

static void expand(Slice runs, GString *rtf)
{
    char window[WINDOW] = {0};
    size_t end = sizeof PRELOADED - 1;
    memcpy(window, PRELOADED, end);
    /* The bit above a run's eight flags tells when they are used up. */
    for (size_t at = 0, flags = 1; at < runs.size; flags >>= 1) {
        if (flags == 1)
            flags = 0x100U | runs.data[at++];
        size_t size = 1 + (flags & 1), from = end, count = 1;
        if (runs.size - at < size)
            return;
        if (flags & 1) {
            from = (size_t)runs.data[at] << 4 | runs.data[at + 1] >> 4;
            count = 2U + (runs.data[at + 1] & 15U);
            if (from == end)
                return;
        } else {
            window[end] = (char)runs.data[at];
        }
        for (at += size; count--; from = (from + 1) % WINDOW, end = (end + 1) % WINDOW) {
            window[end] = window[from];
            g_string_append_c(rtf, window[end]);
        }
    }
}

bool compressed_rtf_expand(Slice packed, GString *rtf)
{
    Slice kind = bytes_at(packed, 8, 4), rest = bytes_at(packed, HEADER, SIZE_MAX);
    size_t declared = number_at(packed, 0, 4);
    if (slice_equal(kind, slice_of_text("MELA"))) {
        buffer_append(rtf, rest);
        return rest.size + HEADER >= number_at(packed, 4, 4);
    }
    if (!slice_equal(kind, slice_of_text("LZFu")) || declared < HEADER - 4)
        return false;
    Slice runs = slice_first(rest, declared - (HEADER - 4));
    expand(runs, rtf);
    return mapi_checksum(runs) == number_at(packed, 12, 4);
}
