// Structure of arrays: nine planes, one per direction. Neighbouring cells are neighbours in memory.
#pragma once

#include "base/numbers.h"

INLINE int64_t soa_index(int64_t cell, int q, int64_t plane) {
    return q * plane + cell;
}
