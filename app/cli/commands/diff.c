#include "app/cli/commands.h"
#include "app/cli/output/parallel_output.h"
#include "app/cli/viewed.h"
#include "archive/destroyed.h"
#include "base/encoding.h"
#include "base/notice.h"
#include "base/size.h"
#include "base/timestamp.h"
#include "discovery/review/counterpart.h"
#include "discovery/search/facts.h"
#include "discovery/search/visible.h"

#include <inttypes.h>

typedef struct {
    Searcher *searcher;
    uint32_t slot;
    Id id;
    Digest sha256;
    char *title, *extractor;
    GString *text;
} Version;

static void version_clear(Version *version)
{
    g_free(version->title);
    g_free(version->extractor);
    g_string_free(version->text, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Version, version_clear)

static bool read_version(void *context, const Hit *hit, GError **error)
{
    Version *version = context;
    const Item *item = hit->item;
    version->id = hit->id;
    version->sha256 = item->sha256;
    version->extractor = g_strdup(item->extractor);
    version->title = g_strdup_printf("%s  %s%s%s  v%" PRIu64 "  captured %s", id_text(hit->id).text,
                                     hit->record->path, item->number ? " > " : "",
                                     item->number ? item->name : "", hit->record->version,
                                     timestamp_text(hit->record->captured).text);
    if (item->reason)
        notice("the text of %s may not be whole (%s), so what seems to have changed may not have",
               id_text(hit->id).text, item->reason);
    ItemDetail detail;
    if (!searcher_detail(version->searcher, item, &detail, error))
        return false;
    if (address_size(detail.text) > REDLINE_TEXT_MOST)
        return fail(error, FAULT_REFUSED,
                    "the text of %s is over the limit of %s; compare what 'muniment text' prints",
                    id_text(hit->id).text, size_text(REDLINE_TEXT_MOST).text);
    return searcher_text(version->searcher, item, buffer_sink(version->text), error);
}

static bool find_operand(Searcher *searcher, const char *operand, uint32_t *slot, GError **error)
{
    Id id;
    return visible_operand(searcher, searcher_catalog(searcher), operand, &id, error) &&
           slot_of_id(searcher, id_text(id).text, slot, error) && searcher_roster(searcher, error);
}

static bool parse_version(const char *text, unsigned count, uint64_t *number, GError **error)
{
    return !text ||
           (decimal_parse(text + (g_ascii_tolower(*text) == 'v'), number) && *number >= 1 &&
            *number <= count) ||
           fail(error, FAULT_REFUSED, "there is no version '%s'; this document has %s", text,
                counted(count, "version", "versions").text);
}

static bool find_in_version(Searcher *searcher, uint32_t named, const GArray *line, uint64_t number,
                            uint32_t *slot, GError **error)
{
    uint64_t record = g_array_index(line, uint64_t, number - 1);
    if (!archive_check_record_kept(catalog_archive(searcher_catalog(searcher)), record, error))
        return fail_as(error, FAULT_FAILED,
                       "version %" PRIu64
                       " cannot be compared, so choose another with --from or --to: ",
                       number);
    return counterpart_find(searcher, named, record, slot, error) &&
           (*slot != SLOT_NONE ||
            fail(error, FAULT_REFUSED,
                 "version %" PRIu64 " of the file does not hold this item; name two items",
                 number));
}

/* Both slots hold the item that was named. `from` and `to` may be NULL. */
static bool choose_versions(Version *old, Version *new, const char *from, const char *to,
                            GError **error)
{
    Searcher *searcher = old->searcher;
    uint32_t named = new->slot;
    uint64_t record = searcher_roster(searcher, NULL)->items[named].record, later = 1;
    g_autoptr(GArray) line = visible_lineage(searcher, record, error);
    while (line && g_array_index(line, uint64_t, later - 1) != record)
        later++;
    if (!line || !parse_version(to, line->len, &later, error))
        return false;
    uint64_t earlier = later - 1;
    if (!parse_version(from, line->len, &earlier, error))
        return false;
    if (earlier == 0)
        return fail(error, FAULT_REFUSED,
                    "this is the first version, so there is none before it; name two items");
    return find_in_version(searcher, named, line, earlier, &old->slot, error) &&
           find_in_version(searcher, named, line, later, &new->slot, error);
}

static bool note_member(void *object, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(object, "id", json_string(id_text(hit->id).text));
    json_put(object, "name", json_of_bytes(hit->item->name));
    return true;
}

/* `gathered`, unless it is NULL, is an array that gets it instead. */
static bool print_exchange(Searcher *searcher, Exchange exchange, bool json, Json *gathered,
                           GError **error)
{
    g_autoptr(Json) old = json_object(), new = json_object();
    bool came = exchange.old == SLOT_NONE, went = exchange.new == SLOT_NONE;
    if ((!came && !searcher_visit(searcher, exchange.old, note_member, old, error)) ||
        (!went && !searcher_visit(searcher, exchange.new, note_member, new, error)))
        return false;
    const char *how = came ? "added" : (went ? "removed" : "changed");
    const char *from = json_string_value(json_object_get(old, "id"));
    const char *to = json_string_value(json_object_get(new, "id"));
    const char *name = json_string_value(json_object_get(went ? old : new, "name"));
    g_autoptr(Json) object =
        json_pack("{s:s,s:s?,s:s?,s:s}", "member", how, "from", from, "to", to, "name", name);
    if (gathered)
        json_array_append(gathered, object);
    else if (json)
        print_json(object);
    else
        print_line("  %-8s %-12s %-12s %s", how, came ? "" : from, went ? "" : to, name);
    return output_check(error);
}

static uint64_t count_words(const GArray *changes, bool added)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        count += added ? change->words_added : change->words_removed;
    }
    return count;
}

