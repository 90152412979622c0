/* The chain from a collector's event to the one that stands for it here. */
#pragma once
#include "archive/collected/instalment.h"

/* Fills an event from a collector's bytes. FAULT_DAMAGED unless the entry binds that detail. */
bool original_decode(Event *theirs, Original original, uint64_t number, GError **error);

/* For an event here whose detail has been read: the collector's, unchecked. False if it keeps none.
 */
bool original_of(const Event *event, Event *theirs);

/*
 * Checks that the collector signed it, and that the event here has the same bytes and texts.
 * `voucher` then is its instalment's, and may be given again for the next event.
 */
bool provenance_read(Voucher *voucher, Archive *archive, const Event *event, Event *theirs,
                     GError **error);

/* Checks any event whose detail has been read, as far as it concerns a collector. */
bool provenance_verify(Voucher *voucher, Archive *archive, const Event *event, GError **error);
