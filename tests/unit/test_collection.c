#include "base/fault.h"
#include "base/file.h"
#include "ingest/collection.h"

#define MD5 "0123456789abcdef0123456789abcdef"
#define SHA1 MD5 "aabbccdd"
#define SHA256 MD5 MD5

static char *scratch, *root, *manifest;

static const char *const FILES[] = {
    "a.txt",      "docs/b.txt",         "docs/docs", "twin",
    "usb/twin",   "back\\sl",           "new\nline", "raw\xfc",
    "pad ",       "e\u0301/\u00fc.txt", "5\" d.txt", "md5sums.txt",
    "two/\u1ec7", "two/e\u0323\u0302",
};

typedef struct {
    const char *text; /* @ stands for the scratch folder, which holds the root, "usb" */
    const char *expected;
} Case;

/* Listings as path|custodian|medium|deliverer|hashes, a line each. */
static const Case READ[] = {
    {"path,custodian\na.txt,Ann\ndocs/b.txt,\"Lee,  Bo\"", "a.txt|Ann||\ndocs/b.txt|Lee, Bo||"},
    {"\ufeffsep=;\r\nList \"1\r\n;;\r\n File Path ;CUSTODIAN;;\r\n a.txt ; Ann\u00a0;;\r\n;;\r\n"
     "file path;custodian\r\n",
     "a.txt|Ann||"},
    {"Path\tOwner\tMedia ID\tDelivered by\n5\" d.txt\tAnn\tU1\tAcme", "5\" d.txt|Ann|U1|Acme"},
    {"owner|custodian|path\nroot|Ann|a.txt", "a.txt|Ann||"},
    {"path,notes,custodian\na.txt,\"x\ny\",Ann", "a.txt|Ann||"},
    {"path,\"MD5\nHash\",SHA-1,checksum\na.txt,0123456789ABCDEF0123456789ABCDEF," SHA1 "," SHA256,
     "a.txt||||" SHA256 "|" SHA1 "|" MD5},
    {"path,md5,notes\na.txt," MD5, "a.txt||||" MD5},
    {"Type,Algorithm,Hash,Path\nFile,MD5," MD5 ",md5sums.txt", "md5sums.txt||||" MD5},
    {"Medium: USB 17\nDelivered by:,Acme\nCustodian,Ann\npath,custodian\na.txt,\nx,Bo",
     "a.txt|Ann|USB 17|Acme\nx|Bo|USB 17|Acme"},
    {"Custodian;Ann\npath;\na.txt;", "a.txt|Ann||"},
    {"path,size,custodian\ndocs,,Ann\na.txt,1,Ann\nTotal,1,", "a.txt|Ann||"},
    {"path,hash\na.txt," MD5 "\n./a.txt," MD5 "\na.txt," SHA1, "a.txt||||" SHA1 "|" MD5},
    {"folder,file name,custodian\ndocs,b.txt,A\n,a.txt,A", "docs/b.txt|A||\na.txt|A||"},
    {"path,name,custodian\ndocs,docs,A\ndocs/b.txt,b.txt,A\nx/y,y,A\nx,z,A",
     "docs/docs|A||\ndocs/b.txt|A||\nx/y|A||\nx/z|A||"},
    {"path,custodian\n.\\docs\\b.txt,A\nE:\\docs\\b.txt,A\nusb/docs/b.txt,A\n/docs/b.txt,A\n"
     "C:\\Cases\\usb\\docs\\b.txt,A\n@/usb/docs/b.txt,A\n@/link/docs/b.txt,A",
     "docs/b.txt|A||"},
    {"path,custodian\nusb/x,A\nE:\\x\\y,A\n@/link/z,A", "usb/x|A||\nx/y|A||\nz|A||"},
    {"path,custodian\n@/usb/usb/twin,A\nback\\sl,A\nraw\xfc,A\npad,A",
     "usb/twin|A||\nback\\sl|A||\nraw\xfc|A||\npad |A||"},
    {"path,custodian\n\u00e9/u\u0308.txt,A", "e\u0301/\u00fc.txt|A||"},
    {"# sums\n" MD5 "  ./a.txt\r\n\n" SHA1 " *docs/b.txt\n\\" SHA256 "  new\\nline\n\\" MD5
     "  back\\\\sl\n",
     "a.txt||||" MD5 "\ndocs/b.txt||||" SHA1 "\nnew\nline||||" SHA256 "\nback\\sl||||" MD5},
};

