#include "app/cli/output/space_output.h"

#include "base/size.h"

Json *containers_json(const GArray *containers, uint64_t cap, bool volumes)
{
    Json *array = json_array();
    for (unsigned i = 0; i < containers->len; i++) {
        const Container *container = &g_array_index(containers, Container, i);
        Json *object = json_object();
        json_put(object, "name", json_of_bytes(container->name));
        json_put(object, "bytes", json_of_count(container->size));
        json_put(object, "above_cap", json_boolean(container->size > cap));
        if (volumes)
            json_put(object, "sealed", json_boolean(container->sealed));
        json_array_append_new(array, object);
    }
    return array;
}

static const char *remark(const Container *container, uint64_t cap, bool volume)
{
    bool above = container->size > cap;
    if (!volume)
        return above ? ", above it" : "";
    if (container->sealed)
        return above ? ", sealed; filled under an earlier cap" : ", sealed";
    return above ? ", takes no more; the next commit seals it" : ", open";
}

void containers_lines(const GArray *containers, uint64_t cap, bool volumes, GPtrArray *lines)
{
    for (unsigned i = 0; i < containers->len; i++) {
        const Container *container = &g_array_index(containers, Container, i);
        g_ptr_array_add(lines, g_strdup_printf("  %-20s %9s %4.0f%% of the cap%s", container->name,
                                               size_text(container->size).text,
                                               100 * (double)container->size / (double)cap,
                                               remark(container, cap, volumes)));
    }
}
