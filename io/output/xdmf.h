// fields.xdmf, which shows ParaView the fields files as one time series.
#pragma once

#include "base/case.h"
#include "io/output/folder.h"

// Collective. Lists the fields files that the folder holds now.
Status xdmf_update(const Folder *folder, const Case *setup, Error *error);
