extern "C" {
#include "discovery/extract/language.h"
}

#include <cstdio>
#include <cstring>

/* It needs FILE, and does not include it. */
#include <cld2/public/compact_lang_det.h>

const char *language_of(const char *text, size_t size)
{
    /* CLD2 has codes of its own for these. */
    static const char *const renamed[][2] = {{"iw", "he"}, {"jw", "jv"}, {"zh-Hant", "zh"}};
    bool reliable = false;
    CLD2::Language language = CLD2::DetectLanguage(text, static_cast<int>(size), true, &reliable);
    const char *code = CLD2::LanguageCode(language);
    for (const auto &pair : renamed)
        if (std::strcmp(code, pair[0]) == 0)
            code = pair[1];
    return reliable && language != CLD2::UNKNOWN_LANGUAGE && std::strncmp(code, "xx", 2) != 0
               ? code
               : nullptr;
}
