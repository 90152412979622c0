/* The worker's side of worker/imaging.h. */
#pragma once
#include "discovery/extract/input.h"
#include "discovery/worker/protocol.h"

/* Once the worker is confined and has said so. `blank` has the setup and the passwords. */
G_GNUC_NORETURN void orders_serve(Inbox *inbox, const Input *blank);
