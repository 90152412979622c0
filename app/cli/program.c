#include "app/cli/program.h"

#include "app/cli/commands.h"
#include "base/helper.h"
#include "base/nearest.h"
#include "base/notice.h"
#include "base/version.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STATUS_DONE, STATUS_WRONG, STATUS_REFUSED };

/* In the order of --help. A heading has no name. */
#define HEADING(text) (&(const Command){.summary = (text)})

static const Command *const COMMANDS[] = {
    HEADING("The archive"),
    &command_init,
    &command_status,
    &command_health,
    &command_config,
    &command_cap,
    &command_rebuild,
    &command_cluster,
    &command_daemon,
    &command_hand_over,
    &command_alert,

    HEADING("Capturing"),
    &command_ingest,
    &command_source,
    &command_crawl,
    &command_crawls,
    &command_check_audit,
    &command_custodian,
    &command_exceptions,
    &command_ocr,
    &command_reprocess,
    &command_attach,

    HEADING("Searching"),
    &command_search,
    &command_explain,
    &command_fields,
    &command_timeline,
    &command_duplicates,
    &command_similar,
    &command_thread,
    &command_links,
    &command_people,
    &command_known,
    &command_location,

    HEADING("One document"),
    &command_show,
    &command_text,
    &command_pages,
    &command_get,
    &command_history,
    &command_diff,
    &command_trail,
    &command_dossier,

    HEADING("Reviewing"),
    &command_matter,
    &command_scope,
    &command_saved,
    &command_tag,
    &command_batch,
    &command_terms,
    &command_sample,
    &command_receipt,

    HEADING("Handing over"),
    &command_produce,
    &command_productions,
    &command_redact,
    &command_clawback,
    &command_verify_production,
    &command_export,

    HEADING("Keeping"),
    &command_policy,
    &command_event,
    &command_owner,
    &command_why,
    &command_forecast,
    &command_hold,
    &command_notice,

    HEADING("Destroying"),
    &command_dispose,
    &command_erase,
    &command_retention,
    &command_certificate,
    &command_check_certificate,
    &command_offload,

    HEADING("Proof and keys"),
    &command_log,
    &command_verify,
    &command_checkpoint,
    &command_witness,
    &command_stamp,
    &command_prove,
    &command_check_proof,
    &command_public_key,
    &command_key,

    HEADING("Copies and media"),
    &command_replicate,
    &command_copies,
    &command_drill,
    &command_check_drill,
    &command_restore,
    &command_confirm_restore,
    &command_repair,
    &command_volume,
    &command_check_volume,

    HEADING("The web application"),
    &command_serve,
    &command_user,
    &command_token,
};

static void prepare_process(void)
{
    /* If a standard stream were closed, the next file opened would get what is printed. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            abort();
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGXFSZ, SIG_IGN);

    /* Under a small cap, an archive has many files open at once. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    notice_set_handler(print_notice);
}

static void print_usage(void)
{
    print_raw("Usage: muniment [-C ARCHIVE] COMMAND [OPTION...]\n\n"
              "Keeps every version of your documents as signed evidence, and searches them.\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        const char *name = COMMANDS[i]->name, *summary = COMMANDS[i]->summary;
        if (name) {
            print_line("  %-17s %.*s", name, (int)strcspn(summary, "\n"), summary);
        } else {
            print_raw("\n");
            print_line("%s:", summary);
        }
    }
    print_raw("\n'muniment COMMAND --help' gives a command's options.\n"
              "Exit status: 0 done; 1 it ran and something is wrong; 2 refused.\n");
}

/* The place of the first word that is neither a common option nor the value of one. */
static int find_command_word(int argc, char **argv)
{
    static const char *const with_value[] = {"-C", "--archive", "--passphrase-file", "--as-user",
                                             NULL};
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += g_strv_contains(with_value, argv[at]) ? 2 : 1;
    return MIN(at, argc);
}

typedef struct {
    int argc;
    char **argv;
    const NetCommand *net;
} Process;

/* Nothing has been read or printed yet, so the other executable simply starts over. */
static bool run_by_net(Invocation *invocation, GError **error)
{
    const Process *process = invocation->process;
    for (const NetCommand *each = process->net; each && each->command; each++)
        if (each->command == invocation->command)
            return each->run(invocation, error);
    g_assert(!process->net);
    g_autofree char *path = helper_path("muniment-net", error);
    return path && (execv(path, process->argv) == 0 || fail_errno(error, "cannot run %s", path));
}

const Command *program_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (g_strcmp0(COMMANDS[i]->name, name) == 0)
            return COMMANDS[i];
    return NULL;
}

