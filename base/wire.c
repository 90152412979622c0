#include "base/wire.h"

enum { TYPE_NUMBER = 0, TYPE_BYTES = 2 };

void wire_put_number(GString *out, unsigned field, uint64_t value)
{
    varint_append(out, (uint64_t)field << 3 | TYPE_NUMBER);
    varint_append(out, value);
}

void wire_put_bytes(GString *out, unsigned field, Slice value)
{
    varint_append(out, (uint64_t)field << 3 | TYPE_BYTES);
    varint_append(out, value.size);
    buffer_append(out, value);
}

void wire_put_text(GString *out, unsigned field, const char *value)
{
    if (value)
        wire_put_bytes(out, field, slice_of(value, strlen(value) + 1));
}

static bool take_field(Wire *wire)
{
    uint64_t key = 0, value = 0;
    if (!varint_take(&wire->rest, &key) || key > UINT32_MAX || !varint_take(&wire->rest, &value))
        return false;
    wire->field = (unsigned)(key >> 3);
    if ((key & 7) == TYPE_NUMBER) {
        wire->number = value;
        wire->bytes = (Slice){0};
        return true;
    }
    if ((key & 7) != TYPE_BYTES || value > wire->rest.size)
        return false;
    wire->number = 0;
    wire->bytes = slice_first(wire->rest, value);
    wire->rest = slice_from(wire->rest, value);
    return true;
}

bool wire_next(Wire *wire)
{
    if (wire->broken || wire->rest.size == 0)
        return false;
    wire->broken = !take_field(wire);
    return !wire->broken;
}

const char *wire_text(Wire *wire)
{
    Slice bytes = wire->bytes;
    if (bytes.size && memchr(bytes.data, 0, bytes.size) == bytes.data + bytes.size - 1)
        return (const char *)bytes.data;
    wire->broken = true;
    return "";
}
