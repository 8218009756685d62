// Finds where curved walls cross the links of a patch.
#pragma once

#include "base/case.h"
#include "base/error.h"
#include "kernel/patch.h"

// Adds the curved tables to `walls`, whose links are complete, if any cell is marked LINKS_CURVED.
Status curved_walls_create(const Case *setup, const Patch *patch, WallMap *walls, Error *error);
