#include "app/cli/output/user_output.h"

#include "app/cli/output.h"
#include "base/timestamp.h"

static Json *json_of_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    Json *list = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(list, json_string(*line));
    return list;
}

static const char *state_of(const User *user)
{
    if (user->is.disabled)
        return "disabled";
    return user_bar(user, timestamp_now()) ? "expired" : "active";
}

Json *user_json(const User *user, const Definitions *definitions)
{
    const UserDefinition *is = &user->is;
    Json *matters = json_array();
    for (uint64_t number = 0; numberset_next(user->matters, &number); number++)
        if (definitions_get(definitions, number))
            json_array_append_new(matters,
                                  json_string(definitions_get(definitions, number)->is.name));
    const char *password = is->temporary ? "temporary" : "set";
    return json_pack(
        "{ss ss ss? ss? ss? so so so so ss ss so so}", "name", is->name, "role", is->role,
        "full_name", is->full_name, "mail", is->mail, "custodian", is->custodian, "accounts",
        json_of_lines(is->accounts), "groups", json_of_lines(is->groups), "matters", matters,
        "until", json_of_time(is->until), "password", is->password ? password : "none", "state",
        state_of(user), "added", json_of_time(user->added), "changed", json_of_time(user->changed));
}

static void print_list(const Json *user, const char *key)
{
    const Json *list = json_object_get(user, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        print_styled(STYLE_PLAIN, "%s%s%s%s", i ? ", " : "  ", i ? "" : key, i ? "" : ": ",
                     json_string_value(json_array_get(list, i)));
}

void print_user(const Json *user)
{
    const char *full_name = json_text_of(user, "full_name"), *until = json_text_of(user, "until");
    print_styled(STYLE_PLAIN, "%-20s %-15s %-8s %s", json_text_of(user, "name"),
                 json_text_of(user, "role"), json_text_of(user, "state"),
                 full_name ? full_name : "");
    if (until)
        print_styled(STYLE_PLAIN, "  until %.10s", until);
    if (g_str_equal(json_text_of(user, "password"), "none"))
        print_raw("  no password");
    print_list(user, "matters");
    print_list(user, "accounts");
    print_list(user, "groups");
    print_raw("\n");
}
