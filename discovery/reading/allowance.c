#include "discovery/reading/allowance.h"

enum { OVERDRAFTS_MOST = 20 };

Allowance allowance_for(const WorkerSetup *setup, uint64_t size, Allowance *outer)
{
    return (Allowance){outer, setup->children, setup_unpacked_most(setup, size), 0, NULL};
}

bool allowance_take(Allowance *allowance, uint64_t items, uint64_t bytes)
{
    bytes += items * ALLOWANCE_ITEM_BYTES;
    for (Allowance *at = allowance; at; at = at->outer) {
        if (items > at->items)
            at->lack = "it, or a file that it is in, holds too many items (extract.children)";
        else if (bytes > at->bytes)
            at->lack = "it, or a file that it is in, unpacks to too much (extract.expansion)";
        at->overdrafts += at->lack != NULL;
        at->items -= MIN(items, at->items);
        at->bytes -= MIN(bytes, at->bytes);
    }
    return !allowance_lack(allowance);
}

bool allowance_is_abused(const Allowance *allowance)
{
    while (allowance && allowance->overdrafts < OVERDRAFTS_MOST)
        allowance = allowance->outer;
    return allowance;
}

const char *allowance_lack(const Allowance *allowance)
{
    while (allowance && !allowance->lack)
        allowance = allowance->outer;
    return allowance ? allowance->lack : NULL;
}
