/* Makes a seeded corpus, or a slice of it. tests/bench/generated.py describes it. */
#include "base/fault.h"
#include "base/file.h"
#include "tests/bench/generator/correspondence.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum { DAY = 86400, FILES_IN_FOLDER = 100, MESSAGE_WORDS = 100, BUFFERED = 1 << 20 };

typedef struct {
    int seed, count, words, people, first_year, years, message_percent, round, edited_percent;
    int first_custodian, custodians, only_year;
    bool mailboxes;
    const char *out;
    Prose *prose;
    uint64_t files, messages, attachments, bytes;
} Corpus;

/* What one custodian has from one year. */
typedef struct {
    const char *folder;
    int year;
    uint32_t count;
    Dice dice;
    Correspondence *mail;
} Cell;

static time_t year_start(int year)
{
    return timegm(&(struct tm){.tm_year = year - 1900, .tm_mday = 1});
}

/* Later numbers have later times. */
static time_t time_of(const Cell *cell, uint32_t number, Dice *dice)
{
    time_t start = year_start(cell->year), length = year_start(cell->year + 1) - start;
    return start + (length * number + dice_below(dice, (uint32_t)length)) / cell->count;
}

static int create(Corpus *corpus, const char *path, GError **error)
{
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, file = open(path, flags, 0644);
    if (file < 0 && errno == ENOENT) {
        g_autofree char *folder = g_path_get_dirname(path);
        file = g_mkdir_with_parents(folder, 0755) < 0 ? -1 : open(path, flags, 0644);
    }
    if (file < 0)
        fault_set_errno(error, "cannot create %s", path);
    corpus->files++;
    return file;
}

static bool flush(Corpus *corpus, int file, const char *path, GString *text, time_t modified,
                  GError **error)
{
    if (!file_write(file, (Slice){(const uint8_t *)text->str, text->len}, path, error))
        return false;
    corpus->bytes += text->len;
    g_string_truncate(text, 0);
    struct timespec times[] = {{.tv_sec = modified}, {.tv_sec = modified}};
    return futimens(file, times) == 0 || fail_errno(error, "cannot date %s", path);
}

static bool make_mailbox(Corpus *corpus, Cell *cell, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%d.mbox", cell->folder, cell->year);
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(Fd) file = create(corpus, path, error);
    for (uint32_t number = 0; file >= 0 && number < cell->count; number++) {
        time_t sent = time_of(cell, number, &cell->dice);
        corpus->attachments += correspondence_write_entry(cell->mail, &cell->dice, sent, text);
        corpus->messages++;
        if ((text->len >= BUFFERED || number + 1 == cell->count) &&
            !flush(corpus, file, path, text, sent, error))
            return false;
    }
    return file >= 0;
}

static bool is_edited(const Corpus *corpus, Dice file, int round)
{
    Dice dice = dice_for(file, (uint64_t)round);
    return dice_percent(&dice, (uint32_t)corpus->edited_percent);
}

/* Each round that chose the file has added a passage before one of its lines. */
static void write_document(const Corpus *corpus, Dice file, Dice *dice, time_t *modified,
                           GString *text)
{
    size_t size = prose_size(corpus->prose, dice, (unsigned)corpus->words);
    prose_title(corpus->prose, dice, text);
    g_string_append(text, "\n\n");
    prose_write(corpus->prose, dice, size - MIN(size, text->len), text);
    for (int round = 1; round <= corpus->round; round++) {
        if (!is_edited(corpus, file, round))
            continue;
        g_autoptr(GString) passage = g_string_new(NULL);
        prose_write(corpus->prose, dice, size / 20, passage);
        const char *line_end = strchr(text->str + dice_below(dice, (uint32_t)text->len), '\n');
        g_string_insert(text, line_end + 1 - text->str, passage->str);
        *modified += 1 + dice_below(dice, 60 * DAY);
    }
}

static bool make_file(Corpus *corpus, const Cell *cell, uint32_t number, GError **error)
{
    Dice own = dice_for(cell->dice, number), dice = dice_for(own, 0);
    bool message = dice_percent(&dice, (uint32_t)corpus->message_percent);
    if (corpus->round && (message || !is_edited(corpus, own, corpus->round)))
        return true;
    time_t modified = time_of(cell, number, &dice);
    g_autoptr(GString) text = g_string_new(NULL);
    if (message)
        corpus->attachments += correspondence_write(cell->mail, &dice, modified, text);
    else
        write_document(corpus, own, &dice, &modified, text);
    corpus->messages += message;
    g_autofree char *path =
        g_strdup_printf("%s/%d/%03u/%06u.%s", cell->folder, cell->year, number / FILES_IN_FOLDER,
                        number, message ? "eml" : "txt");
    g_auto(Fd) file = create(corpus, path, error);
    return file >= 0 && flush(corpus, file, path, text, modified, error);
}

