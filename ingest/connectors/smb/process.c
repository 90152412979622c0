#include "ingest/connectors/smb/process.h"

#include "base/fault.h"
#include "base/file.h"

/* A short name for the home, since the path of a socket below it may have only 107 bytes. */
#define HERE "/proc/self/cwd"

#define SETTINGS                                                                                   \
    "[global]\n"                                                                                   \
    "name resolve order = host\n"                                                                  \
    "disable netbios = yes\n"                                                                      \
    "name cache timeout = 0\n"                                                                     \
    "lock directory = " HERE "\n"                                                                  \
    "state directory = " HERE "\n"                                                                 \
    "cache directory = " HERE "\n"                                                                 \
    "private dir = " HERE "\n"                                                                     \
    "client smb encrypt = %s\n"

char *smb_home_make(const Source *source, const char *scratch, GError **error)
{
    g_autofree char *home = g_build_filename(scratch, "smb-XXXXXX", NULL);
    if (!g_mkdtemp(home)) {
        fault_set_errno(error, "cannot make a folder in %s", scratch);
        return NULL;
    }
    g_autofree char *path = g_build_filename(home, SMB_SETTINGS, NULL),
                    *folder = g_path_get_dirname(path);
    g_autofree char *text = g_strdup_printf(SETTINGS, source->encrypt ? "required" : "default");
    if (folder_make(folder, error) && g_file_set_contents(path, text, -1, error))
        return g_steal_pointer(&home);
    folder_remove(home, NULL);
    return NULL;
}

static GStrv environment(bool heard)
{
    static const char *const kept[] = {"KRB5_CONFIG", "KRB5CCNAME", "ASAN_OPTIONS", "UBSAN_OPTIONS",
                                       "G_SLICE"};
    GStrv variables =
        g_strdupv((char *[]){"HOME=" HERE, "TZ=UTC0", heard ? "PASSWD_FD=0" : NULL, NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            variables = g_environ_setenv(variables, kept[i], g_getenv(kept[i]), true);
    return variables;
}

Child *smb_process_start(const char *const *arguments, const char *home, bool heard, GError **error)
{
    g_auto(GStrv) variables = environment(heard);
    return child_start(arguments, (const char *const *)variables, home,
                       heard ? WIRING_ALL_BY_SOCKET : WIRING_SOCKET, error);
}
