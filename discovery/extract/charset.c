#include "discovery/extract/charset.h"

#include "base/fault.h"
#include "base/size.h"
#include "discovery/extract/magic.h"
#include "discovery/worker/utf8.h"

#include <errno.h>
#include <uchardet.h>

enum { SAMPLE_MOST = 64 * 1024, JUDGED = 8 * 1024, ESCAPE = 0x1b };

static const char UTF8[] = "UTF-8";
static const char BOM[] = "\xef\xbb\xbf";
static const char WESTERN[] = "CP1252";

typedef struct _GIConv Converter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Converter, g_iconv_close)
typedef struct uchardet Detector;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Detector, uchardet_delete)

static Converter *converter_from(const char *name)
{
    GIConv converter = g_iconv_open(UTF8, name);
    return (intptr_t)converter == -1 ? NULL : converter;
}

void charset_preload(void)
{
    static const char names[] =
        "UTF-7 UTF-16LE UTF-32LE CP874 CP932 CP949 CP1250 CP1251 CP1252 CP1253 CP1254 CP1255 "
        "CP1256 CP1257 CP1258 CP437 CP850 CP852 CP855 CP866 ISO-8859-1 ISO-8859-2 ISO-8859-3 "
        "ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 ISO-8859-9 ISO-8859-10 "
        "ISO-8859-13 ISO-8859-15 ISO-8859-16 KOI8-R KOI8-U MACINTOSH MAC-CYRILLIC GB18030 GBK "
        "BIG5 SHIFT_JIS EUC-JP EUC-JP-MS IBM037 EUC-KR EUC-TW ISO-2022-JP ISO-2022-JP-2 "
        "ISO-2022-KR ISO-2022-CN";
    static GPtrArray *kept;
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    kept = g_ptr_array_new();
    for (char **name = list; *name; name++)
        g_ptr_array_add(kept, converter_from(*name));
}

const char *charset_meant(const char *name)
{
    static const char *const pairs[][2] = {
        {"iso-8859-1", WESTERN},
        {"latin1", WESTERN},
        {"iso-8859-9", "CP1254"},
        {"iso-8859-8-i", "ISO-8859-8"},
        {"tis-620", "CP874"},
        {"windows-874", "CP874"},
        {"gb2312", "GB18030"},
        {"gbk", "GB18030"},
        {"euc-kr", "CP949"},
        {"ks_c_5601-1987", "CP949"},
        {"shift_jis", "CP932"},
        {"x-sjis", "CP932"},
        {"iso-2022-jp", "ISO-2022-JP-2"},
        {"unicode-1-1-utf-7", "UTF-7"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_ascii_strcasecmp(name, pairs[i][0]) == 0)
            return pairs[i][1];
    return name;
}

static bool adopt(Charset *charset, const char *name)
{
    /* After a slash iconv takes options, one of which drops bytes silently. */
    if (!name || !*name || strchr(name, '/') || strlen(name) >= sizeof charset->name)
        return false;
    g_autoptr(Converter) converter = converter_from(charset_meant(name));
    if (converter)
        g_strlcpy(charset->name, charset_meant(name), sizeof charset->name);
    return converter != NULL;
}

static bool is_named(const char *declared, const char *prefix)
{
    return slice_starts_any_case(slice_of_text(declared), prefix);
}

bool charset_is_wide(const char *name)
{
    return is_named(name, "utf-16") || is_named(name, "utf-32") || is_named(name, "ucs") ||
           (is_named(name, "unicode") && !is_named(name, "unicode-1"));
}

/* Not NUL, and none that a terminal or an encoding gives a meaning in text. */
static bool is_odd_control(unsigned c)
{
    return (c > 0 && c < 7) || (c > 0x0f && c < 0x1a) || (c > ESCAPE && c < ' ');
}

/* What a pass over the bytes finds, reading them as UTF-8. */
typedef struct {
    uint64_t size, wide, bad, nuls, controls;
    uint64_t spaced; /* letters between NULs, as in a stretch of UTF-16 */
    uint8_t last;
} Survey;

static void count_clean(Survey *survey, Slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        survey->wide += text.data[i] >= 0xc0;
        survey->controls += is_odd_control(text.data[i]);
    }
}

