/* iCalendar, vCalendar, and vCard 2.1 to 4, which share their syntax. */
#include "base/text_tree.h"
#include "discovery/extract/charset.h"
#include "discovery/extract/extractor.h"
#include "discovery/extract/text/card_zones.h"
#include "discovery/extract/text/encoded.h"
#include "discovery/extract/text/html.h"
#include "discovery/extract/text/lines.h"

#include <gmime/gmime.h>

/* The values of a larger calendar are still in its text. */
enum { PROPERTIES_MOST = 50000 };

/* Longer than this, the name and parameters of a line say nothing of how it goes on. */
enum { LINE_HEAD = 1024 };

/* What the start of a line says of how it goes on. */
typedef struct {
    bool known, named, quoted_printable, base64;
} Folding;

typedef struct {
    Output *output;
    const char *charset; /* of the lines as they come */
    GString *line;       /* being unfolded */
    Folding folding;
    bool old; /* vCard 2.1 or vCalendar, which keep a fold's space and have no \n */
    int64_t depth;
    bool in_zone, in_alarm;
    CardZones *zones;
    char *start, *start_zone; /* of the first event */
    GTree *given;             /* "name value" of each property */
} Cards;

static bool is_among(Slice word, const char *const *names)
{
    while (*names && !card_word_is(word, *names))
        names++;
    return *names != NULL;
}

static void put_property(Cards *cards, const char *name, const char *value)
{
    int known = g_tree_nnodes(cards->given);
    if (known == PROPERTIES_MOST) {
        output_reason(cards->output, REASON_LIMIT,
                      "only its first %d names and subjects are fields", PROPERTIES_MOST);
        return;
    }
    g_tree_insert(cards->given, g_strconcat(name, " ", value, NULL), NULL);
    if (g_tree_nnodes(cards->given) > known)
        output_property(cards->output, name, value);
}

static GString *decode_text(Cards *cards, Slice bytes, const char *declared)
{
    GString *text = g_string_new(NULL);
    Charset charset;
    if (charset_detect(source_of_slice(&bytes), declared, &charset, NULL))
        charset_decode(source_of_slice(&bytes), &charset, buffer_sink(text), cards->output, NULL);
    return text;
}