bool program_call(const Invocation *caller, const Command *command, char *const *words,
                  GError **error)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add_many(all, "muniment", "-C", caller->archive, NULL);
    g_strv_builder_addv(all, (const char **)words);
    g_auto(Invocation) invocation = {command, g_strv_builder_end(all), run_by_net,
                                     .process = caller->process};
    return (command->run ? command->run : run_by_net)(&invocation, error);
}

char **program_take_words(Invocation *invocation)
{
    invocation->archive = g_strdup(invocation->arguments[2]);
    return invocation->arguments + 3;
}

static bool refuse_command(const char *name, GError **error)
{
    g_autofree char *typed = g_utf8_make_valid(name, -1);
    Nearest nearest = {.typed = typed};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (COMMANDS[i]->name)
            nearest_offer(&nearest, COMMANDS[i]->name);
    g_autofree char *hint =
        nearest.name ? g_strdup_printf(" (the nearest is '%s')", nearest.name) : g_strdup("");
    return fail(error, FAULT_REFUSED, "there is no command '%s'%s; 'muniment --help' lists them",
                name, hint);
}

static bool run_command(const Process *process, const char *name, char **arguments, GError **error)
{
    g_auto(Invocation) invocation = {program_command(name), arguments, run_by_net,
                                     .process = process};
    if (!invocation.command)
        return refuse_command(name, error);
    g_autofree char *title = g_strconcat("muniment ", name, NULL);
    g_set_prgname(title);
    return invocation.command->run && !process->net ? invocation.command->run(&invocation, error)
                                                    : run_by_net(&invocation, error);
}

static bool dispatch(const Process *process, GError **error)
{
    int argc = process->argc;
    char **argv = process->argv;
    const char *const *words = (const char *const *)argv + 1;
    int at = find_command_word(argc, argv);
    bool help = at < argc && g_str_equal(argv[at], "help");
    if (help && at + 1 < argc)
        return run_command(process, argv[at + 1], g_strsplit("muniment --help", " ", -1), error);
    if (at < argc && !help) {
        g_autoptr(GStrvBuilder) rest = g_strv_builder_new();
        for (int i = 0; i < argc; i++)
            if (i != at)
                g_strv_builder_add(rest, argv[i]);
        return run_command(process, argv[at], g_strv_builder_end(rest), error);
    }
    if (g_strv_contains(words, "--version"))
        print_line("muniment " MUNIMENT_VERSION " (archive format %d)", FORMAT_VERSION);
    else if (help || g_strv_contains(words, "--help") || g_strv_contains(words, "-h"))
        print_usage();
    else
        return fail(error, FAULT_REFUSED, "a command is missing; 'muniment --help' lists them");
    return true;
}

int program_run(int argc, char **argv, const NetCommand *net)
{
    prepare_process();
    g_autoptr(GError) error = NULL;
    if (dispatch(&(Process){argc, argv, net}, &error)) {
        print_flush();
        if (output_check(&error))
            return STATUS_DONE;
    }
    print_notice(fault_is(error, FAULT_INTERRUPTED)
                     ? "stopped; what was done is kept, and the same command carries on"
                     : error->message);
    return fault_is(error, FAULT_REFUSED) ? STATUS_REFUSED : STATUS_WRONG;
}
