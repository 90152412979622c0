/* The programs that speak SMB for a crawl: muniment-smb, and Samba's rpcclient. */
#pragma once
#include "ingest/remote/child.h"

/* Makes the folder that they run in, with their settings. The caller removes it. */
char *smb_home_make(const Source *source, const char *scratch, GError **error);

/* Within that folder. */
#define SMB_SETTINGS ".smb/smb.conf"

/*
 * Its input is a socket to us. With `heard` so is what it prints, and it reads a password there. It
 * gets none of our variables but those of Kerberos, since others may hold secrets.
 */
Child *smb_process_start(const char *const *arguments, const char *home, bool heard,
                         GError **error);
