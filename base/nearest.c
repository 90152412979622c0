#include "base/nearest.h"

#include "base/name.h"

#include <stdbool.h>
#include <string.h>

enum { LENGTH_MOST = 256, PART_LEAST = 3 };

/* Two neighbours that are swapped are one edit. */
static size_t edits_between(const char *typed, const char *name)
{
    size_t rows[3][LENGTH_MOST + 1] = {0}, length = MIN(strlen(typed), LENGTH_MOST), at = 0;
    for (size_t i = 0; i <= length; i++)
        rows[0][i] = i;
    for (; name[at]; at++) {
        size_t *row = rows[(at + 1) % 3], *above = rows[at % 3], *older = rows[(at + 2) % 3];
        row[0] = at + 1;
        for (size_t i = 1; i <= length; i++) {
            row[i] = MIN(above[i - 1] + (typed[i - 1] != name[at]), MIN(above[i], row[i - 1]) + 1);
            if (at && i > 1 && typed[i - 1] == name[at - 1] && typed[i - 2] == name[at])
                row[i] = MIN(row[i], older[i - 2] + 1);
        }
    }
    return rows[at % 3][length];
}

void nearest_offer(Nearest *nearest, const char *name)
{
    g_autofree char *typed = name_folded(nearest->typed), *offered = name_folded(name);
    size_t edits = edits_between(typed, offered), length = strlen(typed);
    bool near = edits <= MAX(MIN(length / 2, 2), length / 4) ||
                (length >= PART_LEAST && strstr(offered, typed));
    if (near && (!nearest->name || edits < nearest->edits))
        *nearest = (Nearest){nearest->typed, name, edits};
}
