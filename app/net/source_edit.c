/* The verbs of `source` that write to the ledger. */
#include "app/net/key_options.h"
#include "app/net/source_request.h"
#include "archive/catalog/documents.h"
#include "base/file.h"
#include "base/name.h"
#include "base/notice.h"
#include "base/path.h"
#include "base/text.h"
#include "base/url.h"
#include "ingest/sources/address.h"
#include "ingest/sources/diary.h"
#include "ingest/sources/reader.h"
#include "ingest/sources/registry.h"
#include "ingest/sources/rules.h"
#include "retention/plans/plan_change.h"

/* Behind a link, an overlap would go unseen, and holds on the real path would cover nothing. */
static bool check_resolved(const Source *source, GError **error)
{
    for (unsigned i = 0; i < source->starts->len; i++) {
        const char *start = source->starts->pdata[i];
        g_autofree char *real = url_has_scheme(start) ? NULL : path_resolve(start);
        if (real && !g_str_equal(real, start))
            return fail(error, FAULT_REFUSED, "%s is reached through a symbolic link; write %s",
                        start, real);
    }
    return true;
}

static Source *compose(const SourceRequest *request, const char *name, const char *before,
                       char **addresses, GError **error)
{
    g_autofree char *loaded =
        request->file ? text_load(request->file, SOURCE_TEXT_MOST, error) : g_strdup(before);
    g_autoptr(Source) alone = loaded && request->file && !addresses
                                  ? source_parse(name, loaded, request->file, error)
                                  : NULL;
    if (!loaded || (request->file && !addresses && !alone))
        return NULL;
    g_autoptr(GString) text = g_string_new(loaded);
    if (!key_options_apply(text, request->values, addresses, error))
        return NULL;
    if (text->len > SOURCE_TEXT_MOST) {
        fault_set(error, FAULT_REFUSED, "a source's file may have a megabyte");
        return NULL;
    }
    g_autoptr(Source) source = source_parse(name, text->str, NULL, error);
    return source && (!request->file || check_resolved(source, error)) ? g_steal_pointer(&source)
                                                                       : NULL;
}

