#include "discovery/search/thread_links.h"

#include "base/name.h"

#include <xxhash.h>

/* In hex digits. An index has a time and a GUID, then a block for each reply (MS-OXOMSG). */
enum { INDEX_TIME = 12, INDEX_ROOT = 44, INDEX_BLOCK = 10 };
enum { PREFIX_LETTERS_MOST = 4, UNIQUE_ID_LEAST = 16 };

/* Past one `Re:`, `AW[2]:` or `[list]`; NULL if it starts with none. */
static const char *skip_prefix(const char *subject)
{
    if (*subject == '[') {
        const char *end = strchr(subject, ']');
        return end && end[1] ? end + 1 : NULL;
    }
    const char *at = subject;
    for (unsigned i = 0; i < PREFIX_LETTERS_MOST && g_unichar_isalpha(g_utf8_get_char(at)); i++)
        at = g_utf8_next_char(at);
    if (at == subject)
        return NULL;
    if (*at == '[' || *at == '(' || *at == '^')
        at += strspn(at, "[(^0123456789)]");
    at += *at == ' ';
    return *at == ':' ? at + 1 : NULL;
}

static uint64_t hash_topic(const char *subject)
{
    g_autofree char *folded = name_folded(subject);
    const char *topic = folded;
    for (const char *next; (next = skip_prefix(topic));)
        topic = next + strspn(next, " ");
    return XXH3_64bits(topic, strlen(topic));
}

/* Some programs write no brackets. */
uint64_t links_hash_id(const char *message_id)
{
    const char *bare = message_id + (*message_id == '<');
    return XXH3_64bits(bare, strcspn(bare, ">"));
}

/* A short id without a host, such as <0> or <null>, is not unique. */
static uint64_t name_of(const char *id, uint64_t topic)
{
    return links_hash_id(id) ^ (strchr(id, '@') || strlen(id) >= UNIQUE_ID_LEAST ? 0 : topic);
}

static void read_ids(Slice properties, Links *links, GArray *forebears)
{
    unsigned start = forebears->len, answers = 0;
    uint64_t answered = 0;
    for (PropertyDetail property; property_detail_take(&properties, &property);) {
        if (g_str_equal(property.name, "references"))
            g_array_append_vals(forebears, &(uint64_t){name_of(property.value, links->topic)}, 1);
        else if (g_str_equal(property.name, "inreplyto") && answers++ == 0)
            answered = name_of(property.value, links->topic);
        else if (g_str_equal(property.name, "messageid") && !links->own[NAMING_ID])
            links->own[NAMING_ID] = name_of(property.value, links->topic);
    }
    /* Old programs put the author's address into In-Reply-To, beside the id. */
    bool referring = forebears->len > start;
    if (referring
            ? answers == 1 && g_array_index(forebears, uint64_t, forebears->len - 1) != answered
            : answers > 0)
        g_array_append_val(forebears, answered);
    links->count[NAMING_ID] = forebears->len - start;
}

static void read_index(const char *index, Links *links, GArray *forebears)
{
    size_t size = strlen(index);
    if (size < INDEX_ROOT || strspn(index + INDEX_TIME, "0") >= INDEX_ROOT - INDEX_TIME)
        return;
    uint64_t name = XXH3_64bits(index, INDEX_ROOT);
    for (size_t at = INDEX_ROOT; at + INDEX_BLOCK <= size; at += INDEX_BLOCK) {
        g_array_append_val(forebears, name);
        links->count[NAMING_INDEX]++;
        name = XXH3_64bits_withSeed(index + at, INDEX_BLOCK, name);
    }
    links->own[NAMING_INDEX] = name;
}

static const char *first_value(Slice properties, const char *name)
{
    for (PropertyDetail property; property_detail_take(&properties, &property);)
        if (g_str_equal(property.name, name))
            return property.value;
    return "";
}

Links links_read(Slice properties, GArray *forebears)
{
    Links links = {.topic = hash_topic(first_value(properties, "subject"))};
    read_ids(properties, &links, forebears);
    read_index(first_value(properties, "threadindex"), &links, forebears);
    return links;
}
