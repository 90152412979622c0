/* Archives that are read from their start to their end: tar, cpio, ar, CAB, LHA and ISO 9660. */
#pragma once
#include "discovery/extract/containers/unpacking.h"

/* Whether bytes that start so are a tar archive. */
bool archive_is_tar(Slice head);
