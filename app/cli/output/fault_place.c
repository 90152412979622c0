#include "app/cli/output/fault_place.h"

#include "base/notice.h"
#include "discovery/query/tidy.h"

#include <unistd.h>

/* In columns. The margin is for the program's name and two ellipses. */
enum { MARGIN = 14, ROOM_LEAST = 20 };

static unsigned columns_of(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    return g_unichar_iszerowidth(code) ? 0 : 1 + (unsigned)g_unichar_iswide(code);
}

static void print_caret(const char *text, long place, unsigned room)
{
    const char *fault = g_utf8_offset_to_pointer(text, place);
    g_autofree char *typed_before = g_strndup(text, (size_t)(fault - text));
    g_autofree char *valid_after = g_utf8_make_valid(fault, -1);
    g_autofree char *before = tidy_text(typed_before);
    g_autofree char *after = tidy_text(valid_after);
    const char *start = strchr(before, '\0'), *end = after;
    unsigned indent = 0;
    while (start > before && indent < room * 2 / 3) {
        start = g_utf8_prev_char(start);
        indent += columns_of(start);
    }
    for (unsigned used = indent; *end && used < room; end = g_utf8_next_char(end))
        used += columns_of(end);
    notice("%s%s%.*s%s", start > before ? "…" : "", start, (int)(end - after), after,
           *end ? "…" : "");
    notice("%*s^", (int)indent + (start > before), "");
}

bool show_fault_place(const InquiryOptions *options)
{
    if (!isatty(STDERR_FILENO))
        return false;
    Inquiry unnarrowed = options->inquiry;
    unnarrowed.within = NULL;
    g_autoptr(GError) ignored = NULL;
    g_autoptr(Scope) scope = scope_open(options->searcher, &unnarrowed, &ignored);
    const char *const texts[] = {options->inquiry.within, options->inquiry.query};
    for (size_t i = 0; scope && i < G_N_ELEMENTS(texts); i++) {
        long place = texts[i] ? query_fault_place(texts[i], &scope->dialect) : -1;
        if (place >= 0) {
            print_caret(texts[i], place,
                        MAX(output_width(STDERR_FILENO), MARGIN + ROOM_LEAST) - MARGIN);
            break;
        }
    }
    return false;
}
