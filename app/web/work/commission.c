#include "app/web/work/commission.h"

#include "base/encoding.h"

#include <unistd.h>

Commission *commission_new(const User *user, const char *command, bool reads)
{
    g_autofree char *definition = user ? base64_text(slice_of_buffer(user->bytes)) : NULL;
    Commission *commission = g_new(Commission, 1);
    *commission = (Commission){user ? user_ref(user) : NULL,
                               json_pack("{ss s[] s[] ss? so sb}", "command", command, "words",
                                         "ids", "user", definition, "entry",
                                         json_of_count(user ? user->entry : 0), "reads", reads),
                               -1, .notices = json_array()};
    return commission;
}

/* Takes a word, as clerk/protocol.h has them. */
static void commission_add(Commission *commission, Json *word)
{
    json_array_append_new(json_object_get(commission->order, "words"), word);
}

void commission_add_text(Commission *commission, const char *name, const char *value)
{
    commission_add(commission, name ? json_sprintf("--%s=%s", name, value) : json_string(value));
}

void commission_put_first(Commission *commission, Json *word)
{
    json_array_insert_new(json_object_get(commission->order, "words"), 0, word);
}

bool commission_reads(const Commission *commission)
{
    return json_is_true(json_object_get(commission->order, "reads"));
}

void commission_free(Commission *commission)
{
    if (commission->output >= 0)
        close(commission->output);
    g_clear_pointer(&commission->user, user_unref);
    json_decref(commission->order);
    json_decref(commission->notices);
    json_decref(commission->progress);
    json_decref(commission->end);
    g_clear_error(&commission->error);
    g_mutex_clear(&commission->mutex);
    g_free(commission);
}
