#include "discovery/extract/office/symbol.h"

enum { MOVED = 0xf000, UPPER_HALF = 0xa0 };

void symbol_append(GString *text, gunichar code)
{
    static const uint16_t lower[] = u" !∀#∃%&∋()∗+,−./0123456789:;<=>?"
                                    u"≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
                                    u"‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
    static const uint16_t upper[] = u"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"
                                    u"ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
                                    u"◊⟨®©™∑";
    code -= code >= MOVED ? MOVED : 0;
    if (code - ' ' < G_N_ELEMENTS(lower) - 1)
        g_string_append_unichar(text, lower[code - ' ']);
    else if (code - UPPER_HALF < G_N_ELEMENTS(upper) - 1)
        g_string_append_unichar(text, upper[code - UPPER_HALF]);
    else
        g_string_append_c(text, ' ');
}

void symbol_append_text(GString *text, Slice set)
{
    for (size_t at = 0; at < set.size; at++) {
        const char *next = (const char *)set.data + at;
        gunichar code = g_utf8_get_char_validated(next, (gssize)(set.size - at));
        if (code >> 8 == MOVED >> 8) {
            symbol_append(text, code);
            at += 2;
        } else {
            g_string_append_c(text, *next);
        }
    }
}
