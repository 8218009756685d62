// The memory that a plan needs, against the memory that is there.
#pragma once

#include "solver/plan.h"

// Collective. Sets the plan's `memory_bytes` and `shortage`.
void footprint_assess(const World *world, const Case *setup, Plan *plan);