static void survey_bytes(Survey *survey, Slice bytes)
{
    survey->size += bytes.size;
    while (bytes.size) {
        size_t clean = bytes.data[0] ? clean_text_size(bytes) : 0;
        count_clean(survey, slice_first(bytes, clean));
        if (clean == 1 && !survey->last && bytes.size > 1 && !bytes.data[1])
            survey->spaced++;
        if (!clean)
            ++*(bytes.data[0] ? &survey->bad : &survey->nuls);
        size_t step = MAX(clean, 1);
        survey->last = bytes.data[step - 1];
        bytes = slice_from(bytes, step);
    }
}

static bool survey_is_binary(const Survey *survey)
{
    uint64_t odd = survey->controls + (survey->bad ? MIN(survey->nuls, survey->bad) : 0);
    return (survey->size && survey->nuls == survey->size) ||
           (odd > 2 && odd * 50 > survey->size - survey->nuls);
}

static bool looks_like_utf16(Slice head, size_t low, const Survey *survey)
{
    size_t units = head.size / 2, ascii = 0, mirrored = 0, odd = 0;
    for (size_t i = 0; i < units; i++) {
        unsigned unit = head.data[2 * i + low] | (unsigned)head.data[2 * i + 1 - low] << 8;
        ascii += unit >= '\t' && unit < 0x7f;
        mirrored += unit && !(unit & 0xff);
        odd += !unit || is_odd_control(unit) || (unit >= 0xe000 && unit < 0xf900);
    }
    if (ascii <= 2 * mirrored || odd > 1 + units / 100)
        return false;
    /* Other scripts have few ASCII characters, but then the bytes make poor UTF-8. */
    return (units > 1 && ascii * 4 >= units * 3) ||
           (ascii * 64 >= units && (survey->bad + survey->controls) * 8 >= head.size);
}

/* UTF-16 or UTF-32, with or without a BOM; else NULL. */
static const char *wide_encoding(Slice head, const char *declared)
{
    if (slice_equal(slice_first(head, 4), slice_of("\xff\xfe\0\0", 4)))
        return "UTF-32LE";
    if (slice_equal(slice_first(head, 4), slice_of("\0\0\xfe\xff", 4)))
        return "UTF-32BE";
    if (slice_starts(head, "\xff\xfe"))
        return "UTF-16LE";
    if (slice_starts(head, "\xfe\xff"))
        return "UTF-16BE";
    if (text_is_clean(head))
        return NULL;
    Survey survey = {0};
    survey_bytes(&survey, head);
    if (looks_like_utf16(head, 0, &survey))
        return "UTF-16LE";
    if (looks_like_utf16(head, 1, &survey))
        return "UTF-16BE";
    if (is_named(declared, "utf-16"))
        return is_named(declared, "utf-16le") ? "UTF-16LE" : "UTF-16BE";
    return NULL;
}

bool charset_is_text(Slice head, const char *declared)
{
    head = text_first(head, JUDGED);
    if (text_is_clean(head))
        return true;
    Survey survey = {0};
    survey_bytes(&survey, head);
    /* Some marks are plain letters, with which a text in a legacy encoding can start. */
    if (survey.nuls + survey.controls && magic_type(head))
        return false;
    return !survey_is_binary(&survey) || wide_encoding(head, declared);
}

/* The first pass, which is all that most files need. */
typedef struct {
    bool unclean;
    bool shifts; /* it has the escapes of ISO 2022 */
    bool bom, escapes;
    bool started;
} Glance;

static bool glance_at(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Glance *glance = context;
    glance->bom |= !glance->started && slice_starts(bytes, BOM);
    glance->started = true;
    glance->unclean = glance->unclean || !text_is_clean(bytes);
    glance->escapes = glance->escapes || memchr(bytes.data, ESCAPE, bytes.size);
    glance->shifts |=
        glance->escapes && (slice_holds(bytes, "\x1b$B") || slice_holds(bytes, "\x1b$@") ||
                            slice_holds(bytes, "\x1b$)"));
    return true;
}

typedef struct {
    Survey survey;
    GString *head;
    GString *sample; /* the lines that tell encodings apart, however late they come */
} Study;

static bool is_telling(Slice line)
{
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] >= 0x80 || line.data[i] == ESCAPE)
            return true;
    return false;
}

