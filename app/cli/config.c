#include "app/cli/commands.h"
#include "archive/settings.h"
#include "archive/writer.h"

static bool show(const Invocation *invocation, const Settings *settings)
{
    if (!invocation->json) {
        g_autofree char *text = settings_format(settings);
        print_raw(text);
        return true;
    }
    g_autoptr(Json) object = settings_json(settings);
    print_json(object);
    return true;
}

static bool apply(const Invocation *invocation, Archive *archive, GError **error)
{
    g_autofree char *path = settings_path(archive->path);
    g_autofree char *text = settings_file_text(archive, error);
    Settings edited, effective;
    if (!text || !settings_parse(&edited, text, path, error))
        return false;

    /* If the ledger's copy is lost, applying the file is the cure. */
    bool same =
        settings_in_effect(archive, &effective, NULL) && settings_equal(&edited, &effective);
    if (!same) {
        g_autoptr(Catalog) catalog = catalog_open_writable(archive, NULL, error);
        g_autoptr(Writer) writer = catalog ? writer_open(catalog, error) : NULL;
        if (!writer || !writer_add(writer, ACTION_CONFIGURED, 0, &(Configuration){text}, error) ||
            !writer_commit(writer, NULL, error))
            return false;
    }
    if (invocation->json)
        return show(invocation, &edited);
    print_line("The settings in %s %s.", path,
               same ? "were in effect already" : "are now in effect");
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    if (!invocation_parse(invocation, NULL, 0, 1, error))
        return false;
    const char *verb = invocation->count ? invocation->operands[0] : "show";
    if (!g_str_equal(verb, "show") && !g_str_equal(verb, "apply"))
        return invocation_refuse(invocation, error, "there is no 'config %s'", verb);
    g_autoptr(Archive) archive = invocation_open(invocation, error);
    if (!archive)
        return false;
    Settings settings;
    return g_str_equal(verb, "apply")
               ? apply(invocation, archive, error)
               : settings_in_effect(archive, &settings, error) && show(invocation, &settings);
}

const Command command_config = {"config", "show|apply",
                                "Show the settings in effect, or apply config/settings.conf", run};
