#include "discovery/extract/mail/mapi_details.h"

#include "base/text_tree.h"
#include "discovery/extract/mail/mapi_people.h"
#include "discovery/extract/mail/mapi_text.h"

typedef struct {
    uint32_t key;
    const char *label;
} Field;

/* clang-format off */
static const Field FIELDS[] = {
    {MAPI_DISPLAY_NAME, "Name"}, {0x3a45, "Title"}, {0x3a06, "Given name"},
    {0x3a44, "Middle name"}, {0x3a11, "Surname"}, {0x3a05, "Suffix"}, {0x3a4f, "Nickname"},
    {MAPI_ADDRESS + 0x8005, "Filed as"}, {0x3a16, "Company"}, {0x3a18, "Department"},
    {0x3a17, "Job title"}, {0x3a19, "Office"}, {0x3a46, "Profession"}, {0x3a4e, "Manager"},
    {0x3a30, "Assistant"}, {0x3a48, "Spouse"}, {0x3a58, "Child"}, {0x3a42, "Birthday"},
    {0x3a41, "Anniversary"}, {MAPI_ADDRESS + 0x8083, "E-mail"}, {MAPI_ADDRESS + 0x8093, "E-mail"},
    {MAPI_ADDRESS + 0x80a3, "E-mail"}, {MAPI_ADDRESS + 0x8062, "Messaging"},
    {0x3a08, "Business phone"}, {0x3a1b, "Business phone"}, {0x3a09, "Home phone"},
    {0x3a2f, "Home phone"}, {0x3a1c, "Mobile phone"}, {0x3a1a, "Phone"}, {0x3a1f, "Phone"},
    {0x3a57, "Company phone"}, {0x3a21, "Pager"}, {0x3a23, "Fax"}, {0x3a24, "Business fax"},
    {0x3a25, "Home fax"}, {0x3a15, "Postal address"}, {MAPI_ADDRESS + 0x801a, "Home address"},
    {MAPI_ADDRESS + 0x801b, "Business address"}, {MAPI_ADDRESS + 0x801c, "Other address"},
    {0x3a50, "Web page"}, {0x3a51, "Web page"}, {MAPI_ADDRESS + 0x8053, "List"},
    {MAPI_ADDRESS + 0x8054, "Member"}, {MAPI_ADDRESS + 0x8055, "Member"},
    {MAPI_ADDRESS + 0x8064, "Member"},

    {MAPI_APPOINTMENT + 0x8208, "Location"}, {MAPI_MEETING + 0x0002, "Location"},
    {MAPI_APPOINTMENT + 0x820d, "Start"}, {MAPI_START, "Start"},
    {MAPI_APPOINTMENT + 0x820e, "End"}, {MAPI_END, "End"},
    {MAPI_APPOINTMENT + 0x8232, "Repeats"}, {MAPI_APPOINTMENT + 0x8234, "Time zone"},
    {MAPI_APPOINTMENT + 0x8238, "Attendees"}, {MAPI_APPOINTMENT + 0x823b, "Required"},
    {MAPI_APPOINTMENT + 0x823c, "Optional"},

    {MAPI_TASK + 0x8104, "Start"}, {MAPI_TASK + 0x8105, "Due"}, {MAPI_TASK + 0x810f, "Completed"},
    {MAPI_TASK + 0x811f, "Owner"}, {MAPI_TASK + 0x8121, "Assigned by"},
    {MAPI_JOURNAL + 0x8700, "Activity"}, {MAPI_JOURNAL + 0x8706, "Start"},
    {MAPI_JOURNAL + 0x8708, "End"},

    {MAPI_COMMON + 0x8530, "Flag"}, {MAPI_COMMON + 0x8524, "Vote"},
    {MAPI_COMMON + 0x8534, "Mileage"}, {MAPI_COMMON + 0x8535, "Billing"},
    {MAPI_COMMON + 0x8539, "Company"}, {MAPI_COMMON + 0x853a, "Contact"},
    {MAPI_COMMON + 0x8586, "Contact"}, {0x1001, "Report"}, {0x0049, "Original subject"},
    {0x0c1b, "Report"}, {0x3004, "Comment"},
};
/* clang-format on */

