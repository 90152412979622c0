#include "app/cli/commands/tag_overlay.h"

#include "base/notice.h"
#include "base/size.h"
#include "discovery/review/overlay.h"

bool overlay_options_given(const OverlayOptions *options)
{
    return options->columns || options->notes || options->split || options->replace ||
           options->dry_run;
}

void overlay_options_clear(OverlayOptions *options)
{
    g_strfreev(options->columns);
    g_free(options->notes);
    g_free(options->split);
}

static void print_as_json(const Overlay *overlay, bool dry_run)
{
    Json *tags = json_array();
    for (unsigned i = 0; i < overlay->changes->len; i++) {
        const TagChange *change = overlay->changes->pdata[i];
        json_array_append_new(tags,
                              json_pack("{s:o s:b s:o s:o s:o}", "tag", json_of_bytes(change->name),
                                        "new", change->is_new, "set", json_of_count(change->added),
                                        "unchanged", json_of_count(change->kept), "removed",
                                        json_of_count(change->removed)));
    }
    g_autoptr(Json) object =
        json_pack("{s:o s:o s:b s:o}", "matter", json_of_bytes(overlay->matter), "items",
                  json_of_count(overlay->items), "dry_run", dry_run, "tags", tags);
    print_json(object);
}

static void print_as_table(const Overlay *overlay, bool dry_run)
{
    uint64_t changes = 0;
    if (overlay->changes->len)
        print_line("%10s %10s %10s  %s", "Set", "Unchanged", "Removed", "Tag");
    for (unsigned i = 0; i < overlay->changes->len; i++) {
        const TagChange *change = overlay->changes->pdata[i];
        print_line("%10s %10s %10s  %s%s", count_text(change->added).text,
                   count_text(change->kept).text, count_text(change->removed).text, change->name,
                   change->is_new ? "  (new)" : "");
        changes += change->added + change->removed;
    }
    g_autofree char *where = overlay->matter
                                 ? g_strdup_printf("in the matter '%s'", overlay->matter)
                                 : g_strdup("archive-wide");
    print_line("%s %s %s, for %s listed.", dry_run ? "Would make" : "Made",
               counted(changes, "change", "changes").text, where,
               counted(overlay->items, "item", "items").text);
}

bool tag_overlay(const Invocation *invocation, Archive *archive, const char *matter,
                 const OverlayOptions *options, GError **error)
{
    const char *split = options->split;
    if (split && (!g_ascii_ispunct(*split) || split[1]))
        return invocation_refuse(invocation, error, "--split takes one character, such as , or |");
    OverlayOrder order = {invocation->operands[1], matter,         options->columns,
                          options->notes,          options->split, options->replace,
                          options->dry_run};
    g_autoptr(Overlay) overlay = overlay_apply(archive, &order, error);
    if (!overlay)
        return false;
    for (unsigned i = 0; i < overlay->changes->len; i++) {
        const TagChange *change = overlay->changes->pdata[i];
        if (change->nearest)
            notice("'%s' is a new tag; there is also '%s'", change->name, change->nearest);
    }
    (invocation->json ? print_as_json : print_as_table)(overlay, options->dry_run);
    return true;
}
