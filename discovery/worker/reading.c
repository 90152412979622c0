#include "discovery/worker/reading.h"

#include "base/timestamp.h"

static void property_free(void *data)
{
    Property *property = data;
    g_free(property->name);
    g_free(property->value);
    g_free(property);
}

Reading *reading_new(const char *scratch)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){
        .type = g_strdup("application/octet-stream"),
        .date = TIMESTAMP_UNKNOWN,
        .properties = g_ptr_array_new_with_free_func(property_free),
        .text = spool_new(scratch),
    };
    return reading;
}

void reading_add_property(Reading *reading, const char *name, const char *value)
{
    Property *property = g_new(Property, 1);
    *property = (Property){g_strdup(name), g_strdup(value)};
    g_ptr_array_add(reading->properties, property);
}

void reading_set_reason(Reading *reading, const char *reason, const char *message)
{
    if (reading->reason)
        return;
    reading->reason = g_strdup(reason);
    reading->message = g_strdup(message);
}

void reading_free(Reading *reading)
{
    g_free(reading->type);
    g_free(reading->extractor);
    g_ptr_array_unref(reading->properties);
    g_free(reading->reason);
    g_free(reading->message);
    spool_free(reading->text);
    g_free(reading);
}