static GString *decode_value(Cards *cards, const CardLine *line)
{
    Slice bytes = line->value, named = card_parameter(line, "CHARSET");
    g_autofree char *decoded = NULL;
    if (card_is_quoted_printable(line) || card_is_base64(line)) {
        GMimeEncoding decoder;
        g_mime_encoding_init_decode(&decoder, card_is_base64(line)
                                                  ? GMIME_CONTENT_ENCODING_BASE64
                                                  : GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
        decoded = g_malloc(g_mime_encoding_outlen(&decoder, bytes.size));
        bytes.size = g_mime_encoding_flush(&decoder, (const char *)bytes.data, bytes.size, decoded);
        bytes.data = (const uint8_t *)decoded;
    }
    g_autofree char *charset = named.size ? slice_dup_text(named) : g_strdup(cards->charset);
    g_autoptr(GString) text = decode_text(cards, bytes, charset);
    bool literal = cards->old && (decoded || !strstr(text->str, "\\n"));
    return literal ? g_steal_pointer(&text) : card_unescape(slice_of_buffer(text));
}

/* With the ^n of RFC 6868, and the \n that addresses' labels have. */
static char *decode_parameter(Cards *cards, Slice value)
{
    g_autoptr(GString) text = decode_text(cards, value, cards->charset);
    for (char *mark = text->str; (mark = strchr(mark, '^')); mark++) {
        if (mark[1] == 'n')
            *mark = '\\';
    }
    return g_string_free(card_unescape(slice_of_buffer(text)), false);
}

static void put_parameters(Cards *cards, const CardLine *line)
{
    static const char *const technical[] = {"ENCODING", "CHARSET", "VALUE",  "LANGUAGE", "FMTTYPE",
                                            "RSVP",     "PREF",    "CUTYPE", "TZID",     NULL};
    Slice rest = line->parameters, name, value;
    while (card_take_parameter(&rest, &name, &value)) {
        if (is_among(name, technical) || name.data == value.data)
            continue;
        g_autofree char *text = decode_parameter(cards, value);
        output_text(cards->output, slice_of_text(" "));
        output_text(cards->output, slice_of_text(text));
    }
}

static void put_person(Cards *cards, const CardLine *line, const char *address, const char *role)
{
    if (slice_starts_any_case(slice_of_text(address), "mailto:"))
        address += strlen("mailto:");
    g_autofree char *name = decode_parameter(cards, card_parameter(line, "CN"));
    g_autofree char *whole = *name ? g_strdup_printf("%s <%s>", name, address) : g_strdup(address);
    put_property(cards, role, whole);
    const char *at = strrchr(address, '@');
    if (!at)
        return;
    g_autofree char *domain = g_ascii_strdown(at + 1, (gssize)strcspn(at + 1, "> "));
    g_autofree char *field = g_strconcat(role, "domain", NULL);
    put_property(cards, field, domain);
    put_property(cards, "domain", domain);
}

static void put_fields(Cards *cards, const CardLine *line, const char *value)
{
    if (card_word_is(line->name, "SUMMARY")) {
        put_property(cards, "subject", value);
    } else if (card_word_is(line->name, "FN")) {
        put_property(cards, "title", value);
    } else if (card_word_is(line->name, "ORGANIZER")) {
        put_person(cards, line, value, "from");
    } else if (card_word_is(line->name, "ATTENDEE")) {
        put_person(cards, line, value, "to");
    } else if (card_word_is(line->name, "DTSTART") && !cards->start) {
        cards->start = g_strstrip(g_strdup(value));
        cards->start_zone = decode_parameter(cards, card_parameter(line, "TZID"));
    }
}

/* False if the line holds no file. */
static bool put_file(Cards *cards, const CardLine *line)
{
    static const char *const naming[] = {"FILENAME", "X-FILENAME", "X-APPLE-FILENAME", "X-LABEL"};
    static const char *const textual[] = {"NOTE", "DESCRIPTION", "SUMMARY", "LOCATION", "FN",
                                          "N",    "ADR",         "ORG",     NULL};
    bool base64 = card_is_base64(line) && !is_among(line->name, textual);
    if (!base64 && !slice_starts_any_case(line->value, "data:"))
        return false;
    /* A certificate is no document. */
    if (card_word_is(line->name, "KEY"))
        return true;
    Slice named = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(naming) && !named.size; i++)
        named = card_parameter(line, naming[i]);
    g_autofree char *name = decode_parameter(cards, named);
    output_line(cards->output, name);
    if (base64)
        encoded_child(cards->output, name, line->value);
    return base64 || (!is_among(line->name, textual) &&
                      encoded_address_child(cards->output, name, line->value));
}

static void put_line(Cards *cards, const CardLine *line)
{
    g_autoptr(GString) value = decode_value(cards, line);
    Slice text = slice_of_buffer(value);
    g_autoptr(GError) error = NULL;
    if (!cards->in_alarm)
        put_fields(cards, line, value->str);
    output_text(cards->output, line->name);
    output_text(cards->output, slice_of_text(": "));
    if (!card_word_is(card_parameter(line, "FMTTYPE"), "text/html"))
        output_text(cards->output, text);
    else if (!html_read(source_of_slice(&text), "utf-8", cards->output, &error))
        output_reason(cards->output, REASON_CORRUPT, "%s", error->message);
    if (slice_holds(text, "-----BEGIN PGP MESSAGE-----"))
        output_reason(cards->output, REASON_ENCRYPTED, "it holds a PGP message");
    put_parameters(cards, line);
    output_text(cards->output, slice_of_text("\n"));
}

