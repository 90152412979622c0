/* `search --outside`. */
#include "app/cli/commands/search.h"
#include "app/net/commands.h"
#include "app/net/outside_output.h"

static bool ask(const Invocation *invocation, const InquiryOptions *asked, GError **error)
{
    g_autoptr(GPtrArray) locations = locations_read(asked->archive, error);
    return locations && outside_ask(invocation, (Outreach){asked->archive, asked->query, .page = 1},
                                    locations, &asked->matter, error);
}

bool run_search_outside(Invocation *invocation, GError **error)
{
    return search_run(invocation, ask, error);
}
