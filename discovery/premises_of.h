/* Describes an archive to the code of discovery/cluster/. */
#pragma once
#include "archive/archive.h"
#include "discovery/cluster/premises.h"

Premises *premises_of(Archive *archive);
