#include "discovery/extract/ole/storage.h"

#include "base/fault.h"

enum { DEPTH_MOST = 64 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GsfOutput, g_object_unref)

static bool write_gsf(void *stream, Slice bytes, GError **error)
{
    return gsf_output_write(stream, bytes.size, bytes.data) ||
           fail(error, FAULT_FAILED, "a part of it cannot be copied");
}

static bool copy_storage(GsfInfile *from, GsfOutfile *to, gsf_off_t *room, unsigned depth)
{
    uint8_t class[16];
    if (gsf_infile_msole_get_class_id(GSF_INFILE_MSOLE(from), class))
        gsf_outfile_msole_set_class_id(GSF_OUTFILE_MSOLE(to), class);
    bool whole = true;
    for (int i = 0, count = gsf_infile_num_children(from); i < count; i++) {
        g_autoptr(GsfInput) child = gsf_infile_child_by_index(from, i);
        if (!child || !gsf_input_name(child) || depth == DEPTH_MOST ||
            gsf_input_size(child) > *room) {
            whole = false;
            continue;
        }
        bool storage = compound_is_storage(child);
        *room -= storage ? 0 : gsf_input_size(child);
        g_autoptr(GsfOutput) copy = gsf_outfile_new_child(to, gsf_input_name(child), storage);
        whole &= storage ? copy_storage(GSF_INFILE(child), GSF_OUTFILE(copy), room, depth + 1)
                         : source_stream(source_of_gsf(child), (Sink){write_gsf, copy}, NULL);
        whole &= gsf_output_close(copy) != 0;
    }
    return whole;
}

static bool stream_storage(const void *context, Sink sink, GError **error)
{
    g_autoptr(GsfOutput) memory = gsf_output_memory_new();
    g_autoptr(GsfOutput) file = GSF_OUTPUT(gsf_outfile_msole_new(memory));
    /* Streams that share their sectors could else swell without end. */
    gsf_off_t room = (gsf_off_t)compound_file_size((GsfInfile *)context);
    bool whole = copy_storage((GsfInfile *)context, GSF_OUTFILE(file), &room, 0);
    whole &= gsf_output_close(file) != 0;
    Slice bytes = slice_of(gsf_output_memory_get_bytes(GSF_OUTPUT_MEMORY(memory)),
                           (size_t)gsf_output_size(memory));
    return sink_write(sink, bytes, error) &&
           (whole || fail(error, FAULT_DAMAGED, "a part of it is cut short or malformed"));
}

Source source_of_storage(GsfInfile *storage)
{
    return (Source){stream_storage, storage};
}
