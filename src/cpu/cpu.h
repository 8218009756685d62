// The OpenMP back end.
#pragma once

#include "kernel/backend.h"

// `isa` must be available.
const Backend *cpu_backend(Isa isa, Precision precision);