static void read_line(Cards *cards, Slice text)
{
    CardLine line;
    if (!card_line_parse(text, &line)) {
        g_autoptr(GString) stray = decode_value(cards, &(CardLine){.value = text});
        output_line(cards->output, stray->str);
        return;
    }
    bool begin = card_word_is(line.name, "BEGIN"), end = card_word_is(line.name, "END");
    if (cards->in_zone)
        card_zones_take(cards->zones, &line);
    if (begin || end) {
        cards->depth += begin - end;
        bool season = card_word_is(line.value, "STANDARD") || card_word_is(line.value, "DAYLIGHT");
        cards->in_zone = season || (begin && card_word_is(line.value, "VTIMEZONE"));
        cards->in_alarm = begin && card_word_is(line.value, "VALARM");
    } else if (card_word_is(line.name, "VERSION")) {
        cards->old = slice_starts(line.value, "2.1") || slice_starts(line.value, "1.0");
    } else if (!cards->in_zone && !put_file(cards, &line)) {
        put_line(cards, &line);
    }
}

static Folding folding_of(Slice start)
{
    CardLine line;
    if (!card_line_parse(slice_first(start, LINE_HEAD), &line))
        return (Folding){.known = start.size >= LINE_HEAD};
    return (Folding){true, true, card_is_quoted_printable(&line), card_is_base64(&line)};
}

static void unfold(void *context, Slice next)
{
    Cards *cards = context;
    GString *held = cards->line;
    if (!cards->folding.known)
        cards->folding = folding_of(slice_of_buffer(held));
    if (cards->folding.quoted_printable && held->str[held->len - 1] == '=') {
        /* Outlook leaves an empty line after some soft breaks. */
        if (next.size)
            g_string_truncate(held, held->len - 1);
    } else if (next.size && (next.data[0] == ' ' || next.data[0] == '\t')) {
        next = slice_from(next, cards->old && cards->folding.named ? 0 : 1);
    } else if (next.size && (!cards->folding.base64 || slice_holds(next, ":"))) {
        read_line(cards, slice_of_buffer(held));
        g_string_truncate(held, 0);
        cards->folding = (Folding){0};
    }
    buffer_append(held, held->len ? next : charset_skip_blank(next));
}

static bool extract_cards(const Input *input, Output *output, GError **error)
{
    Source source = source_of_input(input);
    Charset charset;
    if (!charset_detect(source, input->charset, &charset, error))
        return false;
    /* Otherwise lines are unfolded first, since a fold can fall within a character. */
    bool wide =
        g_str_has_prefix(charset.name, "UTF-16") || g_str_has_prefix(charset.name, "UTF-32");
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(CardZones) zones = card_zones_new();
    g_autoptr(GTree) given = text_tree_new(NULL);
    Cards cards = {.output = output,
                   .charset = wide ? NULL : charset.name,
                   .line = line,
                   .zones = zones,
                   .given = given};
    Lines lines = {.take = unfold, .context = &cards};
    bool read = wide ? charset_decode(source, &charset, lines_sink(&lines), output, error)
                     : source_stream(source, lines_sink(&lines), error);
    lines_finish(&lines);
    read_line(&cards, slice_of_buffer(line));

    g_autofree char *start = cards.start, *zone = cards.start_zone;
    g_autoptr(GDateTime) date = start ? card_zones_time(zones, start, zone) : NULL;
    output_date(output, date);
    if (cards.depth > 0)
        output_reason(output, REASON_CORRUPT, "it is cut short");
    return read;
}

static const char *identify_cards(const Input *input)
{
    if (g_ascii_toupper(charset_first(input->head)) != 'B')
        return NULL;
    Opening opening;
    charset_opening(input->head, &opening);
    Slice start = slice_of_text(opening.text);
    if (slice_starts_any_case(start, "BEGIN:VCARD"))
        return "text/vcard";
    return slice_starts_any_case(start, "BEGIN:VCALENDAR") || slice_starts(start, "BEGIN:VEVENT") ||
                   slice_starts(start, "BEGIN:VNOTE")
               ? "text/calendar"
               : NULL;
}

static Match match_cards(const Input *input)
{
    return identify_cards(input) ? MATCH_EXACT : MATCH_NONE;
}

const Extractor extractor_card = {
    .name = "card",
    .version = 2,
    .type = "text/vcard",
    .match = match_cards,
    .identify = identify_cards,
    .extract = extract_cards,
};