static bool study_bytes(void *context, Slice bytes, G_GNUC_UNUSED GError **error)
{
    Study *study = context;
    buffer_append(study->head, slice_first(bytes, JUDGED - study->head->len));
    survey_bytes(&study->survey, bytes);
    while (bytes.size && study->sample->len < SAMPLE_MOST) {
        Slice rest = bytes;
        if (is_telling(slice_take_line(&bytes)))
            buffer_append(study->sample, slice_first(rest, rest.size - bytes.size));
    }
    return true;
}

static bool stream_joined(Source source, Sink sink, GError **error)
{
    TextJoiner joiner = {.next = sink};
    return source_stream(source, text_joiner_sink(&joiner), error) &&
           text_joiner_finish(&joiner, error);
}

/*
 * Whether all that is not ASCII is Windows' typography, or letters of the names that English has.
 * uchardet has no model of English, and takes such text for Central European.
 */
static bool is_plainly_western(const GString *sample)
{
    static const char usual[] =
        "\x80\x85\x91\x92\x93\x94\x95\x96\x97\x99\xa0\xa3\xa7\xa9\xae\xb0\xb7"
        "\xbd\xc9\xdf\xe1\xe4\xe7\xe9\xeb\xed\xf1\xf3\xf6\xfa\xfc";
    for (size_t i = 0; i < sample->len; i++) {
        char c = sample->str[i];
        if (c == ESCAPE || (c & 0x80 && !strchr(usual, c)))
            return false;
    }
    return true;
}

/* As mainframes export it. uchardet does not know it. Its space is ASCII's at sign. */
static bool is_ebcdic(const GString *sample)
{
    size_t spaces = 0, high = 0;
    for (size_t i = 0; i < sample->len; i++) {
        /* The wide spaces of Shift JIS and Big5 end in that byte too. */
        spaces += i && sample->str[i] == '@' && !strchr("\x81\xa1", sample->str[i - 1]);
        high += (uint8_t)sample->str[i] >> 7;
    }
    return spaces > 3 && spaces * 50 > sample->len && (spaces + high) * 4 > sample->len * 3 &&
           !memchr(sample->str, ' ', sample->len) && !strpbrk(sample->str, "ABCDEFGH");
}

static bool adopt_guess(Charset *charset, const GString *sample)
{
    if (is_ebcdic(sample))
        return adopt(charset, "IBM037");
    if (is_plainly_western(sample))
        return adopt(charset, WESTERN);
    g_autoptr(Detector) detector = uchardet_new();
    uchardet_handle_data(detector, sample->str, sample->len);
    uchardet_data_end(detector);
    const char *name = uchardet_get_charset(detector);
    return !is_named(name, "ascii") && adopt(charset, name);
}

static void choose(Charset *charset, const Study *study, bool shifts, const char *declared)
{
    const Survey *survey = &study->survey;
    const char *wide = wide_encoding(slice_of_buffer(study->head), declared);
    if (wide) {
        charset->doubtful = !adopt(charset, wide);
        return;
    }
    charset->binary = survey_is_binary(survey);
    charset->doubtful = survey->spaced > 3;
    bool seven_bit = !survey->bad && !survey->wide;
    if (charset->binary || (survey->bad <= survey->wide && !(shifts && seven_bit)))
        return;
    bool belied = is_named(declared, "utf") || is_named(declared, "us-ascii") ||
                  charset_is_wide(declared) || (seven_bit && !is_named(declared, "iso-2022"));
    if (!(!belied && adopt(charset, declared)) && !adopt_guess(charset, study->sample))
        charset->doubtful = true;
}

bool charset_detect(Source source, const char *declared, Charset *charset, GError **error)
{
    *charset = (Charset){.name = "UTF-8"};
    Glance glance = {0};
    if (!stream_joined(source, (Sink){glance_at, &glance}, error))
        return false;
    if (!glance.unclean && !glance.shifts) {
        /* These two look like ASCII. */
        if (declared && (is_named(charset_meant(declared), "utf-7") || is_named(declared, "hz")))
            charset->doubtful = !adopt(charset, declared);
        else
            charset->exact = !glance.bom && !glance.escapes;
        return true;
    }
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) sample = g_string_new(NULL);
    Study study = {.head = head, .sample = sample};
    if (!stream_joined(source, (Sink){study_bytes, &study}, error))
        return false;
    choose(charset, &study, glance.shifts, declared);
    return true;
}

