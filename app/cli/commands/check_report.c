/* The commands that check a signed report. */
#include "app/cli/commands.h"
#include "app/cli/output/audit_report.h"
#include "app/cli/output/drill_report.h"
#include "archive/statement.h"
#include "base/text.h"

static bool check(Invocation *invocation, const char *title, void (*print)(const Json *claims),
                  GError **error)
{
    g_autofree char *key = NULL;
    const GOptionEntry options[] = {OPTION_PUBLIC_KEY(&key), {0}};
    Verifier verifier;
    if (!invocation_parse(invocation, options, 1, 1, error) ||
        !public_key_demand(invocation, &verifier, key, error))
        return false;
    g_autofree char *text = text_load(invocation->operands[0], 100 * 1000 * 1000, error);
    g_autoptr(Json) claims = text ? statement_open(title, text, &verifier, error) : NULL;
    if (!claims) {
        if (text)
            g_prefix_error(error, "%s ", invocation->operands[0]);
        return false;
    }
    if (invocation->json) {
        print_json(claims);
        return true;
    }
    print_line("The report is as %s signed it.", verifier.name);
    print(claims);
    return true;
}

static bool check_drill(Invocation *invocation, GError **error)
{
    return check(invocation, DRILL_TITLE, print_drill, error);
}

static bool check_audit(Invocation *invocation, GError **error)
{
    return check(invocation, AUDIT_TITLE, print_audit, error);
}

const Command command_check_drill = {"check-drill", "REPORT --public-key KEY",
                                     "Check the signature on a drill's report, without the archive",
                                     check_drill};

const Command command_check_audit = {"check-audit", "REPORT --public-key KEY",
                                     "Check the signature on a source's audit, without the archive",
                                     check_audit};
