#include "discovery/search/values.h"

#include "base/encoding.h"
#include "base/fault.h"
#include "base/timestamp.h"
#include "discovery/search/facts.h"

#include <inttypes.h>

const Field *value_field(const Scope *scope, const char *name, GError **error)
{
    const Field *field = dialect_field(&scope->dialect, name, error);
    if (!field || (field->home == HOME_OUTSIDE ? fact_has_values(field->fact)
                                               : !g_str_equal(field->name, "text")))
        return field;
    fault_set(error, FAULT_REFUSED, "'%s' can be searched, but has no value to show or compare",
              field->name);
    return NULL;
}

void value_add(Value *value, const char *text)
{
    if (text)
        g_ptr_array_add(value->texts, g_strdup(text));
}

static void read_row(const Field *field, const Item *item, Value *value)
{
    if (field->kind != VALUE_HASH)
        value->number = field_number(field, item);
    else if (field_hash(field, item).size)
        g_ptr_array_add(value->texts, hex_text(field_hash(field, item)));
}

/* False if only the evidence has it. */
static bool read_words_at_hand(const char *name, const Hit *hit, Value *value)
{
    const Item *item = hit->item;
    const char *dot = strrchr(item->name, '.');
    const char *const at_hand[][2] = {
        {"name", item->name},          {"path", hit->record->path}, {"type", item->type},
        {"ext", dot ? dot + 1 : NULL}, {"reason", item->reason},    {"extractor", item->extractor},
        {"language", item->language},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(at_hand); i++) {
        if (g_str_equal(name, at_hand[i][0])) {
            value_add(value, at_hand[i][1] && *at_hand[i][1] ? at_hand[i][1] : NULL);
            return true;
        }
    }
    return false;
}

static bool read_evidence(Scope *scope, const char *name, const Hit *hit, Value *value,
                          GError **error)
{
    ItemDetail detail;
    if (!searcher_detail(scope->searcher, hit->item, &detail, error))
        return false;
    if (g_str_equal(name, "folder")) {
        value_add(value, detail.folder);
        return true;
    }
    for (PropertyDetail property; property_detail_take(&detail.properties, &property);)
        if (g_str_equal(property.name, name))
            value_add(value, property.value);
    return true;
}

void value_reset(Value *value)
{
    value->number = TIMESTAMP_UNKNOWN;
    if (value->texts)
        g_ptr_array_set_size(value->texts, 0);
    else
        value->texts = g_ptr_array_new_with_free_func(g_free);
}

bool value_read(Scope *scope, const Field *field, const Hit *hit, Value *value, GError **error)
{
    value_reset(value);
    if (field->home == HOME_OUTSIDE)
        return fact_read(scope, field, hit, value, error);
    if (field->home == HOME_POSTINGS)
        return read_words_at_hand(field->name, hit, value) ||
               read_evidence(scope, field->name, hit, value, error);
    read_row(field, hit->item, value);
    return true;
}

char *value_text(const Scope *scope, const Field *field, const Value *value)
{
    if (field_is_numeric(field) ? value->number == TIMESTAMP_UNKNOWN : value->texts->len == 0)
        return NULL;
    if (field->kind == VALUE_TIME)
        return g_strdup(timestamp_text_in(value->number, scope->dialect.zone).text);
    if (field_is_numeric(field))
        return g_strdup_printf("%" PRId64, value->number);
    GString *all = g_string_new(value->texts->pdata[0]);
    for (unsigned i = 1; i < value->texts->len; i++)
        g_string_append(g_string_append(all, "; "), value->texts->pdata[i]);
    return g_string_free(all, false);
}

void value_clear(Value *value)
{
    g_clear_pointer(&value->texts, g_ptr_array_unref);
}
