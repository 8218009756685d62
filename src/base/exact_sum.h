// A fixed-point sum. Integer addition is associative, so no order of threads or ranks can change it.
#pragma once

#include "base/numbers.h"

enum { EXACT_SUM_LIMBS = 4 };

// Limb i counts units of 2^-(22 + 30 i). It holds 2^33 terms below 256, each to within 2^-112.
// Ranks combine their sums by adding the limbs.
typedef struct {
    int64_t limbs[EXACT_SUM_LIMBS];
} ExactSum;

// `term` must be finite and below 2^40 in size.
INLINE void exact_sum_add(ExactSum *sum, double term) {
    double rest = term * 0x1p22;
    UNROLL
    for (int i = 0; i < EXACT_SUM_LIMBS; i++) {
        int64_t whole = (int64_t)rest;
        sum->limbs[i] += whole;
        rest = (rest - (double)whole) * 0x1p30;
    }
}

INLINE void exact_sum_merge(ExactSum *sum, const ExactSum *other) {
    for (int i = 0; i < EXACT_SUM_LIMBS; i++) sum->limbs[i] += other->limbs[i];
}

INLINE double exact_sum_value(const ExactSum *sum) {
    double value = 0;
    for (int i = EXACT_SUM_LIMBS - 1; i >= 0; i--) value = value * 0x1p-30 + (double)sum->limbs[i];
    return value * 0x1p-22;
}
