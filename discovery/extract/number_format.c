#include "discovery/extract/number_code.h"

#include <math.h>

enum { PRECISION = 15, DAY = 86400, LAST_DAY = 2958465, DAYS_TO_1904 = 1462 };

/* Excel rounds a number's 15 decimal digits, not its binary value: 1.005 is shown as 1.01. */
typedef struct {
    char digits[PRECISION];
    int count; /* without trailing zeros; none for zero */
    int whole; /* how many places stand before the point; may be negative */
} Decimal;

static void drop_zeros(Decimal *number)
{
    while (number->count && number->digits[number->count - 1] == '0')
        number->count--;
    if (!number->count)
        number->whole = 0;
}

static Decimal decimal_of(double magnitude, int shift)
{
    if (magnitude == 0)
        return (Decimal){0};
    Decimal number = {.count = PRECISION, .whole = (int)floor(log10(magnitude))};
    long long all = 0;
    do
        all = llroundl(magnitude * __builtin_powil(10, PRECISION - number.whole++));
    while (all >= 1000000000000000LL);
    number.whole += shift - 1;
    for (int i = PRECISION; i--; all /= 10)
        number.digits[i] = (char)('0' + all % 10);
    drop_zeros(&number);
    return number;
}

static void round_to(Decimal *number, int places)
{
    int kept = number->whole + places;
    if (kept >= number->count)
        return;
    bool up = kept >= 0 && number->digits[kept] >= '5';
    number->count = MAX(kept, 0);
    while (up && number->count && number->digits[number->count - 1] == '9')
        number->count--;
    if (up && number->count)
        number->digits[number->count - 1]++;
    else if (up)
        *number = (Decimal){"1", 1, number->whole + 1};
    drop_zeros(number);
}

/* Place 0 is the units, and -1 the tenths. */
static char digit_at(const Decimal *number, int place)
{
    int index = number->whole - 1 - place;
    return (char)(index >= 0 && index < number->count ? number->digits[index] : '0');
}

static void append_general(double value, GString *text)
{
    if (value < 0)
        g_string_append_c(text, '-');
    Decimal number = decimal_of(fabs(value), 0);
    bool scientific =
        number.whole > PRECISION || (number.whole < -3 && number.count - number.whole > 9);
    round_to(&number, scientific ? 6 - number.whole : CLAMP(10 - number.whole, 2, 9));
    int power = scientific ? number.whole - 1 : 0;
    number.whole -= power;
    for (int place = MAX(number.whole - 1, 0); place >= MIN(number.whole - number.count, 0);
         place--) {
        if (place == -1)
            g_string_append_c(text, '.');
        g_string_append_c(text, digit_at(&number, place));
    }
    if (scientific)
        g_string_append_printf(text, "E%+03d", power);
}

static void append_token(const Token *token, GString *text)
{
    g_string_append_len(text, token->text, token->size);
}

static int count_digits(const Section *section, int from, int to)
{
    int count = 0;
    for (int i = from; i < to; i++)
        count += section->tokens[i].kind == TOKEN_DIGIT;
    return count;
}

/* Lays the whole part over these tokens. The first placeholder takes all that is left over. */
static void append_whole(const Section *section, int from, int to, Decimal number, GString *text)
{
    int slot = count_digits(section, from, to), place = MAX(slot, number.whole) - 1;
    for (const Token *token = section->tokens + from; token < section->tokens + to; token++) {
        if (token->kind != TOKEN_DIGIT) {
            append_token(token, text);
            continue;
        }
        for (slot--; place >= slot; place--) {
            if (place >= number.whole && *token->text != '0')
                continue;
            g_string_append_c(text, digit_at(&number, place));
            if (section->grouped && from == 0 && place && place % 3 == 0)
                g_string_append_c(text, ',');
        }
    }
}

static void append_decimals(const Section *section, Decimal number, GString *text)
{
    int place = -1;
    for (int i = section->point; i < section->exponent; i++) {
        const Token *token = &section->tokens[i];
        if (token->kind != TOKEN_DIGIT)
            append_token(token, text);
        else if (place-- >= number.whole - number.count || *token->text == '0')
            g_string_append_c(text, digit_at(&number, place + 1));
    }
}

/* Each of these three returns whether what it shows is other than zero. */
static bool append_number(const Section *section, double magnitude, GString *text)
{
    Decimal number = decimal_of(magnitude, section->shift);
    int wholes = count_digits(section, 0, section->point), power = 0;
    int places = count_digits(section, section->point, section->exponent);
    bool scientific = section->exponent < section->count;
    /* A second pass is for when rounding has carried into another digit. */
    for (int pass = 0; pass < 2 && scientific && number.count; pass++) {
        bool engineering = wholes > 1 && *section->tokens[0].text == '#';
        int step = engineering ? (int)floor((number.whole - 1.0) / wholes) * wholes
                               : number.whole - wholes;
        number.whole -= step;
        power += step;
        round_to(&number, places);
    }
    round_to(&number, places);
    append_whole(section, 0, section->point, number, text);
    for (int place = number.whole - 1; !wholes && places && place >= 0; place--)
        g_string_append_c(text, digit_at(&number, place));
    append_decimals(section, number, text);
    if (scientific) {
        const char *mark = section->tokens[section->exponent].text;
        g_string_append_c(text, mark[0]);
        g_string_append(text, power < 0 ? "-" : mark[1] == '+' ? "+" : "");
        append_whole(section, section->exponent + 1, section->count, decimal_of(abs(power), 0),
                     text);
    }
    return number.count;
}

