#include "discovery/query/people.h"

#include <stdbool.h>

static void add_form(GPtrArray *forms, const char *start, const char *end)
{
    g_ptr_array_add(forms, g_strndup(start, (size_t)(end - start)));
    /* Outlook puts names and addresses in single quotes. */
    const char *from = start, *to = end;
    while (from < to && strchr(" \t\"'", *from))
        from++;
    while (from < to && strchr(" \t\"'", to[-1]))
        to--;
    if (to - from < end - start)
        g_ptr_array_add(forms, g_strndup(from, (size_t)(to - from)));
}

/* Name <address>, or address (Name). */
static void add_person(GPtrArray *forms, const char *start, const char *end)
{
    add_form(forms, start, end);
    const char *angle = memrchr(start, '<', (size_t)(end - start));
    const char *open = angle ? angle : memchr(start, '(', (size_t)(end - start));
    if (!open || (!angle && !memchr(start, '@', (size_t)(open - start))))
        return;
    const char *close = memrchr(open, angle ? '>' : ')', (size_t)(end - open));
    add_form(forms, start, open);
    add_form(forms, open, end);
    add_form(forms, open + 1, close ? close : end);
}

/* The comma or semicolon after a person, or the colon after a group's name. */
static const char *person_end(const char *at)
{
    for (char closer = 0; *at && (closer || !strchr(",;:", *at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (closer)
            closer = (char)(*at == closer ? 0 : closer);
        else if (*at == '"' || *at == '<' || *at == '(')
            closer = (char)(*at == '"' ? '"' : (*at == '<' ? '>' : ')'));
    }
    return at;
}

/* Wherever they stand, so that a stray quote or bracket hides none. */
static void add_addresses(GPtrArray *forms, const char *at)
{
    static const char *const around = " \t\r\n\"<>()[],;:";
    while (*(at += strspn(at, around))) {
        size_t size = strcspn(at, around);
        if (memchr(at, '@', size))
            add_form(forms, at, at + size);
        at += size;
    }
}

GPtrArray *people_names_and_addresses(const char *list)
{
    GPtrArray *forms = g_ptr_array_new_with_free_func(g_free);
    add_addresses(forms, list);
    /* Lee, Ann <ann@example.com> has no quotes if the name was encoded. */
    const char *surname = NULL;
    for (const char *start = list, *end = NULL; *start; start = end + (*end != '\0')) {
        end = person_end(start);
        add_person(forms, start, end);
        if (surname)
            add_person(forms, surname, end);
        bool addressed = memchr(start, '@', (size_t)(end - start)) != NULL;
        surname = *end == ',' && !addressed ? start : NULL;
    }
    return forms;
}
