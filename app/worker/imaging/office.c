#include "app/worker/imaging/office.h"

#include "base/fault.h"
#include "base/file.h"
#include "discovery/extract/filters/program.h"
#include "discovery/worker/imaging.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#define OFFICE_SAYS "no pages: "

/* LibreOffice knows the other kinds by their content. */
static const char *ending_of(const char *type)
{
    static const char *const endings[][2] = {{"application/vnd.ms-visio.*", "vsdx"},
                                             {"image/svg+xml", "svg"},
                                             {"image/emf", "emf"},
                                             {"image/wmf", "wmf"}};
    for (size_t i = 0; type && i < G_N_ELEMENTS(endings); i++)
        if (g_pattern_match_simple(endings[i][0], type))
            return endings[i][1];
    return NULL;
}

bool office_convert(const Input *input, const char *type, Sink pdf, GError **error)
{
    g_autoptr(Program) program = program_new(input);
    program_start(program, COMMAND_OFFICE, ending_of(type), (Slice){0});
    for (Slice bytes; (bytes = program_read(program, SIZE_MAX)).size;)
        if (!sink_write(pdf, bytes, error))
            return false;
    Outcome outcome = program_finish(program);
    if (!outcome.reason)
        return true;
    const char *said = strstr(outcome.message, OFFICE_SAYS);
    return fail(error, FAULT_FAILED, "LibreOffice cannot make pages of it: %s",
                said ? said + strlen(OFFICE_SAYS) : outcome.message);
}

#define SETTING(path, name, value)                                                                 \
    "<item oor:path='/org.openoffice.Office." path "'><prop oor:name='" name                       \
    "' oor:op='fuse'><value>" value "</value></prop></item>"

static bool write_profile(void)
{
    static const char *const settings[] = {
        "<?xml version='1.0'?><oor:items xmlns:oor='http://openoffice.org/2001/registry'>",
        SETTING("Common/Security/Scripting", "DisableMacrosExecution", "true"),
        SETTING("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
        SETTING("Common/Filter/PDF/Export", "ExportNotes", "true"),
        "</oor:items>",
        NULL};
    g_autofree char *all = g_strjoinv("\n", (char **)settings);
    return g_mkdir_with_parents("profile/user", 0700) == 0 &&
           g_file_set_contents_full("profile/user/registrymodifications.xcu", all, -1,
                                    G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* Returns its wait status, or -1. */
static int run_office(char *path)
{
    enum { AGAIN = 81, TRIES = 3 }; /* it asks for that once it has filled a new profile */
    g_autofree char *folder = office_folder();
    g_autofree char *program = g_build_filename(folder ? folder : "", "soffice.bin", NULL);
    g_autofree char *place = g_canonicalize_filename("profile", NULL);
    g_autofree char *url = g_filename_to_uri(place, NULL, NULL);
    g_autofree char *profile = g_strconcat("-env:UserInstallation=", url, NULL);
    char *words[] = {program, profile,    "--headless", "--norestore", "--convert-to",
                     "pdf",   "--outdir", "out",        path,          NULL};
    int status = W_EXITCODE(AGAIN, 0);
    for (int i = 0; i < TRIES && status == W_EXITCODE(AGAIN, 0); i++) {
        pid_t pid = 0;
        if (posix_spawn(&pid, program, NULL, NULL, words, environ) || waitpid(pid, &status, 0) < 0)
            return -1;
    }
    return status;
}

static bool print_bytes(void *out, Slice bytes, GError **error)
{
    return file_write(*(int *)out, bytes, "the PDF", error);
}

/* NULL, or why not. */
static const char *convert(const char *path, int out)
{
    char ending[16] = "";
    bool ends = fgets(ending, sizeof ending, stdin) && *g_strchomp(ending);
    g_autofree char *name = g_strconcat("document", ends ? "." : "", ending, NULL);
    int status = write_profile() && rename(path, name) == 0 ? run_office(name) : -1;
    if (status)
        return status < 0 ? "it does not start"
                          : "it failed, or ran out of memory (extract.memory)";
    g_auto(Fd) pdf = open("out/document.pdf", O_RDONLY | O_CLOEXEC);
    off_t size = pdf < 0 ? -1 : lseek(pdf, 0, SEEK_END);
    return size > 0 && file_stream(pdf, (uint64_t)size, (Sink){print_bytes, &out}, "the PDF", NULL)
               ? NULL
               : "it is damaged, needs a password, or is of a kind that is not known";
}

void office_run(const char *path)
{
    /* What LibreOffice prints must not get into the PDF. */
    int out = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const char *failure = convert(path, out);
    if (failure)
        fprintf(stderr, OFFICE_SAYS "%s\n", failure);
    _exit(failure != NULL);
}
