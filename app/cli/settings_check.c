#include "app/cli/settings_check.h"

#include "archive/settings.h"
#include "base/notice.h"

bool settings_check_file(Archive *archive, GError **error)
{
    g_autofree char *path = settings_path(archive->path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *text = settings_file_text(archive, error);
    Settings edited, effective;
    if (!text || !settings_parse(&edited, text, path, error) ||
        !settings_in_effect(archive, &effective, error))
        return false;
    if (!settings_equal(&edited, &effective))
        notice("%s has changes that are not in effect until 'muniment config apply'", path);
    return true;
}