static const Case REFUSED[] = {
    {"", "line 1: no header*"},
    {"a.txt,Ann", "line 1: no header*"},
    {"Title\npath,size\na.txt,1", "line 2: *neither a hash nor a custodian*"},
    {"path,custodian,sha512\na.txt,A,0", "line 1: *no known kind*"},
    {"path,md5,MD5\n", "line 1: two columns*"},
    {"path,md5\n,\n", "line 1: no file is listed*"},
    {"path,sha256\na.txt," MD5, "line 2: *not a SHA-256*"},
    {"path,md5\na.txt,g123456789abcdef0123456789abcdef", "line 2: *not an MD5*"},
    {"path,md5\na.txt,1.23E+31", "line 2: a spreadsheet*"},
    {"path,custodian\na.txt,A\n\n./a.txt,B", "line 4: line 2 *another custodian*"},
    {MD5 "  a.txt\nf123456789abcdef0123456789abcdef  a.txt", "line 2: line 1 *another hash*"},
    {MD5 "  a.txt\nmd5sum: docs: Is a directory", "line 2: this is not a hash and a path*"},
    {"path,custodian\na.txt,\"A\nx,B", "line 2: a quote is not closed*"},
    {"path,custodian\na.txt,\"A\nx,\"B\"\n", "line 2: a quote is not closed*"},
    {"path,custodian\na.txt,Lee, Bo", "line 2: the row has 3 cells*"},
    {"path,custodian,notes\nx,A,\na.txt,Lee, Bo,", "line 3: the row has 4 cells*"},
    {"path,custodian,medium\na.txt,USB", "line 2: the row has 2 cells*"},
    {"path,custodian\n,Ann", "line 2: the row names no file*"},
    {"path,custodian\nx,A\ncustodian,path\nB,y", "line 3: this header differs*"},
    {"path,custodian\na.txt,M\xfcller", "line 2: *CSV UTF-8"},
    {"path,custodian\nM\xfcller.txt,A", "line 2: *CSV UTF-8"},
    {"Custodian: Lee, Bo\npath,md5\nx,", "line 1: 'Bo' may be part of 'Lee'*"},
    {"Medium: 1\nMedium: 2\npath,md5\nx,", "line 2: '2' contradicts line 1*"},
    {"path,md5\nCustodian: Bo,\nx,", "line 2: *below the header*"},
    {"path,custodian\n..\\x,A", "line 2: *outside*"},
    {"path,custodian\n@/usb2/a.txt,A", "line 2: *outside*"},
    {"path,custodian\nusb/twin,A", "line 2: the path may mean*"},
    {"path,custodian\ntwo/\u00ea\u0323,A", "line 2: several names*"},
};

static Collection *load(const char *text, GError **error)
{
    g_autoptr(GString) content = g_string_new(text);
    g_string_replace(content, "@", scratch, 0);
    g_assert_true(g_file_set_contents(manifest, content->str, -1, NULL));
    return collection_load(manifest, root, error);
}