/* Of the last continued fraction for `value` whose denominator is at most `most`. */
static double best_denominator(double value, double most)
{
    double before = 0, now = 1;
    double rest = value;
    while (rest - floor(rest) > 1e-9) {
        rest = 1 / (rest - floor(rest));
        double next = floor(rest) * now + before;
        if (next > most)
            break;
        before = now;
        now = next;
    }
    return now;
}

static bool append_fraction(const Section *section, double magnitude, GString *text)
{
    const Token *tokens = section->tokens;
    int start = section->point, end = section->point + 1;
    while (start && tokens[start - 1].kind == TOKEN_DIGIT)
        start--;
    double fixed = 0;
    for (;
         end < section->count && tokens[end].size == 1 && strchr("#?0123456789", *tokens[end].text);
         end++)
        fixed = MIN(fixed * 10 + MAX(g_ascii_digit_value(*tokens[end].text), 0), 1e9);
    double most = pow(10, MIN(end - section->point - 1, 7)) - 1;
    double below = fixed ? fixed : best_denominator(magnitude, most);
    double all = round(magnitude * below);
    bool mixed = count_digits(section, 0, start);
    double above = mixed ? fmod(all, below) : all;
    append_whole(section, 0, start, decimal_of((all - above) / below, 0), text);
    if (above || !mixed)
        g_string_append_printf(text, "%.0f/%.0f", above, below);
    else if (!all)
        g_string_append_c(text, '0');
    for (; end < section->count; end++)
        append_token(&tokens[end], text);
    return all != 0;
}

static bool append_worded(const Section *section, double magnitude, GString *text)
{
    for (int i = 0; i < section->count; i++)
        if (section->tokens[i].kind == TOKEN_GENERAL)
            append_general(magnitude, text);
        else
            append_token(&section->tokens[i], text);
    return magnitude != 0;
}

typedef struct {
    int year, month, day, weekday;
    int64_t seconds; /* since day 0 */
} Moment;

/* The 1900 system has a day 0 of January, and a February 29 that never was. */
static Moment moment_of(int64_t seconds, bool from_1904)
{
    int serial = (int)(seconds / DAY) + (from_1904 ? DAYS_TO_1904 : 0);
    if (serial <= 60)
        return (Moment){1900, serial > 31 ? 2 : 1, serial > 31 ? serial - 31 : serial,
                        (serial + 6) % 7, seconds};
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, 30, G_DATE_DECEMBER, 1899);
    g_date_add_days(&date, (unsigned)serial);
    return (Moment){g_date_get_year(&date), (int)g_date_get_month(&date), g_date_get_day(&date),
                    (serial + 6) % 7, seconds};
}

static void append_padded(int64_t value, int size, GString *text)
{
    Decimal number = decimal_of((double)value, 0);
    for (int place = MAX(number.whole, MIN(size, 2)); place--;)
        g_string_append_c(text, digit_at(&number, place));
}

static void append_date_part(const Section *section, const Token *token, const Moment *moment,
                             GString *text)
{
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
    static const char *const days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                       "Thursday", "Friday", "Saturday"};
    int size = token->size, hour = (int)(moment->seconds / 3600 % 24);
    char letter = g_ascii_tolower(*token->text);
    if (token->kind == TOKEN_YEAR)
        append_padded(size > 2 || letter == 'e' ? moment->year : moment->year % 100, 2, text);
    else if (token->kind == TOKEN_MONTH && size > 2)
        g_string_append_len(text, months[moment->month - 1], size == 3 ? 3 : size == 5 ? 1 : -1);
    else if (token->kind == TOKEN_DAY && size > 2)
        g_string_append_len(text, days[moment->weekday], size == 3 ? 3 : -1);
    else if (token->kind == TOKEN_MONTH || token->kind == TOKEN_DAY)
        append_padded(token->kind == TOKEN_DAY ? moment->day : moment->month, size, text);
    else if (token->kind == TOKEN_HOUR)
        append_padded(section->twelve_hours ? (hour + 11) % 12 + 1 : hour, size, text);
    else if (token->kind == TOKEN_MINUTE || token->kind == TOKEN_SECOND)
        append_padded(moment->seconds / (letter == 'm' ? 60 : 1) % 60, size, text);
    else if (token->kind == TOKEN_ELAPSED)
        append_padded(moment->seconds / (letter == 'h'   ? 3600
                                         : letter == 'm' ? 60
                                                         : 1),
                      size, text);
    else if (token->kind == TOKEN_HALF_DAY && size == 3)
        g_string_append_c(text, token->text[hour < 12 ? 0 : 2]);
    else if (token->kind == TOKEN_HALF_DAY)
        g_string_append(text, hour < 12 ? "AM" : "PM");
    else
        append_token(token, text);
}