typedef struct {
    Sink next;
    Converter *converter; /* from the encoding; for UTF-8, from WESTERN for its stray bytes */
    bool japanese;        /* it is ISO-2022-JP */
    size_t unit;          /* bytes to step over after one that cannot be decoded */
    GString *pending;
    GString *text;
    uint64_t undecoded;
    TerminalCode code;
    bool started;
} Decoder;

void charset_drop_terminal_codes(GString *text, TerminalCode *state)
{
    if (*state == CODE_NONE && !memchr(text->str, ESCAPE, text->len))
        return;
    size_t size = 0;
    for (size_t i = 0; i < text->len; i++) {
        char c = text->str[i];
        TerminalCode was = *state;
        bool goes_on = was == CODE_ESCAPE ? c == '[' : was == CODE_NUMBERS && c >= '0' && c <= '?';
        *state = c == ESCAPE ? CODE_ESCAPE : goes_on ? CODE_NUMBERS : CODE_NONE;
        bool last = was == CODE_NUMBERS && g_ascii_isalpha(c);
        /* A colour can start within a word. Other codes move the cursor. */
        if (*state == CODE_NONE && !(last && (c == 'm' || c == 'K')))
            text->str[size++] = (char)(last ? ' ' : c);
    }
    g_string_truncate(text, size);
}

/* Sends `text` on, with one space for each run of NULs. */
static bool pass_on(Decoder *decoder, GError **error)
{
    GString *text = decoder->text;
    charset_drop_terminal_codes(text, &decoder->code);
    size_t from = !decoder->started && slice_starts(slice_of_buffer(text), BOM) ? strlen(BOM) : 0;
    decoder->started |= text->len > 0;
    size_t size = 0;
    for (bool after_nul = false; from < text->len; from++) {
        char c = text->str[from];
        if (c || !after_nul)
            text->str[size++] = (char)(c ? c : ' ');
        after_nul = !c;
    }
    bool sent = size == 0 || sink_write(decoder->next, slice_of(text->str, size), error);
    g_string_truncate(text, 0);
    return sent;
}

/* Windows adds circled numbers and the like to JIS, and iconv has them only in EUC's form. */
static bool put_windows_jis(Decoder *decoder, Slice bytes)
{
    if (bytes.size < 2 || !g_ascii_isgraph(bytes.data[0]) || !g_ascii_isgraph(bytes.data[1]))
        return false;
    uint8_t pair[] = {bytes.data[0] | 0x80, bytes.data[1] | 0x80};
    g_autofree char *letter =
        g_convert((const char *)pair, sizeof pair, UTF8, "EUC-JP-MS", NULL, NULL, NULL);
    bool known = letter && g_unichar_isprint(g_utf8_get_char(letter)) && bytes.data[0] < 0x75;
    g_string_append(decoder->text, known ? letter : "\ufffd");
    decoder->undecoded += known ? 0 : sizeof pair;
    return true;
}

/* Appends to `text` and returns how many bytes are left, being a part of a character. */
static size_t convert(Decoder *decoder, Slice bytes)
{
    char *in = (char *)bytes.data;
    size_t left = bytes.size;
    for (;;) {
        char buffer[4096], *out = buffer;
        size_t room = sizeof buffer;
        bool stopped = g_iconv(decoder->converter, in ? &in : NULL, &left, &out, &room) == SIZE_MAX;
        int cause = errno;
        buffer_append(decoder->text, slice_of(buffer, sizeof buffer - room));
        if (!stopped || cause == EINVAL || !in)
            return left;
        if (cause != E2BIG && decoder->japanese && put_windows_jis(decoder, slice_of(in, left))) {
            in += 2;
            left -= 2;
        } else if (cause != E2BIG) {
            size_t step = MIN(left, decoder->unit);
            decoder->undecoded += step;
            g_string_append_unichar(decoder->text, 0xfffd);
            in += step;
            left -= step;
        }
    }
}