static Json *side_by_side(const Version *old, const Version *new, const Redline *redline,
                          uint64_t context)
{
    Json *object = json_pack("{ss ss so so so sb s[]}", "from", id_text(old->id).text, "to",
                             id_text(new->id).text, "changes", json_of_count(redline->changes->len),
                             "words_removed", json_of_count(count_words(redline->changes, false)),
                             "words_added", json_of_count(count_words(redline->changes, true)),
                             "same_bytes", digest_equal(&old->sha256, &new->sha256), "members");
    parallel_put_rows(object, redline, context);
    return object;
}

static void sum_up(const Version *old, const Version *new, const GArray *changes, unsigned members)
{
    uint64_t removed = count_words(changes, false), added = count_words(changes, true);
    if (changes->len && g_strcmp0(old->extractor, new->extractor) != 0)
        notice("the two were read by different extractors, which may account for some changes");
    if (changes->len)
        notice("%s: %s removed, %s added", counted(changes->len, "change", "changes").text,
               counted(removed, "word or sign", "words and signs").text, count_text(added).text);
    if (members)
        notice("%s inside it; give two ids to compare their texts",
               counted(members, "item differs", "items differ").text);
    if (changes->len || members)
        return;
    if (digest_equal(&old->sha256, &new->sha256))
        notice("no change: the two have the same bytes");
    else
        notice("no change in the words, but the bytes differ, as with spacing, layout or pictures");
}

static bool run(Invocation *invocation, GError **error)
{
    g_autofree char *from = NULL, *to = NULL, *color = NULL, *context_text = NULL;
    g_auto(InquiryOptions) asked = {0};
    gboolean full = false, in_rows = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("from", &from, "N", "The earlier version; else the one before the later"),
        OPTION_TEXT("to", &to, "N", "The later version; else the one that is named"),
        OPTION_FLAG("full", &full, "Show the whole text, and not only what is near a change"),
        OPTION_FLAG("side-by-side", &in_rows, "With --json, both texts in rows that are aligned"),
        OPTION_TEXT("context", &context_text, "N", "Unchanged rows beside each change; else 3"),
        OPTIONS_MATTER(&asked.matter),
        OPTION_TEXT("color", &color, "WHEN", "auto, always or never"),
        {0},
    };
    if (!invocation_parse(invocation, options, 1, 2, error) || !output_choose_color(color, error))
        return false;
    if (invocation->count == 2 && (from || to))
        return invocation_refuse(invocation, error, "name two items, or one and its versions");
    if (in_rows ? !invocation->json : context_text != NULL)
        return invocation_refuse(invocation, error, "rows need both --side-by-side and --json");
    uint64_t context = 3;
    if (!option_number("context", context_text, 0, &context, error))
        return false;
    Searcher *searcher = inquiry_open(&asked, invocation, NULL, error) ? asked.searcher : NULL;
    g_auto(Version) old = {searcher, .text = g_string_new(NULL)};
    g_auto(Version) new = {searcher, .text = g_string_new(NULL)};
    if (!searcher || !find_operand(searcher, invocation->operands[0], &old.slot, error) ||
        !find_operand(searcher, invocation->operands[invocation->count - 1], &new.slot, error) ||
        (invocation->count == 1 && !choose_versions(&old, &new, from, to, error)) ||
        !searcher_visit(searcher, old.slot, read_version, &old, error) ||
        !searcher_visit(searcher, new.slot, read_version, &new, error))
        return false;
    g_autoptr(GArray) changes = redline_find(slice_of_buffer(old.text), slice_of_buffer(new.text));
    Redline redline = {slice_of_buffer(old.text), slice_of_buffer(new.text), changes};
    g_autoptr(Json) table =
        in_rows ? side_by_side(&old, &new, &redline, full ? CONTEXT_ALL : context) : NULL;
    if (invocation->json && !in_rows) {
        print_redline_as_json(&redline, old.id, new.id);
    } else if (!invocation->json) {
        print_line("--- %s", old.title);
        print_line("+++ %s", new.title);
        print_redline(&redline, full);
    }
    g_autoptr(GArray) members = counterpart_differences(searcher, old.slot, new.slot, error);
    if (!members)
        return false;
    print_raw(members->len && !invocation->json ? "\nInside it:\n" : "");
    for (unsigned i = 0; i < members->len; i++)
        if (!print_exchange(searcher, g_array_index(members, Exchange, i), invocation->json,
                            json_object_get(table, "members"), error))
            return false;
    if (table)
        print_json(table);
    sum_up(&old, &new, changes, members->len);
    return true;
}

const Command command_diff = {
    "diff", "ID|PATH [ID|PATH]",
    "Show what changed in the text between two versions\n\n"
    "With one item, it is compared with its version before. A path means the newest version.",
    run};
