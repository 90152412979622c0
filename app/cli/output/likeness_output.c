#include "app/cli/output/likeness_output.h"

#include "base/encoding.h"
#include "base/notice.h"
#include "base/size.h"
#include "discovery/review/shingles.h"

bool percent_parse(const char *text, unsigned least, unsigned *percent, GError **error)
{
    if (!text)
        return true;
    g_autofree char *digits = g_strndup(text, strlen(text) - (g_str_has_suffix(text, "%") ? 1 : 0));
    uint64_t number = 0;
    if (!decimal_parse(digits, &number) || number < least || number > 100)
        return fail(error, FAULT_REFUSED, "the likeness cannot be '%s'; give %u to 100 percent",
                    text, least);
    *percent = (unsigned)number;
    return true;
}

static bool name_principal(void *columns, const Hit *hit, G_GNUC_UNUSED GError **error)
{
    json_put(columns, "principal", json_string(id_text(hit->id).text));
    return true;
}

bool print_likenesses(Listing *listing, const Invocation *invocation, Scope *scope,
                      const GArray *likenesses, bool percents, GError **error)
{
    g_autoptr(Json) columns = json_pack("{sn}", "principal");
    if (percents)
        json_put(columns, "percent", json_null());
    listing->own_columns = columns;
    bool printed = listing_begin(listing, invocation, scope, NULL, NULL, error);
    for (unsigned i = 0; printed && i < likenesses->len; i++) {
        const Likeness *like = &g_array_index(likenesses, Likeness, i);
        bool leads = like->slot == like->principal;
        if (i && leads && !listing->json && !listing->csv)
            print_raw("\n");
        g_autofree char *share = g_strdup_printf("  %3u%%  ", like->percent);
        listing->lead = leads ? NULL : (percents ? share : "    ");
        if (percents)
            json_put(columns, "percent", json_integer(like->percent));
        printed = ((i && !leads) || searcher_visit(scope->searcher, like->principal, name_principal,
                                                   columns, error)) &&
                  listing_add(listing, like->slot, 0, error);
    }
    listing->own_columns = NULL;
    listing->lead = NULL;
    return printed;
}

void print_uncompared(const Nearness *near)
{
    if (near->wordless)
        notice("%s no text to compare", counted(near->wordless, "item has", "items have").text);
    if (near->too_long)
        notice("%s more than %s words, too many to compare",
               counted(near->too_long, "item has", "items have").text,
               count_text(SHINGLED_WORDS_MOST).text);
}
