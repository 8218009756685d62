// The collision, for every back end and pattern.
#pragma once

#include "physics/collide_moments.h"
#include "physics/collide_pairs.h"

typedef struct {
    Operator kind;
    PairRates pairs;
    MomentRates moments;
} Collider;

static inline Collider collider_for(const Fluid *fluid) {
    Collider collider = {operator_for(fluid), pair_rates_for(fluid), moment_rates_for(fluid)};
    return collider;
}

// `kind` is `collider->kind`, passed apart so that it can be a constant.
INLINE void collide(Operator kind, const Collider *collider, Lanes f[Q]) {
    switch (kind) {
    case OPERATOR_BGK: collide_pairs(false, &collider->pairs, f); break;
    case OPERATOR_TRT: collide_pairs(true, &collider->pairs, f); break;
    case OPERATOR_MOMENTS: collide_moments(&collider->moments, f); break;
    }
}
