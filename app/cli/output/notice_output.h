/* Shows notices and who has answered them, and writes them out for sending. */
#pragma once
#include "retention/holds/notices.h"

/* `*file` gets the name of a new file in `folder`. */
bool notice_save(const IssuedNotice *issued, const char *folder, bool as_mail, char **file,
                 GError **error);

/* As JSON; else the name of its `file`, or with NULL the notice itself. */
void print_issued(const IssuedNotice *issued, const char *file, bool json, bool as_mail);

void print_recipients_heading(bool json, bool csv);
void print_recipient(const Recipient *recipient, bool json, bool csv);
