/*
 * Reads the XML of every office format by one set of rules. Character data is put out unless a rule
 * says otherwise, so an element that no rule knows loses nothing.
 */
#pragma once
#include "discovery/extract/office/book.h"
#include "discovery/extract/office/numbering.h"
#include "discovery/extract/xml.h"

typedef struct Markup Markup;

typedef enum {
    ROLE_PLAIN,     /* within text it is text; elsewhere its character data is set aside */
    ROLE_SKIP,      /* with all that is in it */
    ROLE_TEXT,      /* its character data joins the paragraph */
    ROLE_PARAGRAPH, /* of ROLE_TEXT elements */
    ROLE_PROSE,     /* a paragraph with character data of its own */
    ROLE_ASIDE,     /* follows the paragraph that it is in */
    ROLE_CODE,      /* its character data is set aside, joined to that of the last */
    ROLE_GATHER,    /* the text in it goes to `end`, and is not put out */
    ROLE_VALUE,     /* the same, and its own character data is text */
} Role;

#define HIDES(kind) (1U << (kind))

typedef struct {
    const char *name; /* NULL ends a vocabulary, and is the rule for its other elements */
    Role role;
    unsigned hides;     /* what text within it is, as HIDES bits */
    const char *labels; /* attributes that hold words, with spaces between */
    const char *shows;  /* text that it stands for */
    void (*start)(Markup *markup, const XmlTag *tag);
    void (*end)(Markup *markup, const char *gathered);
} Rule;

/* An open element. A rule's `start` may change its own, and those around it. */
typedef struct {
    const Rule *rule;
    Role role;
    bool marked; /* for its rule, and those of its children */
    size_t gathered_from;
    uint64_t pieces_before;
    /* Elements within it start with these. */
    Wording wording;
    Echo echo;
    unsigned hides;
    bool is_text, is_code, is_gathered, is_properties;
    bool is_symbol; /* set in the Symbol font */
} Frame;

/* A part that the one being read names, in the order of reading. */
typedef struct {
    char *relation;
    char *title; /* or NULL */
} Listed;

/* One document, through all its parts. */
struct Markup {
    Output *output;
    Flow *flow;
    Book *book;
    GArray *listed;
    bool is_embedded; /* the part's properties are not the document's */
    uint64_t pieces;  /* of text that is not blank */
    unsigned inline_files;
    char *name; /* of the style or inline file being read */
    GTree *hiding_styles;
    char *author;
    uint64_t pages_stated, pages_counted;
    GDateTime *created, *saved;
    struct {
        uint64_t style;
        char type[16];
    } cell;
    Numbering *numbering;
    struct {
        List *list; /* NULL outside the definition of one */
        uint64_t level;
    } defined;
    struct {
        List *list, *style;
        unsigned depth;
        bool is_deleted;
    } paragraph;
    GString *cache_fields; /* how each field of the last binary pivot cache is stored */
    double baseline;       /* of the last glyphs */
    bool ends_in_space;

    GArray *frames;
    GString *gathered;
    size_t skipped;
    bool is_stray;
};

Markup *markup_new(Output *output);

/* Fails as xml_read does. */
bool markup_read(Markup *markup, Source xml, GError **error);

/* Puts out what had to wait for the last part. */
void markup_finish(Markup *markup);

void markup_free(Markup *markup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Markup, markup_free)

/* The rest is for rules. */

/* The open element, or the one so many levels around it. Never NULL. */
Frame *markup_frame(const Markup *markup, size_t outwards);
bool markup_is_within(const Markup *markup, size_t outwards, const char *name);

/* As if it were the open element's text. */
void markup_text(Markup *markup, Slice text);

/* Adds to `listed`. `title` may be NULL. */
void markup_list(Markup *markup, Slice relation, const char *title);

void markup_set_name(Markup *markup, Slice name);

/* Remembers that the style called `name` hides what it is applied to. */
void markup_add_hiding_style(Markup *markup);
bool markup_style_hides(const Markup *markup, Slice style);

/* Puts out a file that is written in the XML, under `name`. */
void markup_put_base64(Markup *markup, const char *base64);

/* An `end` that makes a label of it. */
void markup_label(Markup *markup, const char *text);

/* The same for a setting, which is dropped if it is a mere number or truth value. */
void markup_label_setting(Markup *markup, const char *text);

bool tag_is(const XmlTag *tag, const char *attribute, const char *value);
bool tag_is_true(const XmlTag *tag, const char *attribute);
bool tag_is_false(const XmlTag *tag, const char *attribute);

/* 0 if it is missing. */
uint64_t tag_number(const XmlTag *tag, const char *attribute);

/* Its `r:id`, as against an `id` in no namespace. */
Slice tag_relation(const XmlTag *tag);
