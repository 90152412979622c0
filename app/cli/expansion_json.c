#include "app/cli/expansion_json.h"

#include "discovery/query/expansion.h"

Json *expansions_json(const GPtrArray *expansions)
{
    Json *list = json_array();
    for (unsigned i = 0; i < expansions->len; i++) {
        const Expansion *expansion = expansions->pdata[i];
        Json *words = json_array();
        for (unsigned j = 0; j < expansion->variants->len; j++) {
            const Variant *variant = &g_array_index(expansion->variants, Variant, j);
            json_array_append_new(words, json_pack("{soso}", "word", json_of_bytes(variant->word),
                                                   "items", json_of_count(variant->items)));
        }
        json_array_append_new(
            list, json_pack("{soso}", "term", json_of_bytes(expansion->term), "words", words));
    }
    return list;
}