/* Whether a pattern that spells out a whole path could match anything in the source's folders. */
static bool is_in_reach(const Source *source, const char *rule)
{
    g_autoptr(GRegex) whole = g_regex_new("^\\w+\\s+\"?(/[^*\"]*)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *path = source->kind == KIND_FILES && g_regex_match(whole, rule, 0, &match)
                                ? g_match_info_fetch(match, 1)
                                : NULL;
    for (unsigned i = 0; path && i < source->starts->len; i++) {
        const char *start = source->starts->pdata[i];
        if (g_ascii_strncasecmp(path, start, MIN(strlen(path), strlen(start))) == 0)
            return true;
    }
    return !path;
}

static void warn_of_slips(const Source *source)
{
    for (unsigned i = 0; i < source->starts->len; i++) {
        const char *start = source->starts->pdata[i];
        g_autofree char *pruned = source->kind == KIND_WEB ? NULL : rules_prune(source, start);
        if (!url_has_scheme(start) && access(start, R_OK) < 0 &&
            (errno != ENOTDIR || source->kind != KIND_DATABASE))
            notice("%s cannot be read now", start);
        if (pruned)
            notice("all of %s is left out, %s", start, pruned);
    }
    for (unsigned i = 0; i < source->rules->len; i++) {
        const char *rule = g_array_index(source->rules, CrawlRule, i).text;
        if (!is_in_reach(source, rule))
            notice(
                "the rule '%s' matches nothing here; a pattern that starts with / is a whole path",
                rule);
    }
    if (source->kind == KIND_WEB &&
        g_regex_match_simple("\\.sharepoint\\.com|/sites/|/_layouts/", source->starts->pdata[0], 0,
                             0) &&
        !g_regex_match_simple("^\\s*kind", source->text, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0))
        notice("it is taken for a web site; for SharePoint, remove it and add it with --kind "
               "sharepoint or --kind graph");
}

/* Without a catalog to ask there is no warning; the crawl tells of that fault. */
static void warn_of_ingests(Archive *archive, const Source *source)
{
    g_autoptr(Catalog) catalog = catalog_open(archive, NULL);
    for (unsigned i = 0; catalog && i < source->starts->len; i++) {
        const char *start = source->starts->pdata[i];
        g_autofree char *below = g_strconcat(start, g_str_has_suffix(start, "/") ? "" : "/", NULL);
        g_autoptr(DocumentCursor) cursor = document_cursor_new(catalog, kind_name(source->kind));
        const Document *first = NULL;
        if (document_cursor_seek(cursor, below, &first, NULL) && first &&
            g_str_has_prefix(first->path, below))
            notice("'muniment ingest' has captured documents in %s; this source does not go on "
                   "with those, and captures all that is there anew",
                   start);
    }
}

/* `old` is NULL for a new source, and `source` itself for one that is removed. */
static bool define(const SourceRequest *request, const Source *old, Source *source,
                   const char *words, GError **error)
{
    if ((request->reason && !plan_reason_check(request->reason, error)) ||
        !sources_define(request->archive, source, old ? old->text : NULL, old == source,
                        request->reason, error))
        return false;
    g_autoptr(Json) object =
        json_pack("{so ss so}", "name", json_of_bytes(source->name), "kind",
                  kind_name(source->kind), "start", json_of_texts(source->starts));
    if (request->invocation->json)
        print_json(object);
    else
        print_line("%s %s", source->name, words);
    if (old != source)
        warn_of_slips(source);
    if (!old)
        warn_of_ingests(request->archive, source);
    return true;
}

bool source_add(void *context, GError **error)
{
    const SourceRequest *request = context;
    const Invocation *invocation = request->invocation;
    g_autofree char *name = name_parse(invocation->operands[1], "a source's name", error);
    if (name && (strpbrk(name, "/:") || *name == '-'))
        return invocation_refuse(invocation, error,
                                 "a source's name comes first, and has no slash or colon");
    g_autoptr(Source) source =
        name ? compose(request, name, "", invocation->count > 2 ? invocation->operands + 2 : NULL,
                       error)
             : NULL;
    return source &&
           define(request, NULL, source,
                  "is added; 'muniment source test' tries it, and 'muniment crawl' captures it.",
                  error);
}

static bool succeed(const SourceRequest *request, const Source *old, Source *source,
                    const Mapping *move, const char *words, GError **error)
{
    g_autofree char *moves = mappings_text(old->moves);
    mappings_add_text(source->moves, moves, source->strings);
    if (move)
        g_array_append_vals(source->moves, move, 1);
    source->entry = old->entry;
    return define(request, old, source, words, error);
}

bool source_change(void *context, GError **error)
{
    const SourceRequest *request = context;
    const Source *old = requested_source(request, error);
    g_autoptr(Source) source = old ? compose(request, old->name, old->text, NULL, error) : NULL;
    if (source && g_str_equal(source->text, old->text))
        return fail(error, FAULT_REFUSED,
                    "that changes nothing; give a key as an option, or --file FILE");
    bool wider = source && source->kind != KIND_FILES && source->kind != KIND_COLLECTOR &&
                 source_reach_mark(source) != source_reach_mark(old);
    return source &&
           succeed(request, old, source, NULL,
                   wider ? "is changed, so that its next crawl will be a full one." : "is changed.",
                   error);
}

/* Rules, logins and budgets spell the address out too, and in any of its forms. */
static char *replace_address(const char *text, const char *from, const char *to)
{
    g_autofree char *plain = g_regex_escape_string(from, -1);
    g_autoptr(GString) pattern = g_string_new(plain);
    g_string_replace(pattern, " ", "(?: |%20)", 0);
    g_string_prepend(pattern, "(?<![^\\s\"=])");
    g_string_append(pattern, "(?=[/\"\\]?*]|\\s*$|\\s+->)");
    g_autoptr(GRegex) regex = g_regex_new(
        pattern->str, G_REGEX_MULTILINE | (url_has_scheme(from) ? G_REGEX_CASELESS : 0), 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, to, 0, NULL);
}

static char *resolve_place(const Source *source, const char *typed, GError **error)
{
    char *address = source_resolve(source->kind, typed, error);
    if (address && strlen(address) > 1 && g_str_has_suffix(address, "/"))
        address[strlen(address) - 1] = '\0';
    if (address && !g_utf8_validate(address, -1, NULL)) {
        fault_set(error, FAULT_REFUSED, "an address in a source's file must be UTF-8");
        g_clear_pointer(&address, g_free);
    }
    return address;
}

bool source_move(void *context, GError **error)
{
    const SourceRequest *request = context;
    const Source *old = requested_source(request, error);
    if (old && old->kind == KIND_COLLECTOR)
        return fail(error, FAULT_REFUSED,
                    "a collector is known by its key, wherever it is; run 'muniment source change "
                    "%s --start ADDRESS'",
                    old->name);
    g_autofree char *from =
        old ? resolve_place(old, request->invocation->operands[2], error) : NULL;
    g_autofree char *to = from ? resolve_place(old, request->invocation->operands[3], error) : NULL;
    if (!to)
        return false;
    if (place_is_within(from, to) || place_is_within(to, from))
        return fail(error, FAULT_REFUSED, "one of the two addresses is within the other");
    g_autoptr(GPtrArray) starts = g_ptr_array_new_null_terminated(1, g_free, true);
    bool any = false;
    for (unsigned i = 0; i < old->starts->len; i++) {
        const char *start = old->starts->pdata[i];
        any |= place_is_within(start, from);
        g_autofree char *moved =
            place_is_within(start, from) ? place_moved(start, from, to) : g_strdup(start);
        g_autoptr(GString) typed = g_string_new(moved);
        if (old->kind >= KIND_SHAREPOINT && g_str_has_prefix(moved, "http"))
            g_string_replace(typed, "%", "%25", 0);
        g_ptr_array_add(starts, g_strdup(typed->str));
    }
    if (!any)
        return fail(error, FAULT_REFUSED, "no start address of the source is at or below %s", from);
    g_autofree char *replaced = replace_address(old->text, from, to);
    g_autoptr(GString) text = g_string_new(replaced);
    g_autoptr(Source) source = source_text_set(text, "start", (char **)starts->pdata, error)
                                   ? source_parse(old->name, text->str, NULL, error)
                                   : NULL;
    return source && succeed(request, old, source, &(Mapping){.from = from, .to = to},
                             "is moved. Its next crawl links each document to its history, and "
                             "holds and policies on the old address cover the new.",
                             error);
}

bool source_remove(void *context, GError **error)
{
    const SourceRequest *request = context;
    Source *source = requested_source(request, error);
    g_autofree char *folder = source ? source_folder(request->archive, source) : NULL;
    if (folder && source_is_crawled(folder))
        return fail(error, FAULT_REFUSED,
                    "it is being crawled; run 'muniment source pause %s' first", source->name);
    return folder && plan_reason_check(request->reason, error) &&
           define(request, source, source,
                  "is no longer crawled. Its records stay, and count as still at their source "
                  "until the policy closes it.",
                  error) &&
           folder_remove(folder, error);
}
