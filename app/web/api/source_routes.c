#include "app/web/api/route.h"

/* With a new address, the secret that is kept would go to a server of the user's choice. */
#define OF_CHANGE                                                                                  \
    "custodian priority rules types skip_types depth full_schedule=full "                          \
    "incremental_schedule=incremental continuous hours budget login_secret=secret reason"

const Route SOURCE_ROUTES[] = {
    {"GET /api/sources", .roles = STAFF, "The sources, and how fresh each is", "source list", "",
     "Source[]"},
    {"POST /api/sources", .roles = KEEPERS, "Add a source",
     "source-form add {name} --start={start}",
     OF_CHANGE " kind login login_user=user tenant own_mailbox host_key day_zone key_columns "
               "change_column title_column custodian_column",
     "SourceName"},
    {"GET /api/sources/{source}", .roles = STAFF, "A source's definition", "source show {source}",
     "", "SourceText"},
    {"PATCH /api/sources/{source}", .roles = KEEPERS,
     "Change a source; an empty value takes a key out", "source-form change {source}", OF_CHANGE,
     "SourceName"},
    {"DELETE /api/sources/{source}", .roles = KEEPERS, "Stop crawling a source; its records stay",
     "source remove {source} --reason={reason}", "", "SourceName"},
    {"POST /api/sources/{source}/test", .roles = KEEPERS, "Try its addresses and its login",
     "source test {source}", "", "SourceTest[]", READS},
    {"POST /api/sources/{source}/crawls", .roles = KEEPERS, "Crawl it now", "crawl {source}",
     "full", "Crawled[]", JOB, "Crawl of {source}"},
    {"POST /api/sources/{source}/pause", .roles = KEEPERS, "Pause its crawls",
     "source pause {source}", "", "Paused"},
    {"POST /api/sources/{source}/resumption", .roles = KEEPERS, "Let them go on",
     "source resume {source}", "", "Paused"},

    {"GET /api/crawls", .roles = STAFF, "The crawl log", "crawls", "source since", "Crawl[]"},
    {"GET /api/crawls/{crawl}/{of}", .roles = STAFF, "What a crawl stored, left out or failed at",
     "crawls {crawl} --list={of}", "", "CrawledDocument[]", VIEWS},
    {"GET /api/crawl-failures", .roles = STAFF, "The crawls' failures, by cause", "crawls --errors",
     "source since", "CrawlFailure[]"},

    {"GET /api/pouch", .roles = RECEIVER,
     "The next records, for the archive that takes this one in",
     "hand-over --one=@out --to={receiver}", "place=from pass_over", "application/octet-stream",
     DOWNLOADS, "next.pouch"},

    {"GET /api/budgets", .roles = STAFF, "What each source takes up, against its budget",
     "offload report {source?}", "", "Budget[]"},
    {"GET /api/offloads", .roles = STAFF, "The plans to remove old versions from their sources",
     "offload list", "", "Offload[]"},
    {"POST /api/offloads", .roles = KEEPERS, "Plan an offload", "offload plan {source}", "reason",
     "OffloadPlanned[]", JOB, "Planning an offload from {source}"},
    {"GET /api/offloads/{plan}", .roles = STAFF, "The versions that it would remove",
     "offload show {plan}", "", "OffloadedVersion[]", VIEWS},
    {"POST /api/offloads/{plan}/approvals", .roles = KEEPERS, "Approve an offload",
     "offload approve {plan}", "reason", "Offload", SIGNED},
    {"POST /api/offloads/{plan}/run", .roles = KEEPERS, "Run an approved offload",
     "offload run {plan}", "", "Offloaded[]", JOB, "Offload {plan}"},
    {"POST /api/offloads/{plan}/cancellation", .roles = KEEPERS, "Cancel an offload",
     "offload cancel {plan} --reason={reason}", "", "Offload"},
    {0},
};
