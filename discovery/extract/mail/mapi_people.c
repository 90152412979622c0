#include "discovery/extract/mail/mapi_people.h"

#include "discovery/extract/input.h"
#include "discovery/extract/mail/mapi_text.h"

enum { REPLY_ENTRIES = 0x004f, REPLY_NAMES = 0x0050, RECIPIENT_TYPE = 0x0c15, ADDRESS_MOST = 320 };

/* Which properties describe a person. */
typedef struct {
    uint32_t name, address, internet, search_key, entry;
} Fields;

static const Fields AUTHOR = {0x0042, 0x0065, 0x5d02, 0x003b, 0x0041};
static const Fields SENDER = {MAPI_SENDER_NAME, MAPI_SENDER_ADDRESS, 0x5d01, 0x0c1d, 0x0c19};
static const Fields RECEIVER = {0x0040, 0x0076, 0x5d07, 0x0051, 0x003f};
static const Fields REPRESENTED = {0x0044, 0x0078, 0x5d08, 0x0052, 0x0043};
static const Fields CREATOR = {0x3ff8, 0x4023, 0x5d0a, 0, 0x3ff9};
static const Fields RECIPIENT = {MAPI_DISPLAY_NAME, 0x3003, 0x39fe, 0x300b, 0x0fff};

static void person_free(void *pointer)
{
    Person *person = pointer;
    g_free(person->name);
    g_free(person->address);
    g_free(person->directory);
    g_free(person);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Person, person_free)

static bool is_internet_address(const char *text)
{
    const char *at = strchr(text, '@');
    for (const char *c = text; *c; c++)
        if ((uint8_t)*c <= ' ' || strchr("\"(),:;<>[\\]\x7f", *c))
            return false;
    return at && at > text && at[1] && !strchr(at + 1, '@') && *text != '/' &&
           strlen(text) <= ADDRESS_MOST;
}

/* Takes `text`, which may be NULL, and keeps it if it is the first of its kind. */
static void offer_address(Person *person, char *text)
{
    if (text && slice_starts_any_case(slice_of_text(g_strstrip(text)), "SMTP:"))
        memmove(text, text + strlen("SMTP:"), strlen(text) - strlen("SMTP:") + 1);
    char **place = text && is_internet_address(text) ? &person->address : &person->directory;
    if (text && *text && !*place)
        *place = text;
    else
        g_free(text);
}

static char *take_string(MapiObject *message, MapiType type, Slice *rest)
{
    size_t unit = type == MAPI_UNICODE ? 2 : 1, size = 0;
    while (number_at(*rest, size, unit))
        size += unit;
    Slice string = slice_first(*rest, size);
    *rest = bytes_at(*rest, size + unit, SIZE_MAX);
    return mapi_decode(message, type, string);
}

GPtrArray *mapi_people_listed(MapiObject *message, Slice value)
{
    static const char provider[] =
        "\x81\x2b\x1f\xa4\xbe\xa3\x10\x19\x9d\x6e\x00\xdd\x01\x0f\x54\x02";
    enum { SIZE = sizeof provider - 1, FLAGS = SIZE + 2, STRINGS = FLAGS + 2, WIDE = 0x8000 };
    GPtrArray *people = g_ptr_array_new_with_free_func(person_free);
    for (const uint8_t *found;
         value.size && (found = memmem(value.data, value.size, provider, SIZE));) {
        value = slice_from(value, (size_t)(found - value.data));
        MapiType type = number_at(value, FLAGS, 2) & WIDE ? MAPI_UNICODE : MAPI_STRING8;
        value = bytes_at(value, STRINGS, SIZE_MAX);
        Person *person = g_new0(Person, 1);
        person->name = take_string(message, type, &value);
        g_free(take_string(message, type, &value));
        offer_address(person, take_string(message, type, &value));
        g_ptr_array_add(people, person);
    }
    return people;
}

static Person *person_in(MapiObject *object, const Fields *fields)
{
    Person *person = g_new0(Person, 1);
    person->name = mapi_text(object, fields->name);
    offer_address(person, mapi_text(object, fields->address));
    offer_address(person, mapi_text(object, fields->internet));
    if (person->address)
        return person;
    g_autoptr(GPtrArray) listed = mapi_people_listed(object, mapi_bytes(object, fields->entry));
    if (listed->len)
        offer_address(person, g_steal_pointer(&((Person *)listed->pdata[0])->address));
    Slice key = mapi_bytes(object, fields->search_key);
    if (slice_starts(key, "SMTP:")) {
        g_autofree char *capitals = mapi_decode(object, MAPI_STRING8, key);
        offer_address(person, g_ascii_strdown(capitals, -1));
    }
    if (g_strcmp0(person->name, person->directory) == 0)
        g_clear_pointer(&person->directory, g_free);
    if (!person->address && person->name && is_internet_address(person->name))
        person->address = g_strdup(person->name);
    return person;
}

