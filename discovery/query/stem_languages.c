#include "discovery/query/stem_languages.h"

#define LATIN .script = G_UNICODE_SCRIPT_LATIN

static const Clitics ARABIC = {
    .prefixes = {"و ف", "ب ك ل لل", "ال"},
    .articles = "ال وال فال بال كال لل",
};

static const Clitics HEBREW = {
    .prefixes = {"ו", "ש כש מש לכש", "ב כ ל מ", "ה"},
    .articles = "ה וה",
    .endings = "ימ ות יימ יות ה ת י",
};

const StemLanguage STEM_LANGUAGES[] = {
    {"en", "english", LATIN},
    {"ca", "catalan", LATIN, "aàá eéè iíï oóò uú cç", 7, 2},
    {"da", "danish", LATIN, "aå oø", 4, 1, .ash = true},
    {"de", "german", LATIN},
    {"es", "spanish", LATIN, "aá eé ií oó uú", 9, 1},
    {"eu", "basque", LATIN, "nñ", 4, 1},
    {"fi", "finnish", LATIN, "aä oö", 9, 4},
    {"fr", "french", LATIN, "aâ eéè iîï cç", 8, 1},
    {"ga", "irish", LATIN, "aá eé ií oó uú", 8, 2, ROOT_ANYWHERE},
    {"hu", "hungarian", LATIN, "aá eé oóöő uúüű", 7, 2},
    {"id", "indonesian", LATIN, .root = ROOT_ANYWHERE},
    {"it", "italian", LATIN, "aà eè iì oò", 1, 1},
    {"lt", "lithuanian", LATIN, "aą eėę iį uųū cč sš zž", 7, 2},
    {"nb", "norwegian", LATIN, "aå oø", 4, 1, .ash = true},
    {"nl", "dutch", LATIN},
    {"nn", "norwegian", LATIN, "aå oø", 4, 1, .ash = true},
    {"no", "norwegian", LATIN, "aå oø", 4, 1, .ash = true},
    {"pt", "portuguese", LATIN, "aáãâ eéê ií oõ cç", 8, 2},
    {"ro", "romanian", LATIN, "aăâ iî sş tţ", 8, 3},
    {"sr", "serbian", LATIN, "cčć sš zž dđ", 7, 2},
    {"bs", "serbian", LATIN, "cčć sš zž dđ", 7, 2},
    {"hr", "serbian", LATIN, "cčć sš zž dđ", 7, 2},
    {"sv", "swedish", LATIN, "aäå oö", 4, 1},
    {"tr", "turkish", LATIN, "iı uü oö sş gğ cç", 9, 4},
    {"ru", "russian", .script = G_UNICODE_SCRIPT_CYRILLIC, "ий", 6, 2},
    {"sr", "serbian", G_UNICODE_SCRIPT_CYRILLIC, .root = ROOT_RESPELT},
    {"el", "greek", .script = G_UNICODE_SCRIPT_GREEK},
    {"hy", "armenian", .script = G_UNICODE_SCRIPT_ARMENIAN},
    {"ar", "arabic", G_UNICODE_SCRIPT_ARABIC, "هة يى", 1, 1, .root = ROOT_ANYWHERE,
     .clitics = &ARABIC},
    {"he", NULL, G_UNICODE_SCRIPT_HEBREW, .root = ROOT_ANYWHERE, .clitics = &HEBREW},
    {"yi", "yiddish", G_UNICODE_SCRIPT_HEBREW, .root = ROOT_RESPELT},
    {"hi", "hindi", .script = G_UNICODE_SCRIPT_DEVANAGARI},
    {"ne", "nepali", .script = G_UNICODE_SCRIPT_DEVANAGARI},
    {"ta", "tamil", G_UNICODE_SCRIPT_TAMIL, .root = ROOT_RESPELT},
    {0},
};
