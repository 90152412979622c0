#include "app/worker/press.h"

#include "app/worker/blocks.h"
#include "base/fault.h"
#include "discovery/extract/pages/pdf_objects.h"
#include "discovery/worker/protocol.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool set_pages(const Paper *paper, GString *pdf, unsigned *total, Print *print,
                      GError **error)
{
    g_autoptr(Pages) pages = pages_new(pdf, paper->letter, paper->title, paper->footer, *total);
    return blocks_set(pages, paper->blocks, error) &&
           pages_finish(pages, total, &print->missing, error);
}

static qpdf_oh describe_attachment(Objects *file, const Paper *paper)
{
    qpdf_oh stream = qpdf_oh_new_stream(file), none = qpdf_oh_new_null(file);
    qpdf_oh_replace_stream_data(file, stream, paper->attachment.data, paper->attachment.size, none,
                                none);
    qpdf_oh about = qpdf_oh_get_dict(file, stream), sizes = qpdf_oh_new_dictionary(file);
    g_autofree char *type = g_strconcat("/", paper->attachment_type, NULL);
    qpdf_oh_replace_key(file, sizes, "/Size",
                        qpdf_oh_new_integer(file, (long long)paper->attachment.size));
    qpdf_oh_replace_key(file, about, "/Type", qpdf_oh_new_name(file, "/EmbeddedFile"));
    qpdf_oh_replace_key(file, about, "/Subtype", qpdf_oh_new_name(file, type));
    qpdf_oh_replace_key(file, about, "/Params", sizes);

    qpdf_oh spec = qpdf_oh_parse(file, "<< /Type /Filespec /AFRelationship /Source /EF << >> >>");
    qpdf_oh name = qpdf_oh_new_unicode_string(file, paper->attachment_name);
    qpdf_oh_replace_key(file, spec, "/F", name);
    qpdf_oh_replace_key(file, spec, "/UF", name);
    qpdf_oh_replace_key(file, qpdf_oh_get_key(file, spec, "/EF"), "/F", stream);
    return qpdf_make_indirect_object(file, spec);
}

static bool attach(const Paper *paper, GString *pdf, GError **error)
{
    g_autoptr(Objects) file = objects_open(slice_of_buffer(pdf), NULL);
    if (!file)
        return fail(error, FAULT_FAILED, "its pages cannot be read back");
    qpdf_oh spec = describe_attachment(file, paper), root = qpdf_get_root(file);
    qpdf_oh names = qpdf_oh_parse(file, "<< /EmbeddedFiles << /Names [ ] >> >>");
    qpdf_oh pairs = qpdf_oh_get_key(file, qpdf_oh_get_key(file, names, "/EmbeddedFiles"), "/Names");
    qpdf_oh associated = qpdf_oh_new_array(file);
    qpdf_oh_append_item(file, pairs, qpdf_oh_new_unicode_string(file, paper->attachment_name));
    qpdf_oh_append_item(file, pairs, spec);
    qpdf_oh_append_item(file, associated, spec);
    qpdf_oh_replace_key(file, root, "/Names", names);
    qpdf_oh_replace_key(file, root, "/AF", associated);

    qpdf_init_write_memory(file);
    qpdf_set_stream_data_mode(file, qpdf_s_preserve);
    qpdf_set_object_stream_mode(file, qpdf_o_disable);
    qpdf_write(file);
    if (qpdf_has_error(file))
        return fail(error, FAULT_FAILED, "%s",
                    qpdf_get_error_full_text(file, qpdf_get_error(file)));
    size_t size = qpdf_get_buffer_length(file);
    buffer_append(g_string_truncate(pdf, 0), slice_of(qpdf_get_buffer(file), size));
    return true;
}

static bool answer(void)
{
    Paper paper;
    Print print = {0};
    unsigned total = 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) pdf = g_string_new(NULL);
    g_autoptr(GString) job = press_file_take(WORKER_SOCKET, PAPER_MEMBERS, &paper, &error);
    /* The first pass counts the pages, for their footers. */
    if (job && set_pages(&paper, NULL, &total, &print, &error) &&
        set_pages(&paper, pdf, &total, &print, &error) &&
        (!paper.attachment_name || attach(&paper, pdf, &error)))
        print.pdf = slice_of_buffer(pdf);
    else
        print.failure = error->message;
    return press_file_put(WORKER_SOCKET, PRINT_MEMBERS, &print, NULL);
}

void press_run(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Pango's threads may still be using the fonts that exit would tear down. */
    _exit(!answer());
}