static bool decode_other(void *context, Slice bytes, GError **error)
{
    Decoder *decoder = context;
    GString *pending = decoder->pending;
    buffer_append(pending, bytes);
    size_t left = convert(decoder, slice_of_buffer(pending));
    g_string_erase(pending, 0, (gssize)(pending->len - left));
    return pass_on(decoder, error);
}

static bool decode_utf8(void *context, Slice bytes, GError **error)
{
    Decoder *decoder = context;
    while (bytes.size) {
        size_t clean = bytes.data[0] ? clean_text_size(bytes) : 1;
        if (clean) {
            buffer_append(decoder->text, slice_first(bytes, clean));
        } else {
            /* Most often a Western program added to the file. */
            uint64_t before = decoder->undecoded;
            convert(decoder, slice_first(bytes, 1));
            decoder->undecoded = before + 1;
        }
        bytes = slice_from(bytes, MAX(clean, 1));
    }
    return pass_on(decoder, error);
}

static size_t unit_of(const char *name)
{
    return is_named(name, "UTF-32") ? 4 : is_named(name, "UTF-16") ? 2 : 1;
}

bool charset_convert(const char *name, Slice bytes, GString *text)
{
    g_autoptr(Converter) known = strchr(name, '/') ? NULL : converter_from(charset_meant(name));
    g_autoptr(Converter) western = known ? NULL : converter_from(WESTERN);
    Decoder decoder = {.converter = known ? known : western, .unit = unit_of(name), .text = text};
    decoder.japanese = is_named(name, "iso-2022-jp");
    if (!decoder.converter)
        return false;
    size_t start = text->len, left = convert(&decoder, bytes);
    convert(&decoder, (Slice){0});
    if (left)
        g_string_append_unichar(text, 0xfffd);
    return !left && !decoder.undecoded && (known || text->len - start == bytes.size);
}

bool charset_decode(Source source, const Charset *charset, Sink text, Output *output,
                    GError **error)
{
    if (charset->exact)
        return stream_joined(source, text, error);
    bool utf8 = g_str_equal(charset->name, UTF8);
    g_autoptr(Converter) converter = converter_from(utf8 ? WESTERN : charset->name);
    if (!converter)
        return fail(error, FAULT_FAILED, "the system's character set converters are missing");
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GString) decoded = g_string_new(NULL);
    Decoder decoder = {.next = text, .converter = converter, .pending = pending, .text = decoded};
    decoder.unit = unit_of(charset->name);
    decoder.japanese = is_named(charset->name, "iso-2022-jp");
    if (!stream_joined(source, (Sink){utf8 ? decode_utf8 : decode_other, &decoder}, error))
        return false;
    /* Some converters hold a letter back in case an accent follows. */
    convert(&decoder, (Slice){0});
    decoder.undecoded += pending->len;

    if (charset->binary)
        output_reason(output, REASON_UNSUPPORTED, "part of it is not text");
    else if (decoder.undecoded)
        output_reason(output, REASON_CORRUPT, "it is not all valid %s (bad bytes: %s)",
                      charset->name, count_text(decoder.undecoded).text);
    else if (charset->doubtful)
        output_reason(output, REASON_UNSUPPORTED, "its encoding is unknown or mixed");
    return pass_on(&decoder, error);
}

Slice charset_skip_blank(Slice head)
{
    size_t i = slice_starts(head, BOM) ? strlen(BOM) : 0;
    while (i < head.size && g_ascii_isspace(head.data[i]))
        i++;
    return slice_from(head, i);
}

static Slice skip_to_opening(Slice head)
{
    size_t i = 0;
    while (i < head.size &&
           (g_ascii_isspace(head.data[i]) || strchr("\xef\xbb\xbf\xfe\xff", head.data[i])))
        i++;
    return slice_from(head, i);
}

char charset_first(Slice head)
{
    head = skip_to_opening(head);
    return (char)(head.size ? head.data[0] : 0);
}

void charset_opening(Slice head, Opening *opening)
{
    head = skip_to_opening(head);
    /* Only marks that open with punctuation need more than a few letters. */
    size_t most = head.size && g_ascii_isalnum(head.data[0]) ? 32 : sizeof opening->text - 1;
    size_t size = 0;
    for (size_t i = 0; i < head.size && size < most; i++)
        if (head.data[i])
            opening->text[size++] = (char)head.data[i];
    opening->text[size] = '\0';
}
