#include "app/cli/output/expansion_json.h"

#include "app/cli/output.h"
#include "discovery/query/expansion.h"

static Json *without_words(const Expansion *expansion)
{
    return json_pack("{sos[]}", "term", json_of_bytes(expansion->term), "words");
}

static Json *word_json(const Expansion *expansion, unsigned index)
{
    const Variant *variant = &g_array_index(expansion->variants, Variant, index);
    return json_pack("{soso}", "word", json_of_bytes(variant->word), "items",
                     json_of_count(variant->items));
}

Json *expansions_json(const GPtrArray *expansions)
{
    Json *list = json_array();
    for (unsigned i = 0; i < expansions->len; i++) {
        const Expansion *expansion = expansions->pdata[i];
        Json *object = without_words(expansion);
        for (unsigned j = 0; j < expansion->variants->len; j++)
            json_array_append_new(json_object_get(object, "words"), word_json(expansion, j));
        json_array_append_new(list, object);
    }
    return list;
}

void print_expansions_json(const GPtrArray *expansions)
{
    for (unsigned i = 0; i < expansions->len; i++) {
        const Expansion *expansion = expansions->pdata[i];
        g_autoptr(Json) object = without_words(expansion);
        print_raw(i ? "," : "");
        print_json_part(object, "", "]}");
        for (unsigned j = 0; j < expansion->variants->len; j++) {
            g_autoptr(Json) word = word_json(expansion, j);
            print_raw(j ? "," : "");
            print_json_part(word, "", "");
        }
        print_raw("]}");
    }
}
