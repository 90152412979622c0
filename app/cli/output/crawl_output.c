#include "app/cli/output/crawl_output.h"

#include "app/cli/output.h"
#include "base/notice.h"
#include "base/size.h"

void print_omission(void *named, bool failed, const char *path, const char *reason)
{
    if (failed && (*(uint64_t *)named)++ < NAMED_MOST)
        notice("not captured: %s: %s", path, reason);
}

static Counted count_things(uint64_t count, SourceKind kind)
{
    return counted(count, kind_of(kind)->one, kind_of(kind)->many);
}

Json *crawl_json(const CrawlReport *crawl, uint64_t exceptions, bool complete)
{
    Json *object = json_object();
    json_put(object, "crawl", json_of_bytes(crawl->id.entry ? id_text(crawl->id).text : NULL));
    json_put(object, "complete", json_boolean(complete));
    json_put(object, "seen", json_of_count(crawl->seen));
    json_put(object, "stored", json_of_count(crawl->stored));
    json_put(object, "unchanged", json_of_count(crawl->unchanged));
    json_put(object, "excluded", json_of_count(crawl->excluded));
    json_put(object, "barred", json_of_count(crawl->barred));
    json_put(object, "failed", json_of_count(crawl->failed));
    json_put(object, "bytes", json_of_count(crawl->bytes));
    json_put(object, "renamed", json_of_count(crawl->renamed));
    json_put(object, "vanished", json_of_count(crawl->vanished));
    json_put(object, "unlisted", json_of_count(crawl->unlisted));
    json_put(object, "exceptions", json_of_count(exceptions));
    return object;
}

void print_crawl_report(const CrawlReport *crawl, SourceKind kind, uint64_t exceptions)
{
    IdText id = id_text(crawl->id);
    print_line("Crawl %s saw %s: %s stored (%s), %s unchanged, %s excluded, %s failed.", id.text,
               count_things(crawl->seen, kind).text, count_text(crawl->stored).text,
               size_text(crawl->bytes).text, count_text(crawl->unchanged).text,
               count_text(crawl->excluded).text, count_text(crawl->failed).text);
    if (crawl->renamed || crawl->vanished)
        print_line("Since the last crawl, %s renamed and %s gone; the archive keeps them all.",
                   counted(crawl->renamed, "was", "were").text,
                   counted(crawl->vanished, "is", "are").text);
    if (crawl->unlisted)
        print_line("%s not in the manifest.",
                   counted(crawl->unlisted, "file is", "files are").text);
    if (crawl->barred)
        print_line("%s the bytes of a destroyed record; --readmit would capture such files again.",
                   counted(crawl->barred, "excluded file has", "excluded files have").text);
    if (crawl->excluded)
        print_line("'muniment crawls %s --list excluded' says what was excluded, and why.",
                   id.text);
    if (exceptions)
        print_line("%s not wholly searchable; 'muniment exceptions' says why.",
                   counted(exceptions, "new item is", "new items are").text);
}

bool crawl_check_whole(const CrawlReport *crawl, SourceKind kind, GError **error)
{
    return crawl->failed == 0 ||
           fail(error, FAULT_FAILED, "%s not captured; 'muniment crawls %s --list failed' says why",
                (kind == KIND_FILES ? counted(crawl->failed, "file was", "files were")
                                    : counted(crawl->failed, "thing was", "things were"))
                    .text,
                id_text(crawl->id).text);
}
