#include "app/cli/output/certificate_words.h"

#include "app/cli/labels.h"
#include "app/cli/narrate/narrate.h"
#include "app/cli/output.h"
#include "base/size.h"

static Counted count_records(const Json *group)
{
    return counted(json_count_of(group, "records"), "record", "records");
}

/* Such as "3 records (12 KB)". */
static char *certificate_amount(const Json *group)
{
    return g_strdup_printf("%s (%s)", count_records(group).text,
                           size_text(json_count_of(group, "bytes")).text);
}

char *certificate_person(const Json *account)
{
    const char *actor = json_text_of(account, "actor");
    return narrate_actor(
        &(Entry){.actor = actor ? actor : "", .login = json_text_of(account, "login")});
}

const char *certificate_ground(const Json *certificate)
{
    const char *ground = json_text_of(certificate, "ground");
    if (g_strcmp0(ground, "expiry") == 0)
        return "Their retention periods had ended";
    if (g_strcmp0(ground, "erasure") == 0)
        return "Their erasure was requested";
    if (g_strcmp0(ground, "mistake") == 0)
        return "They had been captured by mistake";
    return ground ? ground : "";
}

const char *certificate_class_name(const Json *class)
{
    const char *name = json_text_of(class, "name");
    return name ? name : "(no class)";
}

const char *certificate_source_name(const Json *source)
{
    const char *name = json_text_of(source, "source");
    return name ? name : "(files captured singly; their paths are not kept)";
}

char *certificate_copy_name(const Json *copy)
{
    const char *volume = json_text_of(copy, "volume"), *place = json_text_of(copy, "place");
    return g_strdup_printf("the %s %s%s%s%s%s", json_text_of(copy, "kind"),
                           json_text_of(copy, "name"), volume ? " with " : "", volume ? volume : "",
                           place ? ", at " : "", place ? place : "");
}

static void print_passed_over(const Json *group, const char *why)
{
    if (json_count_of(group, "records"))
        print_line("Passed over:  %s %s", count_records(group).text, why);
}

static void print_lists(const Json *certificate)
{
    size_t i;
    const Json *each;
    json_array_foreach(json_object_get(certificate, "approvals"), i, each)
    {
        g_autofree char *name = certificate_person(each);
        print_line("Approved:     %s by %s", json_text_of(each, "time"), name);
    }
    json_array_foreach(json_object_get(certificate, "classes"), i, each)
    {
        g_autofree char *amount = certificate_amount(each);
        const char *authority = json_text_of(each, "authority");
        print_line("Class:        %s: %s%s%s", certificate_class_name(each), amount,
                   authority ? "; " : "", authority ? authority : "");
    }
    print_passed_over(json_object_get(certificate, "held"), "under a hold");
    print_passed_over(json_object_get(certificate, "not_due"), "that the policy had come to keep");
    print_passed_over(json_object_get(certificate, "pending"), "in offline volumes");
    json_array_foreach(json_object_get(certificate, "copies"), i, each)
    {
        g_autofree char *name = certificate_copy_name(each);
        print_line("May still be: in %s", name);
    }
    json_array_foreach(json_object_get(certificate, "at_source"), i, each)
    {
        print_line("At source:    %s as of %s: %s", count_records(each).text,
                   json_text_of(each, "last_crawl"), certificate_source_name(each));
    }
}

void print_certificate(const Json *certificate)
{
    g_autofree char *amount = certificate_amount(certificate);
    g_autofree char *by = certificate_person(json_object_get(certificate, "operator"));
    const char *finished = json_text_of(certificate, "finished");
    const char *reason = json_text_of(certificate, "reason");
    print_line("Archive:      %s", json_text_of(certificate, "archive"));
    print_line("Destroyed:    %s under the plan %s, at %s by %s", amount,
               json_text_of(certificate, "plan"), json_text_of(certificate, "destroyed"), by);
    print_line("Finished:     %s", finished ? finished : "No. " CERTIFICATE_UNFINISHED);
    print_line("Ground:       %s%s%s", certificate_ground(certificate), reason ? ": " : "",
               reason ? reason : "");
    print_lists(certificate);
    size_t i;
    const Json *each;
    json_array_foreach(json_object_get(certificate, "not_covered"), i, each)
    {
        print_line("%-13s %s", i ? "" : "Not covered:", json_string_value(each));
    }
}