static bool make_cell(Corpus *corpus, int custodian, int year, GError **error)
{
    int cells = corpus->people * corpus->years;
    int place = (year - corpus->first_year) * corpus->people + custodian;
    g_autofree char *name = correspondent_name((unsigned)custodian);
    g_autofree char *folder = g_build_filename(corpus->out, name, NULL);
    g_autoptr(Correspondence) mail =
        correspondence_new(corpus->prose, (unsigned)custodian,
                           corpus->words ? (unsigned)corpus->words : MESSAGE_WORDS);
    Dice kind = dice_for((Dice){(uint64_t)corpus->seed}, corpus->mailboxes);
    Cell cell = {folder, year, (uint32_t)(corpus->count / cells + (place < corpus->count % cells)),
                 dice_for(dice_for(kind, (uint64_t)custodian), (uint64_t)year), mail};
    if (corpus->mailboxes)
        return cell.count == 0 || make_mailbox(corpus, &cell, error);
    for (uint32_t number = 0; number < cell.count; number++)
        if (!make_file(corpus, &cell, number, error))
            return false;
    return true;
}

static bool read_options(Corpus *corpus, int *argc, char ***argv, GError **error)
{
#define NUMBER(name, field, help)                                                                  \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_INT, &corpus->field, help, "N"                                    \
    }
    const GOptionEntry entries[] = {
        NUMBER("seed", seed, "The same seed and text give the same bytes (1)"),
        NUMBER("count", count, "Files or messages in the whole corpus"),
        NUMBER("words", words, "Their mean length (100 for a message, else as in TEXT)"),
        NUMBER("people", people, "Custodians in the whole corpus (200)"),
        NUMBER("first-year", first_year, "Of the whole corpus (2018)"),
        NUMBER("years", years, "Of the whole corpus (7)"),
        NUMBER("message-percent", message_percent, "Of a share's files, single messages (10)"),
        NUMBER("round", round, "Write only the files that this round of edits changes"),
        NUMBER("edited-percent", edited_percent, "Of the text files, in each round (10)"),
        NUMBER("first-custodian", first_custodian, "Of the slice to make (0)"),
        NUMBER("custodians", custodians, "In the slice to make (all the rest)"),
        NUMBER("only-year", only_year, "Of the slice to make"),
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("share|mailboxes TEXT OUT");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, argc, argv, error))
        return false;
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (*(int *)entry->arg_data < 0)
            return fail(error, FAULT_REFUSED, "--%s cannot be negative", entry->long_name);
    corpus->mailboxes = *argc > 1 && g_str_equal((*argv)[1], "mailboxes");
    if (*argc != 4 || !(corpus->mailboxes || g_str_equal((*argv)[1], "share")))
        return fail(error, FAULT_REFUSED, "give 'share' or 'mailboxes', TEXT and OUT");
    if (!corpus->count || !corpus->years || corpus->years > 100)
        return fail(error, FAULT_REFUSED, "give a --count, and 1 to 100 --years");
    if (corpus->people > CORRESPONDENTS || corpus->first_custodian >= corpus->people)
        return fail(error, FAULT_REFUSED,
                    "--people must be above --first-custodian, and at most %d", CORRESPONDENTS);
    corpus->out = (*argv)[3];
    return true;
}

static bool make(Corpus *corpus, int argc, char **argv, GError **error)
{
    if (!read_options(corpus, &argc, &argv, error))
        return false;
    g_autoptr(Prose) prose = corpus->prose = prose_learn(argv[2], error);
    if (!prose)
        return false;
    int end =
        corpus->first_custodian + MIN(corpus->custodians, corpus->people - corpus->first_custodian);
    for (int custodian = corpus->first_custodian; custodian < end; custodian++)
        for (int year = corpus->first_year; year < corpus->first_year + corpus->years; year++)
            if ((!corpus->only_year || year == corpus->only_year) &&
                !make_cell(corpus, custodian, year, error))
                return false;
    return true;
}

int main(int argc, char **argv)
{
    Corpus corpus = {.seed = 1,
                     .people = 200,
                     .first_year = 2018,
                     .years = 7,
                     .message_percent = 10,
                     .edited_percent = 10,
                     .custodians = CORRESPONDENTS};
    g_autoptr(GError) error = NULL;
    if (!make(&corpus, argc, argv, &error)) {
        fprintf(stderr, "generate: %s\n", error->message);
        return 1;
    }
    printf("{\"files\": %" PRIu64 ", \"messages\": %" PRIu64 ", \"attachments\": %" PRIu64
           ", \"bytes\": %" PRIu64 "}\n",
           corpus.files, corpus.messages, corpus.attachments, corpus.bytes);
    return 0;
}