static bool same_text(const char *a, const char *b)
{
    return a && b && g_ascii_strcasecmp(a, b) == 0;
}

static bool same_person(const Person *a, const Person *b)
{
    if (a->address && b->address)
        return same_text(a->address, b->address);
    return a->directory && b->directory ? same_text(a->directory, b->directory)
                                        : same_text(a->name, b->name);
}

static void borrow_address(Person *person, MapiObject *object, const Fields *fields)
{
    g_autoptr(Person) other = person->address ? NULL : person_in(object, fields);
    if (other && same_person(person, other))
        person->address = g_steal_pointer(&other->address);
}

/* Exchange often gives a person's Internet address in only one of the roles that they have. */
static GPtrArray *roles_of(MapiObject *message)
{
    const Fields *const all[] = {&AUTHOR, &SENDER, &RECEIVER, &REPRESENTED, &CREATOR};
    GPtrArray *known = g_ptr_array_new_with_free_func(person_free);
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        g_ptr_array_add(known, person_in(message, all[i]));
    return known;
}

static void add_person(GPtrArray *people, Person *person, const GPtrArray *known)
{
    for (unsigned i = 0; known && i < known->len && !person->address; i++)
        if (same_person(person, known->pdata[i]))
            person->address = g_strdup(((Person *)known->pdata[i])->address);
    if (person->name || person->address || person->directory)
        g_ptr_array_add(people, person);
    else
        person_free(person);
}

static void add_senders(GPtrArray *people, MapiObject *message, Role role)
{
    g_autoptr(GPtrArray) known = roles_of(message);
    add_person(people, person_in(message, &AUTHOR), known);
    add_person(people, person_in(message, &SENDER), known);
    for (unsigned i = 0; i < people->len; i++)
        for (unsigned j = 0; j < message->recipients->len; j++)
            borrow_address(people->pdata[i], message->recipients->pdata[j], &RECIPIENT);
    bool two = people->len == 2 && !same_person(people->pdata[0], people->pdata[1]);
    if (role == ROLE_SENDER && two)
        g_ptr_array_remove_index(people, 0);
    else
        g_ptr_array_set_size(people, role == ROLE_FROM && people->len);
}

/* For where there is nothing but the names that Outlook shows, with semicolons between. */
static void add_names(GPtrArray *people, MapiObject *message, uint32_t key)
{
    g_autofree char *shown = mapi_text(message, key);
    g_auto(GStrv) names = g_strsplit(shown ? shown : "", ";", -1);
    for (char **name = names; *name; name++) {
        Person *person = g_new0(Person, 1);
        offer_address(person, g_strdup(*name));
        person->name = g_steal_pointer(&person->directory);
        add_person(people, person, NULL);
    }
}

static void add_recipients(GPtrArray *people, MapiObject *message, Role role)
{
    static const uint32_t shown[] = {[ROLE_TO] = 0x0e04, [ROLE_CC] = 0x0e03, [ROLE_BCC] = 0x0e02};
    g_autoptr(GPtrArray) known = roles_of(message);
    for (unsigned i = 0; i < message->recipients->len; i++) {
        MapiObject *recipient = message->recipients->pdata[i];
        uint32_t type = mapi_number(recipient, RECIPIENT_TYPE) & 0xf;
        if (role == (type == 2 ? ROLE_CC : type == 3 ? ROLE_BCC : ROLE_TO))
            add_person(people, person_in(recipient, &RECIPIENT), known);
    }
    if (people->len == 0)
        add_names(people, message, shown[role]);
}

GPtrArray *mapi_people(MapiObject *message, Role role)
{
    GPtrArray *people = mapi_people_listed(
        message, role == ROLE_REPLY_TO ? mapi_bytes(message, REPLY_ENTRIES) : (Slice){0});
    if (role == ROLE_FROM || role == ROLE_SENDER)
        add_senders(people, message, role);
    else if (role != ROLE_REPLY_TO)
        add_recipients(people, message, role);
    else if (people->len == 0)
        add_names(people, message, REPLY_NAMES);
    return people;
}