static void append_date(const Section *section, double days, bool from_1904, GString *text)
{
    int64_t scale = 1;
    for (int i = MIN(count_digits(section, 0, section->count), 3); i; i--)
        scale *= 10;
    int64_t ticks = llround(days * DAY * (double)scale);
    Moment moment = moment_of(ticks / scale, from_1904);
    for (int i = 0; i < section->count; i++) {
        if (section->tokens[i].kind == TOKEN_DIGIT && scale > 1) {
            scale /= 10;
            g_string_append_c(text, (char)('0' + ticks / scale % 10));
        } else {
            append_date_part(section, &section->tokens[i], &moment, text);
        }
    }
}

static bool passes(const Section *section, double value)
{
    return section->test & (value < section->bound   ? TEST_LESS
                            : value > section->bound ? TEST_GREATER
                                                     : TEST_EQUAL);
}

/* NULL for General. A section that is only for negative numbers shows no sign of itself. */
static const Section *choose_section(const NumberFormat *format, double value, bool *with_sign)
{
    const Section *all = format->sections;
    int count = MIN(format->count - (all[format->count - 1].kind == SECTION_TEXT), 3);
    if (count == 0)
        return NULL;
    int chosen = value < 0 && count > 1 ? 1 : value == 0 && count > 2 ? 2 : 0;
    *with_sign = chosen != 1;
    if (all[0].test || all[1].test) {
        bool second = all[1].test ? passes(&all[1], value) : count == 2 || value < 0;
        chosen = (all[0].test ? passes(&all[0], value) : value > 0) ? 0 : second ? 1 : 2;
        const Section *section = &all[chosen];
        *with_sign = section->test ? section->test & TEST_GREATER || section->bound > 0
                                   : chosen != 1 || count == 2;
    }
    return chosen < count && all[chosen].kind != SECTION_TEXT ? &all[chosen] : NULL;
}

static bool has_token(const Section *section, TokenKind kind)
{
    for (int i = 0; i < section->count; i++)
        if (section->tokens[i].kind == kind)
            return true;
    return false;
}

static bool can_show(const Section *section, double value, bool from_1904)
{
    if (section->kind == SECTION_DATE)
        return fabs(value) < LAST_DAY + 1 && (value >= 0 || from_1904);
    return section->kind != SECTION_FRACTION || fabs(value) < 1e15;
}

static void trim_from(GString *text, size_t start)
{
    while (text->len > start && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    g_string_erase(text, (gssize)start, (gssize)strspn(text->str + start, " "));
}

bool number_format_append(const NumberFormat *format, double value, bool from_1904, GString *text)
{
    if (!isfinite(value)) {
        g_string_append(text, "#NUM!");
        return true;
    }
    bool with_sign = true, nonzero = true;
    const Section *section = format ? choose_section(format, value, &with_sign) : NULL;
    if (!section || !can_show(section, value, from_1904)) {
        append_general(value, text);
        return true;
    }
    size_t start = text->len;
    if (section->kind == SECTION_DATE)
        append_date(section, fabs(value), from_1904, text);
    else if (section->kind == SECTION_FRACTION)
        nonzero = append_fraction(section, fabs(value), text);
    else if (has_token(section, TOKEN_GENERAL))
        nonzero = append_worded(section, fabs(value), text);
    else
        nonzero = append_number(section, fabs(value), text);
    trim_from(text, start);
    if (text->len == start) {
        append_general(value, text);
        return value == 0; /* blank zeros are a matter of taste, and hide nothing */
    }
    if (value < 0 && with_sign && nonzero)
        g_string_insert_c(text, (gssize)start, '-');
    return true;
}

bool number_format_append_text(const NumberFormat *format, Slice value, GString *text)
{
    const Section *section = format ? &format->sections[format->count - 1] : NULL;
    if (!section || (section->kind != SECTION_TEXT && format->count < SECTIONS_MOST)) {
        buffer_append(text, value);
        return true;
    }
    size_t start = text->len;
    bool shown = false;
    for (const Token *token = section->tokens; token < section->tokens + section->count; token++) {
        if (token->kind == TOKEN_TEXT && !shown)
            buffer_append(text, value);
        else if (token->kind != TOKEN_TEXT)
            append_token(token, text);
        shown |= token->kind == TOKEN_TEXT;
    }
    if (!shown) {
        g_string_append_c(text, ' ');
        buffer_append(text, value);
    }
    trim_from(text, start);
    return shown;
}
