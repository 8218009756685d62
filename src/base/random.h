// SplitMix64: seeded random numbers that are the same on every machine.
#pragma once

#include "base/numbers.h"

typedef struct {
    uint64_t state; // any seed will do
} Random;

INLINE uint64_t random_bits(Random *random) {
    random->state += 0x9e3779b97f4a7c15U;
    return mix64(random->state);
}

// Uniform in [0, 1).
INLINE double random_unit(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

// Uniform in [0, limit).
INLINE int64_t random_below(Random *random, int64_t limit) {
    return (int64_t)(random_bits(random) % (uint64_t)limit);
}
