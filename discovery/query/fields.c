#include "discovery/query/fields.h"

#include "base/fault.h"
#include "base/nearest.h"
#include "base/size.h"
#include "base/timestamp.h"

const char *const DEFAULT_FIELDS[] = {"text", "name", NULL};

static const Field FIELDS[] = {
    {.name = "text"},
    {.name = "name"},
    {.name = "path"},
    {.name = "type"},
    {.name = "ext"},
    {.name = "reason"},
    {.name = "subject"},
    {.name = "from", .people = true},
    {.name = "to", .people = true},
    {.name = "cc", .people = true},
    {.name = "bcc", .people = true},
    {.name = "messageid", .opaque = true},
    {.name = "mailhash", .opaque = true},
    {.name = "edrmhash", .opaque = true},
    {.name = "author", .people = true},
    {.name = "title"},
    {.name = "domain"},
    {.name = "fromdomain"},
    {.name = "todomain"},
    {.name = "ccdomain"},
    {.name = "bccdomain"},
    {.name = "folder"},
    {.name = "hidden"},
    {.name = "language"},
    {.name = "extractor"},
    {.name = "pages", .kind = VALUE_NUMBER, .home = HOME_ITEM, .measure = MEASURE_PAGES},
    {.name = "date", .kind = VALUE_TIME, .home = HOME_ITEM, .measure = MEASURE_DATE},
    {.name = "created", .kind = VALUE_TIME, .home = HOME_ITEM, .measure = MEASURE_CREATED},
    {.name = "saved", .kind = VALUE_TIME, .home = HOME_ITEM, .measure = MEASURE_SAVED},
    {.name = "received", .kind = VALUE_TIME, .home = HOME_ITEM, .measure = MEASURE_RECEIVED},
    {.name = "size", .kind = VALUE_SIZE, .home = HOME_ITEM},
    {.name = "sha256", .kind = VALUE_HASH, .home = HOME_ITEM, .hash = HASH_SHA256},
    {.name = "sha1", .kind = VALUE_HASH, .home = HOME_ITEM, .hash = HASH_SHA1},
    {.name = "md5", .kind = VALUE_HASH, .home = HOME_ITEM, .hash = HASH_MD5},
    {.name = "custodian", .home = HOME_OUTSIDE, .fact = FACT_CUSTODIAN},
    {.name = "source", .home = HOME_OUTSIDE, .fact = FACT_SOURCE},
    {.name = "version", .kind = VALUE_NUMBER, .home = HOME_OUTSIDE, .fact = FACT_VERSION},
    {.name = "captured", .kind = VALUE_TIME, .home = HOME_OUTSIDE, .fact = FACT_CAPTURED},
    {.name = "modified", .kind = VALUE_TIME, .home = HOME_OUTSIDE, .fact = FACT_MODIFIED},
    {.name = "id", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_ID},
    {.name = "family", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_FAMILY},
    {.name = "familydate", .kind = VALUE_TIME, .home = HOME_OUTSIDE, .fact = FACT_FAMILY_DATE},
    {.name = "familyreceived",
     .kind = VALUE_TIME,
     .home = HOME_OUTSIDE,
     .fact = FACT_FAMILY_RECEIVED},
    {.name = "attachment", .home = HOME_OUTSIDE, .fact = FACT_ATTACHMENT},
    {.name = "pattern", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_PATTERN},
    {.name = "matter", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_MATTER},
    {.name = "scope", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_SCOPE},
    {.name = "search", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_SEARCH},
    {.name = "tag", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_TAG},
    {.name = "archivetag", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_TAG},
    {.name = "note", .home = HOME_OUTSIDE, .fact = FACT_NOTE},
    {.name = "owner", .home = HOME_OUTSIDE, .fact = FACT_OWNER},
    {.name = "duplicate", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_DUPLICATE},
    {.name = "allcustodians", .home = HOME_OUTSIDE, .fact = FACT_ALL_CUSTODIANS},
    {.name = "allpaths", .home = HOME_OUTSIDE, .fact = FACT_ALL_PATHS},
    {.name = "thread", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_THREAD},
    {.name = "known", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_KNOWN},
    {.name = "bates", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_BATES, .yields = true},
    {.name = "batch", .kind = VALUE_NAME, .home = HOME_OUTSIDE, .fact = FACT_BATCH, .yields = true},
    {.name = "reviewbatch",
     .kind = VALUE_NAME,
     .home = HOME_OUTSIDE,
     .fact = FACT_BATCH,
     .yields = true},
    {.name = "undecided",
     .kind = VALUE_NAME,
     .home = HOME_OUTSIDE,
     .fact = FACT_UNDECIDED,
     .yields = true},
};