/* Strings there that have no label are still someone's words. */
static bool is_other_field(uint32_t key)
{
    uint32_t set = key & ~(uint32_t)UINT16_MAX;
    return (key >= 0x3a00 && key < 0x3a70) || set == MAPI_ADDRESS || set == MAPI_APPOINTMENT ||
           set == MAPI_TASK || set == MAPI_JOURNAL;
}

typedef struct {
    MapiObject *object;
    GString *lines;
    GTree *given; /* Outlook keeps many values in several properties */
} Details;

static void put_line(Details *details, const char *label, const char *value)
{
    if (!value)
        return;
    char *line = g_strconcat(label, ": ", value, "\r\n", NULL);
    if (!g_tree_lookup(details->given, line))
        g_string_append(details->lines, line);
    g_tree_replace(details->given, line, line);
}

static void put_members(Details *details, const char *label, Slice value)
{
    g_autoptr(GPtrArray) people = mapi_people_listed(details->object, value);
    for (unsigned i = 0; i < people->len; i++) {
        const Person *person = people->pdata[i];
        const char *address = person->address ? person->address : person->directory;
        g_autofree char *text =
            g_strconcat(person->name, address ? " <" : NULL, address, ">", NULL);
        put_line(details, label, text);
    }
}

static char *number_text(const MapiProperty *property)
{
    Slice bytes = slice_of_bytes(property->value);
    uint64_t bits = number_at(bytes, 0, mapi_fixed_size(property->type) == 8 ? 8 : 4);
    double real;
    memcpy(&real, &bits, sizeof real);
    switch ((int)property->type) {
    case MAPI_LONG:
        return g_strdup_printf("%d", (int32_t)bits);
    case MAPI_DOUBLE:
        return g_strdup_printf("%.15g", real);
    case MAPI_CURRENCY:
        return g_strdup_printf("%.15g", (double)(int64_t)bits / 10000);
    default:
        return NULL;
    }
}

static void put_value(Details *details, const char *label, const MapiProperty *property)
{
    g_autoptr(GDateTime) time = mapi_time_of(property);
    g_autofree char *text = time ? g_date_time_format(time, "%Y-%m-%d %H:%M UTC")
                                 : mapi_text_of(details->object, property);
    if (!text && property->key == MAPI_CUSTOM)
        text = number_text(property);
    put_line(details, label, text);
    if (property->type == MAPI_BINARY)
        put_members(details, label, slice_of_bytes(property->value));
}

typedef struct {
    size_t rank; /* in FIELDS, or just after them */
    const MapiProperty *property;
} Ranked;

static int compare_ranks(const void *a, const void *b)
{
    return (int)((const Ranked *)a)->rank - (int)((const Ranked *)b)->rank;
}

static void put_fields(Details *details)
{
    const GArray *properties = details->object->properties;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Ranked));
    for (unsigned i = 0; i < properties->len; i++) {
        Ranked each = {0, &g_array_index(properties, MapiProperty, i)};
        uint32_t key = each.property->key;
        MapiType type = each.property->type;
        while (each.rank < G_N_ELEMENTS(FIELDS) && FIELDS[each.rank].key != key)
            each.rank++;
        if (each.rank < G_N_ELEMENTS(FIELDS) || key == MAPI_CUSTOM ||
            (is_other_field(key) && (type == MAPI_UNICODE || type == MAPI_STRING8)))
            g_array_append_val(found, each);
    }
    g_array_sort(found, compare_ranks);
    for (unsigned i = 0; i < found->len; i++) {
        Ranked each = g_array_index(found, Ranked, i);
        const char *label =
            each.rank < G_N_ELEMENTS(FIELDS) ? FIELDS[each.rank].label : each.property->name;
        put_value(details, label ? label : "Other", each.property);
    }
}

void mapi_details(MapiObject *message, GString *lines)
{
    static const uint32_t reports[] = {0x1001, 0x0c1b};
    g_autoptr(GTree) given = text_tree_new(NULL);
    Details details = {message, lines, given};
    put_fields(&details);
    /* A report of non-delivery says with each recipient what went wrong. */
    for (unsigned i = 0; i < message->recipients->len; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(reports); j++) {
            g_autofree char *text = mapi_text(message->recipients->pdata[i], reports[j]);
            put_line(&details, "Report", text);
        }
    }
}
