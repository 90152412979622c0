#include "discovery/reading/assignment.h"

#include "base/path.h"
#include "discovery/reading/delivered.h"

static void assignment_clear(void *element)
{
    Assignment *assignment = element;
    g_free(assignment->name);
    g_string_free(assignment->content, true);
    g_clear_pointer(&assignment->outline, outline_unref);
    g_clear_pointer(&assignment->delivered, delivered_free);
}

GArray *assignments_new(void)
{
    GArray *assignments = g_array_new(false, false, sizeof(Assignment));
    g_array_set_clear_func(assignments, assignment_clear);
    return assignments;
}

void assignments_add(GArray *assignments, const Record *record, Outline *outline, uint64_t number)
{
    Assignment assignment = {record->entry,
                             g_strdup(path_name(record->path)),
                             g_string_new(NULL),
                             outline ? outline_ref(outline) : NULL,
                             number,
                             delivered_of(record)};
    buffer_append(assignment.content, record->content);
    g_array_append_val(assignments, assignment);
}

uint64_t assignments_size(const GArray *assignments)
{
    uint64_t size = 0;
    for (unsigned i = 0; i < assignments->len; i++) {
        const Assignment *at = &g_array_index(assignments, Assignment, i);
        size += at->outline ? at->outline->items[at->number].size
                            : address_size(slice_of_buffer(at->content));
    }
    return size;
}
