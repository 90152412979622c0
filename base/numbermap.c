#include "base/numbermap.h"

enum { BLOCK_NUMBERS = 256 };

typedef struct {
    uint32_t *values; /* NULL while all its numbers have `common` */
    uint32_t common;
} Block;

struct NumberMap {
    NumberSet *numbers;
    GArray *blocks;
};

static void block_clear(void *block)
{
    g_free(((Block *)block)->values);
}

NumberMap *numbermap_new(void)
{
    NumberMap map = {numberset_new(), g_array_new(false, true, sizeof(Block))};
    g_array_set_clear_func(map.blocks, block_clear);
    return g_memdup2(&map, sizeof map);
}

void numbermap_put(NumberMap *map, uint64_t number, uint32_t value)
{
    if (number / BLOCK_NUMBERS >= map->blocks->len)
        g_array_set_size(map->blocks, (unsigned)(number / BLOCK_NUMBERS + 1));
    Block *block = &g_array_index(map->blocks, Block, number / BLOCK_NUMBERS);
    if (!block->values && block->common && block->common != value) {
        block->values = g_new(uint32_t, BLOCK_NUMBERS);
        for (size_t i = 0; i < BLOCK_NUMBERS; i++)
            block->values[i] = block->common;
    }
    *(block->values ? &block->values[number % BLOCK_NUMBERS] : &block->common) = value;
    numberset_add(map->numbers, number);
}

uint32_t numbermap_get(const NumberMap *map, uint64_t number)
{
    if (!numberset_has(map->numbers, number))
        return 0;
    const Block *block = &g_array_index(map->blocks, Block, number / BLOCK_NUMBERS);
    return block->values ? block->values[number % BLOCK_NUMBERS] : block->common;
}

const NumberSet *numbermap_numbers(const NumberMap *map)
{
    return map->numbers;
}

NumberSet *numbermap_select(const NumberMap *map, const bool *wanted)
{
    NumberSet *found = numberset_new();
    for (uint64_t i = 0; i < map->blocks->len; i++) {
        const Block *block = &g_array_index(map->blocks, Block, i);
        for (size_t at = 0; (block->values || wanted[block->common]) && at < BLOCK_NUMBERS; at++)
            if (!block->values || wanted[block->values[at]])
                numberset_add(found, i * BLOCK_NUMBERS + at);
    }
    numberset_intersect(found, map->numbers);
    return found;
}

void numbermap_free(NumberMap *map)
{
    numberset_free(map->numbers);
    g_array_unref(map->blocks);
    g_free(map);
}
