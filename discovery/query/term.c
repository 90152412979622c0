#include "discovery/query/term.h"

#include "base/fault.h"
#include "discovery/index/postings.h"
#include "discovery/index/words.h"
#include "discovery/query/regex.h"

G_STATIC_ASSERT(PATTERN_MOST * 4 <= WORD_OVERLAP);

int term_compare_numbers(Slice a, Slice b)
{
    return a.size == b.size ? key_compare(a, b) : (a.size < b.size ? -1 : 1);
}

static bool check_kind(Term *term, GError **error)
{
    const char *text = (const char *)term->text.data;
    if (term->kind == TERM_REGEX)
        return (term->regex = regex_new(text + 2, error)) != NULL;
    if (strchr(text, WORD_CUT))
        return fail(error, FAULT_REFUSED, "a word is over %d bytes long; give its start and a *",
                    WORD_MOST);
    if (!term->exact && g_utf8_strlen(text, -1) > PATTERN_MOST)
        return fail(error, FAULT_REFUSED,
                    "a word with wildcards or marks is over %d characters; shorten it",
                    PATTERN_MOST);
    if (term->kind == TERM_SOUND && text[1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz")])
        return fail(error, FAULT_REFUSED,
                    "# finds by sound, which needs a word of Latin letters alone; use %% for other "
                    "words, or leave the # out");
    size_t low = strcspn(text, "~");
    if (term->kind == TERM_NUMBERS &&
        term_compare_numbers(slice_first(term->text, low), slice_from(term->text, low + 2)) > 0)
        return fail(error, FAULT_REFUSED,
                    "the range ends before it starts; put the lower end first");
    return true;
}

Term *term_new(TermKind kind, const char *text, const char *const *languages, GError **error)
{
    g_autoptr(Term) term = g_new(Term, 1);
    *term = (Term){.kind = kind,
                   .text = slice_of(g_strdup(text), strlen(text)),
                   .exact = kind == TERM_WORD,
                   .languages = languages};
    return check_kind(term, error) ? g_steal_pointer(&term) : NULL;
}

int term_compare(const void *a, const void *b)
{
    const Term *first = a, *second = b;
    return first->kind == second->kind ? key_compare(first->text, second->text)
                                       : (int)first->kind - (int)second->kind;
}

void term_free(Term *term)
{
    g_free((void *)term->text.data);
    g_clear_pointer(&term->regex, regex_free);
    g_free(term);
}
