#include "discovery/search/property_value.h"

#include "base/name.h"
#include "base/size.h"
#include "base/timestamp.h"

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Takes off separators of thousands, as in 1,234,567 or 1 234, and a fraction that is nothing. */
static bool parse_number(const char *text, int64_t *value)
{
    g_autoptr(GString) digits = g_string_new_len(text, *text == '-' || *text == '+');
    text += digits->len;
    size_t first = count_digits(text);
    g_string_append_len(digits, text, (gssize)first);
    text += first;
    /* 1.234 is a thousand to some and a fraction to others, but 1.234.567 is clear. */
    char separator = *text;
    bool grouped = first && first <= 3 && separator && strchr(", '.", separator) &&
                   (separator != '.' || strpbrk(text + 1, ".,"));
    for (; grouped && *text == separator && count_digits(text + 1) == 3; text += 4)
        g_string_append_len(digits, text + 1, 3);
    size_t zeros = *text == '.' || *text == ',' ? strspn(text + 1, "0") : 0;
    text += zeros && zeros != 3 ? 1 + zeros : 0;
    return !*text &&
           g_ascii_string_to_signed(digits->str, 10, INT64_MIN + 2, INT64_MAX - 1, value, NULL);
}

static bool parse_size(const char *text, int64_t *value)
{
    size_t figure = strspn(text, "0123456789,.' ");
    g_autofree char *number = g_strchomp(g_strndup(text, figure));
    const char *unit = g_str_has_prefix(text + figure, "byte") ? "" : text + figure;
    int64_t whole = 0;
    g_autofree char *plain = parse_number(number, &whole)
                                 ? g_strdup_printf("%" G_GINT64_FORMAT "%s", whole, unit)
                                 : g_strconcat(g_strdelimit(number, ",", '.'), unit, NULL);
    uint64_t size = 0;
    bool read = size_parse(plain, &size, NULL) && size < INT64_MAX;
    *value = (int64_t)size;
    return read;
}

typedef struct {
    unsigned value;
    size_t digits; /* 0 for the name of a month */
} DatePart;

static bool take_name(const char **text, const char *const *names, unsigned *number)
{
    size_t size = strspn(*text, "abcdefghijklmnopqrstuvwxyz");
    for (unsigned i = 0; size >= 3 && names[i]; i++) {
        if (strncmp(*text, names[i], size) == 0) {
            *text += size;
            *number = i + 1;
            return true;
        }
    }
    return false;
}

static bool take_date_part(const char **text, DatePart *part)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    *text += strspn(*text, " ,./-");
    *part = (DatePart){.digits = count_digits(*text)};
    if (part->digits == 0 || part->digits > 4)
        return take_name(text, months, &part->value);
    for (size_t i = 0; i < part->digits; i++)
        part->value = 10 * part->value + (unsigned)(*(*text)++ - '0');
    static const char *const ordinals[] = {"st", "nd", "rd", "th"};
    for (size_t i = 0; i < G_N_ELEMENTS(ordinals); i++)
        *text += g_str_has_prefix(*text, ordinals[i]) ? 2 : 0;
    return true;
}

/* Appends the day in ISO's form. */
static bool take_day(const char **text, DateOrder order, GString *iso)
{
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday",    NULL};
    if (count_digits(*text) == 8) {
        g_string_append_printf(iso, "%.4s-%.2s-%.2s", *text, *text + 4, *text + 6);
        *text += 8;
        return true;
    }
    take_name(text, weekdays, &(unsigned){0});
    DatePart parts[3];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!take_date_part(text, &parts[i]))
            return false;
    bool year_first = parts[0].digits == 4, named = !parts[0].digits || !parts[1].digits;
    if (!year_first && !named && order == ORDER_UNKNOWN)
        return false;
    bool month_first = !year_first && (named ? !parts[0].digits : order == ORDER_MONTH_FIRST);
    DatePart year = parts[year_first ? 0 : 2], month = parts[month_first ? 0 : 1];
    DatePart day = parts[year_first ? 2 : month_first];
    /* Two digits stand for 1950 to 2049. */
    unsigned century = year.digits == 4 ? 0 : (year.value < 50 ? 2000 : 1900);
    g_string_append_printf(iso, "%04u-%02u-%02u", century + year.value, month.value, day.value);
    return day.digits && (year.digits == 2 || year.digits == 4);
}

/* Appends what is left of the text, with its hour on a clock of 24. */
static bool take_time(const char *text, GString *iso)
{
    text += strspn(text, " ,t");
    size_t digits = count_digits(text);
    if (!*text || digits == 0 || digits > 2 || text[digits] != ':')
        return !*text;
    unsigned hour = (unsigned)g_ascii_strtoull(text, NULL, 10);
    const char *rest = text + digits, *half = rest + strspn(rest, "0123456789:.");
    int size = (int)(half - rest);
    half += *half == ' ';
    bool of_twelve = (*half == 'a' || *half == 'p') && half[1] == 'm';
    if (of_twelve && hour > 12)
        return false;
    hour = of_twelve ? hour % 12 + (*half == 'p' ? 12 : 0) : hour;
    const char *zone = of_twelve ? half + 2 + (half[2] == ' ') : half;
    g_string_append_printf(iso, "T%02u%.*s%s", hour, size, rest,
                           g_str_equal(zone, "gmt") ? "Z" : zone);
    return true;
}

static bool parse_time(const char *text, DateOrder order, GTimeZone *zone, int64_t *value)
{
    g_autoptr(GString) iso = g_string_new(NULL);
    return take_day(&text, order, iso) && take_time(text, iso) &&
           timestamp_parse_in(g_string_ascii_up(iso)->str, zone, value, &(int64_t){0}, NULL);
}

bool property_value_parse(const PropertyField *field, const char *text, GTimeZone *zone,
                          int64_t *value)
{
    g_autofree char *plain = name_folded(text);
    if (field->field.kind == VALUE_TIME)
        return parse_time(plain, field->order, zone, value);
    return field->field.kind == VALUE_SIZE ? parse_size(plain, value) : parse_number(plain, value);
}
