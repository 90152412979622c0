#include "discovery/extract/text/text.h"

#include "discovery/extract/extractor.h"
#include "discovery/extract/text/blocks.h"
#include "discovery/extract/text/delimited.h"
#include "discovery/extract/text/encoded.h"

enum { LINE_START = 48, STRIDE = 32 };

/* Lines that start a block whose words cannot be seen. */
typedef struct {
    const char *start;
    const char *reason; /* NULL if blocks_read can decode it */
    const char *what;
} Block;

static const Block BLOCKS[] = {
    {"-----BEGIN PGP MESSAGE-----", REASON_ENCRYPTED, "a PGP message"},
    {"-----BEGIN AGE ENCRYPTED FILE-----", REASON_ENCRYPTED, "an encrypted file"},
    {"-----BEGIN PKCS7-----", REASON_UNSUPPORTED, "a PKCS #7 message"},
    {"-----BEGIN CMS-----", REASON_UNSUPPORTED, "a CMS message"},
    {"Content-Transfer-Encoding:", NULL, NULL},
    {"begin ", NULL, NULL},
    {"begin-base64 ", NULL, NULL},
    {"=ybegin ", REASON_UNSUPPORTED, "a yEnc file"},
    {"(This file must be converted with BinHex", REASON_UNSUPPORTED, "a BinHex file"},
};

/* Watches the starts of lines as the text goes by. */
typedef struct {
    Output *output; /* NULL to watch only */
    bool flowed;
    bool space; /* one is held back, in flowed text */
    uint8_t line[LINE_START];
    size_t line_size;
    const Block *block; /* the first that has a reason */
    bool cut_mark;
    bool encoded; /* it may hold files */
} Reader;

/* The first letters of BLOCKS, in a form that the compiler can test 16 at a time. */
static uint8_t may_start_block(uint8_t c)
{
    uint8_t lower = c | 0x20;
    return (uint8_t)((lower == 'b') | (lower == 'c') | (c == '-') | (c == '(') | (c == '='));
}

static void look_at_line(Reader *reader, Slice line)
{
    if (line.size == 0 || !may_start_block(line.data[0]))
        return;
    for (const Block *block = BLOCKS; block < BLOCKS + G_N_ELEMENTS(BLOCKS); block++) {
        if ((block->start[0] | 0x20) != (line.data[0] | 0x20) ||
            !slice_starts_any_case(line, block->start))
            continue;
        reader->encoded |= !block->reason;
        if (block->reason && !reader->block)
            reader->block = block;
    }
}

static bool stride_may_have_block(const uint8_t *text)
{
    uint8_t found = 0;
    for (size_t i = 0; i < STRIDE; i++)
        found |= (uint8_t)((text[i] == '\n') & may_start_block(text[i + 1]));
    return found;
}

/* Keeps the start of the line that a piece ends in, since the next piece may complete a mark. */
static void extend_line(Reader *reader, Slice text)
{
    Slice more = slice_first(text, LINE_START - reader->line_size);
    memcpy(reader->line + reader->line_size, more.data, more.size);
    reader->line_size += more.size;
    look_at_line(reader, slice_of(reader->line, reader->line_size));
}

static void watch(Reader *reader, Slice text)
{
    extend_line(reader, text);
    /* A piece may end within the mark of a `data:` address. */
    reader->encoded |= slice_holds(text, ";base64,") || reader->cut_mark;
    reader->cut_mark =
        slice_holds(slice_from(text, text.size - MIN(text.size, strlen(";base64"))), ";");
    for (size_t at = 0; at < text.size; at += STRIDE) {
        if (text.size - at > STRIDE && !stride_may_have_block(text.data + at))
            continue;
        for (size_t i = at; i < MIN(at + STRIDE, text.size); i++)
            if (text.data[i] == '\n')
                look_at_line(reader, slice_from(text, i + 1));
    }
    const uint8_t *last = memrchr(text.data, '\n', text.size);
    if (last) {
        reader->line_size = 0;
        extend_line(reader, slice_from(text, (size_t)(last - text.data) + 1));
    }
}

static void put_flowed(Reader *reader, Slice text)
{
    g_autoptr(GString) joined = g_string_sized_new(text.size + 1);
    for (size_t i = 0; i < text.size; i++) {
        char c = (char)text.data[i];
        if (reader->space && c == '\r')
            continue;
        if (reader->space && c != '\n')
            g_string_append_c(joined, ' ');
        if (c != ' ' && !(reader->space && c == '\n'))
            g_string_append_c(joined, c);
        reader->space = c == ' ';
    }
    output_text(reader->output, slice_of_buffer(joined));
}

static bool read_piece(void *context, Slice text, G_GNUC_UNUSED GError **error)
{
    Reader *reader = context;
    watch(reader, text);
    if (reader->flowed)
        put_flowed(reader, text);
    else if (reader->output)
        output_text(reader->output, text);
    return true;
}

static bool run(Reader reader, Source source, const Charset *charset, Output *output,
                GError **error)
{
    if (!charset_decode(source, charset, (Sink){read_piece, &reader}, output, error))
        return false;
    if (reader.block)
        output_reason(output, reader.block->reason, "it holds %s", reader.block->what);
    return !reader.encoded || blocks_read(source, charset, output, error);
}

bool text_read(Source source, const Charset *charset, bool flowed, Output *output, GError **error)
{
    return run((Reader){.output = output, .flowed = flowed}, source, charset, output, error);
}

bool text_read_input(const Input *input, Output *output, GError **error)
{
    Source source = source_of_input(input);
    Charset charset;
    if (!charset_detect(source, input->charset, &charset, error))
        return false;
    bool verbatim = charset.exact && output_verbatim(output, input);
    return run((Reader){.output = verbatim ? NULL : output}, source, &charset, output, error);
}

static Match match_text(const Input *input)
{
    return charset_is_text(input->head, input->charset) ? MATCH_TEXT : MATCH_NONE;
}

static bool is_postscript(const Input *input)
{
    return slice_starts(input->head, "%!PS");
}

static const char *identify_text(const Input *input)
{
    return is_postscript(input) ? "application/postscript" : delimited_type(input->head);
}

static bool find_files(void *finder, Slice text, G_GNUC_UNUSED GError **error)
{
    encoded_finder_write(finder, text);
    return true;
}

static bool read_base64(const Input *input, Output *output, GError **error)
{
    EncodedFinder finder = {.output = output, .text = output_text_sink(output)};
    Charset charset;
    bool read = charset_detect(source_of_input(input), input->charset, &charset, error) &&
                charset_decode(source_of_input(input), &charset, (Sink){find_files, &finder},
                               output, error);
    encoded_finder_finish(&finder);
    return read;
}

static bool extract_text(const Input *input, Output *output, GError **error)
{
    if (encoded_starts_file(input->head))
        return read_base64(input, output, error);
    if (is_postscript(input))
        output_reason(output, REASON_UNSUPPORTED,
                      "there is no reader for PostScript, so it was read as plain text");
    return text_read_input(input, output, error);
}

const Extractor extractor_text = {
    .name = "text",
    .version = 3,
    .type = "text/plain",
    .quick = true,
    .match = match_text,
    .identify = identify_text,
    .extract = extract_text,
};
