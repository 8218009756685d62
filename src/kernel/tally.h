// Totals over fluid cells that no order of summation can change.
#pragma once

#include <stdbool.h>

#include "base/exact_sum.h"

typedef struct {
    ExactSum excess;        // density - 1
    ExactSum ux, uy;        // only on request
    ExactSum change, speed; // squares: of the velocity less the remembered one, and of the velocity
    uint64_t hash;          // only on request
    double max_speed_squared;
    int64_t first_diverged; // y * nx + x, or TALLY_SOUND
} Tally;

#define TALLY_SOUND INT64_MAX

typedef struct {
    bool hash, velocity, residual;
} TallyParts;

INLINE Tally tally_empty(void) {
    Tally tally = {{{0}}, {{0}}, {{0}}, {{0}}, {{0}}, 0, 0, TALLY_SOUND};
    return tally;
}

INLINE void tally_merge(Tally *tally, const Tally *other) {
    exact_sum_merge(&tally->excess, &other->excess);
    exact_sum_merge(&tally->ux, &other->ux);
    exact_sum_merge(&tally->uy, &other->uy);
    exact_sum_merge(&tally->change, &other->change);
    exact_sum_merge(&tally->speed, &other->speed);
    tally->hash += other->hash;
    if (other->max_speed_squared > tally->max_speed_squared)
        tally->max_speed_squared = other->max_speed_squared;
    tally->first_diverged = min64(tally->first_diverged, other->first_diverged);
}
