#include "discovery/extract/text/delimited.h"

enum { JUDGED = 4096, RECORDS_MOST = 12, UNPARTED_MOST = 4 };

/* A table has a separator so early, and prose is not searched further for one. */
enum { LEAD_MOST = 200 };

static const char SEPARATORS[] = "\t;,|";
enum { KINDS = sizeof SEPARATORS - 1 };

typedef struct {
    unsigned counts[RECORDS_MOST][KINDS];
    size_t records;
} Tally;

/*
 * Takes one record off `rest`, and counts the separators that are outside quotes. False if there
 * is none among its first `lead` bytes.
 */
static bool take_record(Slice *rest, size_t lead, unsigned counts[KINDS])
{
    static const uint8_t marks[256] = {
        ['\t'] = 1, [';'] = 2, [','] = 3, ['|'] = 4, ['"'] = 5, ['\n'] = 6, ['\r'] = 6};
    enum { QUOTE = 5, END = 6 };
    bool quoted = false, parted = false;
    size_t i = 0;
    for (; i < rest->size && (parted || i < lead); i++) {
        unsigned mark = marks[rest->data[i]];
        if (mark == 0)
            continue;
        quoted ^= mark == QUOTE;
        if (quoted || mark == QUOTE)
            continue;
        if (mark == END)
            break;
        /* Prose has a space after its commas, and programs indent lines and end them in marks. */
        uint8_t next = i + 1 < rest->size ? rest->data[i + 1] : '\n';
        if (counts[mark - 1] || (next != ' ' && marks[next] != END && rest->data[0] != '\t')) {
            counts[mark - 1]++;
            parted = true;
        }
    }
    *rest = slice_from(*rest, MIN(i + 1, rest->size));
    return parted;
}

/* A title or a total may differ from the rest. */
static bool is_regular(const Tally *tally, size_t kind)
{
    unsigned usual = tally->counts[(tally->records - 1) / 2][kind];
    size_t alike = 0;
    for (size_t i = 0; i < tally->records; i++)
        alike += tally->counts[i][kind] == usual;
    return usual && alike >= (usual > 1 ? 2 : 3) && alike * 3 >= tally->records * 2;
}

const char *delimited_type(Slice head)
{
    Tally tally = {0};
    Slice rest = slice_first(head, JUDGED);
    for (size_t unparted = 0; rest.size && tally.records < RECORDS_MOST;) {
        bool empty = rest.data[0] < ' ' && rest.data[0] != '\t';
        size_t taken = (size_t)(rest.data - head.data);
        if (!tally.records && taken >= LEAD_MOST)
            return NULL;
        if (empty)
            rest = slice_from(rest, 1);
        else if (take_record(&rest, tally.records ? JUDGED : LEAD_MOST - taken,
                             tally.counts[tally.records]))
            tally.records++;
        else if (++unparted > UNPARTED_MOST)
            return NULL;
    }
    for (size_t kind = 0; kind < KINDS && tally.records; kind++)
        if (is_regular(&tally, kind))
            return SEPARATORS[kind] == '\t' ? "text/tab-separated-values" : "text/csv";
    return NULL;
}
