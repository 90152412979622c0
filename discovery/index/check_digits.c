#include "discovery/index/check_digits.h"

static unsigned value_of(const uint8_t *digits, size_t count)
{
    unsigned value = 0;
    while (count--)
        value = 10 * value + (unsigned)(*digits++ - '0');
    return value;
}

static bool has_issuer(Slice digits)
{
    static const struct {
        unsigned first, last; /* its first four digits */
        size_t shortest, longest;
    } issuers[] = {
        {2200, 2204, 16, 19},                       /* Mir */
        {2221, 2720, 16, 16},                       /* Mastercard */
        {3000, 3059, 14, 16},                       /* Diners Club */
        {3095, 3095, 14, 16}, {3400, 3499, 15, 15}, /* American Express */
        {3528, 3589, 16, 19},                       /* JCB */
        {3600, 3699, 14, 16},                       /* Diners Club */
        {3700, 3799, 15, 15},                       /* American Express */
        {3800, 3999, 14, 16},                       /* Diners Club */
        {4000, 4999, 13, 13},                       /* Visa */
        {4000, 4999, 16, 16}, {4000, 4999, 19, 19},
        {5000, 5099, 16, 19}, /* Maestro, Dankort, Elo */
        {5100, 5599, 16, 16}, /* Mastercard */
        {5600, 5899, 16, 19}, /* Maestro */
        {6000, 6999, 16, 19}, /* Discover, Maestro, RuPay, UnionPay */
        {8100, 8299, 16, 19}, /* RuPay, UnionPay */
        {9792, 9792, 16, 16}, /* Troy */
    };
    unsigned start = value_of(digits.data, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(issuers) && issuers[i].first <= start; i++)
        if (start <= issuers[i].last && digits.size >= issuers[i].shortest &&
            digits.size <= issuers[i].longest)
            return true;
    return false;
}

bool is_card_number(Slice digits)
{
    if (digits.size < CARD_LEAST || !has_issuer(digits))
        return false;
    unsigned luhn = 0;
    for (size_t i = 0; i < digits.size; i++) {
        unsigned digit = value_of(digits.data + digits.size - 1 - i, 1) << i % 2;
        luhn += digit / 10 + digit % 10;
    }
    return luhn % 10 == 0;
}

bool is_social_security_number(Slice digits)
{
    unsigned area = digits.size == 9 ? value_of(digits.data, 3) : 0;
    return area && area != 666 && area < 900 && value_of(digits.data + 3, 2) &&
           value_of(digits.data + 5, 4);
}

size_t iban_length(Slice start)
{
    static const char countries[] =
        "ad24ae23al28at20az28ba20be16bg22bh22bi27br29by28ch21cr22cy28cz24de22dj27dk18do28dz26ee20"
        "eg29es24fi18fk18fo18fr27gb22ge22gi23gl18gr27gt28hn28hr21hu28ie22il23iq23ir26is26it27jo30"
        "kw30kz20lb28lc32li21lt20lu20lv21ly25ma28mc27md24me22mk19mn20mr27mt31mu30ni28nl18no15om23"
        "pk24pl28ps29pt25qa29ro24rs22ru33sa24sc31sd18se24si19sk24sm27so23st25sv28tl23tn24tr26ua29"
        "va22vg24xk20ye30";
    const uint8_t *text = start.data;
    if (start.size < 4 || !g_ascii_isalpha(text[0]) || !g_ascii_isalpha(text[1]) ||
        !g_ascii_isdigit(text[2]) || !g_ascii_isdigit(text[3]))
        return 0;
    const uint8_t *country = memmem(countries, sizeof countries, text, 2);
    return country ? value_of(country + 2, 2) : 0;
}

bool is_iban(Slice whole)
{
    unsigned rest = 0;
    for (size_t i = 0; i < whole.size; i++) {
        unsigned c = whole.data[(i + 4) % whole.size];
        rest = (c <= '9' ? 10 * rest + c - '0' : 100 * rest + c - 'a' + 10) % 97;
    }
    return rest == 1;
}