static char *describe(const Collection *collection)
{
    static const int digits[HASH_KINDS] = {64, 40, 32};
    GString *text = g_string_new(NULL);
    for (size_t i = 0, found; i < collection_count(collection); i++) {
        const Listing *listing = collection_listing(collection, i);
        g_assert_true(g_str_has_prefix(listing->path, root));
        g_assert_true(collection_find(collection, listing->path, &found) && found == i);
        g_string_append_printf(text, "%s%s|%s|%s|%s", i ? "\n" : "",
                               listing->path + strlen(root) + 1, listing->custodian ?: "",
                               listing->medium ?: "", listing->delivered_by ?: "");
        for (size_t kind = 0; kind < HASH_KINDS; kind++)
            if (listing->has_hash[kind])
                g_string_append_printf(text, "|%.*s", digits[kind],
                                       digest_hex(&listing->hashes[kind]).text);
    }
    return g_string_free(text, false);
}

static void test_read(const void *data)
{
    const Case *example = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(Collection) collection = load(example->text, &error);
    g_assert_no_error(error);
    g_autofree char *found = describe(collection);
    g_assert_cmpstr(found, ==, example->expected);
}

static void test_refused(const void *data)
{
    const Case *example = data;
    g_autoptr(GError) error = NULL;
    g_assert_null(load(example->text, &error));
    g_assert_error(error, FAULT, FAULT_REFUSED);
    g_autofree char *pattern = g_strconcat(manifest, ", ", example->expected, NULL);
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    if (!g_pattern_match_simple(pattern, message))
        g_assert_cmpstr(message, ==, pattern);
}

static void test_unicode_text_keeps_the_hash_of_its_bytes(void)
{
    size_t size;
    g_autofree char *wide = g_convert("\ufeffpath\tcustodian\r\na.txt\tM\u00fcller\r\n", -1,
                                      "UTF-16LE", "UTF-8", NULL, &size, NULL);
    g_assert_true(g_file_set_contents(manifest, wide, (gssize)size, NULL));
    g_autoptr(Collection) collection = collection_load(manifest, root, NULL);
    g_assert_cmpstr(collection_listing(collection, 0)->custodian, ==, "M\u00fcller");
    Digest expected = digest_of(slice_of(wide, size));
    g_assert_true(digest_equal(collection_sha256(collection), &expected));
}

static void test_medium_is_the_one_that_all_share(void)
{
    g_autoptr(Collection) one = load("Medium: U1\npath,md5,medium\nx,,\ny,,U1", NULL);
    g_autoptr(Collection) two = load("Medium: U1\npath,md5,medium\nx,,\ny,,U2", NULL);
    g_assert_cmpstr(collection_medium(one), ==, "U1");
    g_assert_null(collection_medium(two));
}

static void test_long_row_is_refused(void)
{
    g_autofree char *name = g_strnfill(1000001, 'x');
    g_autofree char *text = g_strconcat("path,custodian\na.txt,", name, NULL);
    test_refused(&(Case){text, "line 2: *limit of 1 MB*"});
}

static void make_disk(void)
{
    g_autofree char *made = g_dir_make_tmp("collection-XXXXXX", NULL);
    scratch = realpath(made, NULL);
    root = g_build_filename(scratch, "usb", NULL);
    manifest = g_build_filename(scratch, "list.csv", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autofree char *path = g_build_filename(root, FILES[i], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
        g_assert_true(g_file_set_contents(path, "", 0, NULL));
    }
    g_autofree char *link = g_build_filename(scratch, "link", NULL);
    g_assert_cmpint(symlink("usb", link), ==, 0);
}

static void add_cases(const char *group, const Case *cases, size_t count, GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("/collection/%s/%zu", group, i + 1);
        g_test_add_data_func(name, &cases[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    make_disk();
    add_cases("read", READ, G_N_ELEMENTS(READ), test_read);
    add_cases("refused", REFUSED, G_N_ELEMENTS(REFUSED), test_refused);
    g_test_add_func("/collection/unicode-text", test_unicode_text_keeps_the_hash_of_its_bytes);
    g_test_add_func("/collection/shared-medium", test_medium_is_the_one_that_all_share);
    g_test_add_func("/collection/long-row", test_long_row_is_refused);
    int status = g_test_run();
    return folder_remove(scratch, NULL) ? status : 1;
}
