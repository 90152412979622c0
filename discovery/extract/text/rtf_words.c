#include "discovery/extract/text/rtf_words.h"

#include "discovery/extract/output.h"

static const RtfMeaning MEANINGS[] = {
    {"colortbl stylesheet listtable listoverridetable", DO_DESTINATION, TO_NOWHERE, NULL},
    {"pntxta pntxtb nonshppict nonesttables "
     "shprslt mmathPict printim buptim ftnsep ftnsepc aftnsep aftnsepc bkmkstart bkmkend",
     DO_DESTINATION, TO_NOWHERE, NULL},
    {"info shpinst picprop background do formfield userprops nesttableprops hl mailmerge "
     "mmodso",
     DO_DESTINATION, TO_STRUCTURE, NULL},
    {"fonttbl", DO_DESTINATION, TO_FONTS, NULL},
    {"htmltag", DO_DESTINATION, TO_HTML_TAG, NULL},
    {"pict", DO_DESTINATION, TO_PICTURE, NULL},
    {"objdata", DO_DESTINATION, TO_OBJECT_DATA, NULL},
    {"sn", DO_DESTINATION, TO_SHAPE_KEY, NULL},
    {"header headerl headerr headerf footer footerl footerr footerf footnote ftncn aftncn "
     "fldinst shptxt dptxbxtext xe tc txe keywords doccomm comment company manager category "
     "hlinkbase template propname staticval docvar ffdeftext ffl ffhelptext ffstattext hlfr "
     "hlsrc atnauthor objalias objsect mmquery mmdatasource mmmailsubject",
     DO_ASIDE, -1, NULL},
    {"revtbl", DO_ASIDE, -1, NULL},
    {"annotation", DO_ASIDE, HIDDEN_COMMENTS, NULL},
    {"shppict moMath moMathPara fldrslt listtext pntext field", DO_KEEP, 0, NULL},
    {"par \n \r sect page row nestrow", DO_PARAGRAPH, 0, NULL},
    {"line column", DO_CHARACTER, '\n', NULL},
    {"tab cell nestcell", DO_CHARACTER, '\t', NULL},
    {"~ emspace enspace qmspace objattph pmartabql pmartabqc pmartabqr pindtabql pindtabqc "
     "pindtabqr chftn chpgn mnum mden me msub msup",
     DO_CHARACTER, ' ', NULL},
    {"_", DO_CHARACTER, '-', NULL},
    {"emdash", DO_CHARACTER, 0x2014, NULL},
    {"endash", DO_CHARACTER, 0x2013, NULL},
    {"bullet", DO_CHARACTER, 0x2022, NULL},
    {"lquote", DO_CHARACTER, 0x2018, NULL},
    {"rquote", DO_CHARACTER, 0x2019, NULL},
    {"ldblquote", DO_CHARACTER, 0x201c, NULL},
    {"rdblquote", DO_CHARACTER, 0x201d, NULL},
    {"zwj", DO_CHARACTER, 0x200d, NULL},
    {"zwnj", DO_CHARACTER, 0x200c, NULL},
    {"u", DO_UNICODE, 0, NULL},
    {"uc", DO_FALLBACK_SIZE, 0, NULL},
    {"upr", DO_TWO_FORMS, 0, NULL},
    {"ud", DO_UNICODE_FORM, 0, NULL},
    {"ansicpg", DO_CODE_PAGE, 0, NULL},
    {"mac", DO_CODE_PAGE, 10000, NULL},
    {"pc", DO_CODE_PAGE, 437, NULL},
    {"pca", DO_CODE_PAGE, 850, NULL},
    {"deff", DO_DEFAULT_FONT, 0, NULL},
    {"f", DO_FONT, 0, NULL},
    {"fcharset", DO_FONT_CHARSET, 0, NULL},
    {"cpg", DO_FONT_CODE_PAGE, 0, NULL},
    {"af", DO_ASSOCIATED_FONT, 0, NULL},
    {"loch hich ltrch rtlch", DO_RUN_KIND, false, NULL},
    {"dbch", DO_RUN_KIND, true, NULL},
    {"plain", DO_PLAIN, 0, NULL},
    {"v", DO_HIDE, 0, NULL},
    {"deleted mvf", DO_DELETE, 0, NULL},
    {"revised mvt", DO_INSERT, 0, NULL},
    {"fromhtml", DO_FROM_HTML, 0, NULL},
    {"htmlrtf", DO_NOT_HTML, 0, NULL},
    {"nofpages", DO_PAGES, 0, NULL},
    {"sv", DO_SHAPE_VALUE, 0, NULL},
    {"object", DO_OBJECT, 0, NULL},
    {"result", DO_OBJECT_RESULT, 0, NULL},
    {"title", DO_PROPERTY, 0, "title"},
    {"subject", DO_PROPERTY, 0, "subject"},
    {"author operator", DO_PROPERTY, 0, "author"},
    {"creatim", DO_TIME, TIME_CREATED, NULL},
    {"revtim", DO_TIME, TIME_SAVED, NULL},
    {"yr", DO_TIME_PART, 0, NULL},
    {"mo", DO_TIME_PART, 1, NULL},
    {"dy", DO_TIME_PART, 2, NULL},
    {"hr", DO_TIME_PART, 3, NULL},
    {"min", DO_TIME_PART, 4, NULL},
    {"sec", DO_TIME_PART, 5, NULL},
    {"pngblip", DO_PICTURE_KIND, 0, ".png"},
    {"jpegblip", DO_PICTURE_KIND, 0, ".jpg"},
    {"emfblip", DO_PICTURE_KIND, 0, ".emf"},
    {"wmetafile", DO_PICTURE_KIND, 0, ".wmf"},
    {"macpict", DO_PICTURE_KIND, 0, ".pct"},
    {"dibitmap", DO_PICTURE_KIND, 0, ".dib"},
};

const RtfMeaning *rtf_meaning(const char *word)
{
    static GHashTable *by_word;
    if (!by_word) {
        by_word = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < G_N_ELEMENTS(MEANINGS); i++) {
            g_autofree char **words = g_strsplit(MEANINGS[i].words, " ", -1);
            for (char **each = words; *each; each++)
                g_hash_table_insert(by_word, *each, (void *)&MEANINGS[i]);
        }
    }
    return g_hash_table_lookup(by_word, word);
}
