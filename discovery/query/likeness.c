#include "discovery/query/likeness.h"

enum { SOUNDEX_DIGITS = 3 };

void spelling_set(Spelling *spelling, const char *word)
{
    for (spelling->length = 0; *word && spelling->length < SPELLING_MOST;
         word = g_utf8_next_char(word))
        spelling->letters[spelling->length++] = g_utf8_get_char(word);
}

unsigned spelling_edits(const Spelling *spelling, Slice word, unsigned most, bool swaps)
{
    const gunichar *letters = spelling->letters;
    unsigned length = spelling->length, taken = 0;
    if (word.size + most < length || word.size / 4 > length + most)
        return most + 1;
    unsigned rows[3][SPELLING_MOST + 1];
    for (unsigned i = 0; i < 3; i++)
        memset(rows[i], 0, (length + 1) * sizeof(unsigned));
    for (unsigned i = 0; i <= length; i++)
        rows[0][i] = i;
    gunichar previous = 0;
    const char *end = (const char *)word.data + word.size;
    for (const char *at = (const char *)word.data; at < end; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char_validated(at, end - at);
        const unsigned *above = rows[taken % 3], *earlier = rows[(taken + 2) % 3];
        unsigned *row = rows[++taken % 3], least = row[0] = taken;
        for (unsigned i = 1; i <= length; i++) {
            row[i] = MIN(above[i - 1] + (letters[i - 1] != letter), MIN(above[i], row[i - 1]) + 1);
            if (swaps && i > 1 && letters[i - 1] == previous && letters[i - 2] == letter)
                row[i] = MIN(row[i], earlier[i - 2] + 1);
            least = MIN(least, row[i]);
        }
        if (least > most)
            return most + 1;
        previous = letter;
    }
    return MIN(rows[taken % 3][length], most + 1);
}

unsigned soundex_of(Slice word)
{
    /* A vowel (0) parts two letters of one sound, and h or w (-) does not. */
    static const char sounds[] = "0123012-02245501262301-202";
    unsigned code = 0, digits = 0;
    char last = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (!g_ascii_islower(word.data[i]))
            return 0;
        char sound = sounds[word.data[i] - 'a'];
        if (i == 0) {
            code = word.data[0];
        } else if (sound > '0' && sound != last && digits < SOUNDEX_DIGITS) {
            code = code << 8 | (unsigned)sound;
            digits++;
        }
        if (sound != '-')
            last = sound;
    }
    return code;
}