static char *suggestion(const char *typed, const char *const *others)
{
    Nearest nearest = {.typed = typed};
    g_autoptr(GString) all = g_string_new("use one of ");
    for (size_t i = 0; field_at(i) || *others; i++) {
        const char *name = field_at(i) ? FIELDS[i].name : *others++;
        g_string_append_printf(all, "%s%s", i ? ", " : "", name);
        nearest_offer(&nearest, name);
    }
    return nearest.name ? g_strdup_printf("write '%s' if you meant that", nearest.name)
                        : g_strconcat(all->str, ", property.NAME", NULL);
}

const Field *field_at(size_t index)
{
    return index < G_N_ELEMENTS(FIELDS) ? &FIELDS[index] : NULL;
}

const Field *field_find(const char *name, GError **error)
{
    return field_find_beside(name, (const char *[]){NULL}, error);
}

const Field *field_find_beside(const char *name, const char *const *others, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        if (g_ascii_strcasecmp(name, FIELDS[i].name) == 0)
            return &FIELDS[i];
    g_autofree char *cure = suggestion(name, others);
    fault_set(
        error, FAULT_REFUSED,
        "there is no field '%.40s'; %s, or put the words in quotes to search for them as text",
        name, cure);
    return NULL;
}

static bool read_value(const Field *field, const char *typed, GTimeZone *zone, int64_t *first,
                       int64_t *last, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(typed));
    if (field->kind == VALUE_TIME)
        return timestamp_parse_in(text, zone, first, last, error);
    uint64_t value = 0;
    if (field->kind == VALUE_SIZE && !size_parse(text, &value, error))
        return false;
    *first = (int64_t)value;
    if (field->kind == VALUE_NUMBER &&
        !g_ascii_string_to_signed(text, 10, INT64_MIN + 2, INT64_MAX - 1, first, NULL))
        return fail(error, FAULT_REFUSED, "cannot read '%s' as a whole number; write it like %s:2",
                    text, field->name);
    *last = *first;
    return true;
}

static bool read_comparison(const Field *field, const char *text, GTimeZone *zone, int64_t *low,
                            int64_t *high, GError **error)
{
    bool or_equal = text[1] == '=';
    int64_t first = 0, last = 0;
    if (!read_value(field, text + 1 + or_equal, zone, &first, &last, error))
        return false;
    if (*text == '>')
        *low = or_equal ? first : last + 1;
    else
        *high = or_equal ? last : first - 1;
    return true;
}

bool field_read_range(const Field *field, const char *text, GTimeZone *zone, int64_t *low,
                      int64_t *high, GError **error)
{
    /* An open start leaves out what has no date. */
    *low = TIMESTAMP_UNKNOWN + 1;
    *high = INT64_MAX;
    if (g_str_equal(text, "*"))
        return true;
    if (*text == '<' || *text == '>')
        return read_comparison(field, text, zone, low, high, error);
    const char *dots = strstr(text, "..");
    if (!dots)
        return read_value(field, text, zone, low, high, error);
    g_autofree char *start = g_strndup(text, (size_t)(dots - text));
    const char *end = dots + 2;
    int64_t unused = 0;
    if (!*start && !*end)
        return fail(error, FAULT_REFUSED, "the range has no ends; give at least one");
    if ((*start && !read_value(field, start, zone, low, &unused, error)) ||
        (*end && !read_value(field, end, zone, &unused, high, error)))
        return false;
    return *low <= *high ||
           fail(error, FAULT_REFUSED, "the range ends before it starts; put the lower end first");
}

int64_t field_number(const Field *field, const Item *item)
{
    return field->kind == VALUE_SIZE ? (int64_t)item->size : item->measures[field->measure];
}

Slice field_hash(const Field *field, const Item *item)
{
    return item_hash(item, field->hash);
}
