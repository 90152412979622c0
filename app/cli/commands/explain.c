#include "app/cli/commands.h"
#include "app/cli/output/expansion_json.h"
#include "app/cli/output/fault_place.h"
#include "base/size.h"
#include "discovery/search/explanation.h"

static void print_expansion(const Expansion *expansion)
{
    print_raw("\n");
    print_line("%s stands for %s%s", expansion->term,
               counted(expansion->variants->len, "word", "words").text,
               expansion->variants->len ? ":" : "");
    for (unsigned i = 0; i < expansion->variants->len; i++) {
        const Variant *variant = &g_array_index(expansion->variants, Variant, i);
        print_line("%12s  %s", count_text(variant->items).text, variant->word);
    }
}

static void print_explanation(const Explanation *explanation)
{
    print_line("Read as: %s", explanation->reading);
    print_raw("\n");
    print_line("%12s  %s", "Items", "Part");
    for (unsigned i = 0; i < explanation->parts->len; i++) {
        const QueryPart *part = &g_array_index(explanation->parts, QueryPart, i);
        print_line("%12s  %*s%s%s", count_text(part->hits).text, 2 * (int)part->depth, "",
                   part->label, part->repeated ? " (as above)" : "");
    }
    for (unsigned i = 0; i < explanation->expansions->len; i++)
        print_expansion(explanation->expansions->pdata[i]);
}

static Json *parts_json(const GArray *parts)
{
    Json *all = json_array();
    for (unsigned i = 0; i < parts->len; i++) {
        const QueryPart *part = &g_array_index(parts, QueryPart, i);
        Json *object = json_object();
        json_put(object, "depth", json_of_count(part->depth));
        json_put(object, "part", json_of_bytes(part->label));
        json_put(object, "hits", json_of_count(part->hits));
        json_put(object, "repeated", json_boolean(part->repeated));
        json_array_append_new(all, object);
    }
    return all;
}

static void print_explanation_json(const Result *result, const Explanation *explanation)
{
    g_autoptr(Json) object = tally_json(result);
    json_put(object, "reading", json_of_bytes(explanation->reading));
    json_put(object, "parts", parts_json(explanation->parts));
    json_put(object, "expansions", json_array());
    print_json_part(object, "", "]}");
    print_expansions_json(explanation->expansions);
    print_raw("]}\n");
}

static bool run(Invocation *invocation, GError **error)
{
    g_auto(InquiryOptions) asked = {0};
    const GOptionEntry options[] = {OPTIONS_INQUIRY(&asked), {0}};
    if (!invocation_parse(invocation, options, 0, UINT_MAX, error))
        return false;
    if (!invocation->count && !asked.saved)
        return invocation_refuse(invocation, error, "the query is missing");
    if (!inquiry_open(&asked, invocation, invocation->operands, error))
        return false;
    g_autoptr(Result) result = result_find(asked.searcher, &asked.inquiry, error);
    if (!result)
        return show_fault_place(&asked);
    g_autoptr(Explanation) explanation = explanation_make(result, error);
    if (!explanation)
        return false;
    if (invocation->json)
        print_explanation_json(result, explanation);
    else
        print_explanation(explanation);
    print_warnings(result->scope);
    print_tally(result);
    return check_searched_all(asked.searcher, error);
}

const Command command_explain = {
    "explain", "QUERY",
    "Show how a query is read, and what each part of it finds\n\n"
    "Prints the query with every bracket, then each part with the items that it finds alone,\n"
    "then every word that a wildcard, stem or other pattern stands for, with its items.\n"
    "It warns of likely mistakes. Run it before agreeing to a search term.",
    run};
