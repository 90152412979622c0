#include "app/cli/output/draft.h"

#include "base/encoding.h"
#include "base/size.h"

Draft draft_of(const Json *facts)
{
    return (Draft){facts, g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
}

void draft_clear(Draft *draft)
{
    g_string_free(draft->blocks, true);
    g_ptr_array_unref(draft->texts);
}

const char *draft_keep(const Draft *draft, char *text)
{
    g_ptr_array_add(draft->texts, text);
    return text;
}

const char *draft_shown(const Draft *draft, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *raw = g_strdelimit(*line, "\t\r", ' ');
        *line = escape_terminal(raw);
    }
    return draft_keep(draft, g_strjoinv("\n", lines));
}

const char *draft_stated(const Draft *draft, const char *key)
{
    return draft_shown(draft, json_text_of(draft->facts, key));
}

const char *draft_time(const Draft *draft, const Json *object, const char *key)
{
    const char *time = json_text_of(object, key);
    return time && strlen(time) > strlen("2026-01-01T")
               ? SAY(draft, "%.10s %.8s UTC", time, time + 11)
               : "unknown";
}

const char *draft_count(const Draft *draft, const Json *object, const char *key)
{
    return SAY(draft, "%s", count_text(json_count_of(object, key)).text);
}

const char *draft_note_line(const Draft *draft, const char *key, unsigned place)
{
    g_auto(GStrv) lines = g_strsplit(draft_stated(draft, key), "\n", -1);
    return SAY(draft, "%s", place < g_strv_length(lines) ? lines[place] : "");
}

bool paper_parse(const char *size, bool *letter, GError **error)
{
    *letter = size && g_ascii_strcasecmp(size, "letter") == 0;
    return !size || *letter || g_ascii_strcasecmp(size, "a4") == 0 ||
           fail(error, FAULT_REFUSED, "--paper takes a4 or letter, not '%s'", size);
}
