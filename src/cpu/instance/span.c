#include "cpu/instance/span.h"

// What is known of the next group. A collision is one long chain of dependent operations, of which a
// processor sees little more than one at a time. So each group's moments are begun while the group before it
// is relaxed.
typedef struct {
    PairMoments moments;
    Lanes f[Q];
} Ahead;

// Only AVX-512 has the registers. Elsewhere, loading a group again costs less than keeping it.
enum { KEEPS_POPULATIONS = sizeof(Lanes) == 64 };

INLINE void look_ahead(const PairRates *rates, real *const rows[Q], int64_t column, Ahead *ahead) {
    span_pull(rows, column, ahead->f);
    ahead->moments = pair_moments(rates, ahead->f);
}

INLINE void collide_group(Operator kind, const Collider *collider, real *const rows[Q], int64_t column,
                          Ahead *ahead) {
    Lanes f[Q];
    if (kind == OPERATOR_MOMENTS) {
        span_pull(rows, column, f);
        collide(kind, collider, f);
    } else {
        PairMoments moments = ahead->moments;
        UNROLL
        for (int q = 0; q < Q; q++) f[q] = ahead->f[q];
        look_ahead(&collider->pairs, rows, column + LANES, ahead);
        if (!KEEPS_POPULATIONS) span_pull(rows, column, f);
        relax_pairs(kind == OPERATOR_TRT, &collider->pairs, moments, f);
    }
    span_put(rows, column, f);
}

INLINE void collide_as(Operator kind, const Collider *shared, real *const shared_rows[Q], int64_t first,
                       int64_t end, Errand *shared_errand) {
    // Local copies, which the compiler knows that no store can change.
    const Collider collider = *shared;
    const Errand errand = *shared_errand;
    real *rows[Q];
    UNROLL
    for (int q = 0; q < Q; q++) rows[q] = shared_rows[q];
    int64_t errand_end = min64(first + errand.count - errand.done, end);
    shared_errand->done += errand_end - first;

    Ahead ahead;
    look_ahead(&collider.pairs, rows, first, &ahead);
    int64_t column = first;
    for (; column < errand_end; column += LANES) {
        collide_group(kind, &collider, rows, column, &ahead);
        errand_step(&errand, errand.done + column - first);
    }
    for (; column < end; column += LANES) collide_group(kind, &collider, rows, column, &ahead);
}

void span_collide(const Collider *collider, real *const rows[Q], int64_t first, int64_t end, Errand *errand) {
    switch (collider->kind) {
    case OPERATOR_BGK: collide_as(OPERATOR_BGK, collider, rows, first, end, errand); break;
    case OPERATOR_TRT: collide_as(OPERATOR_TRT, collider, rows, first, end, errand); break;
    case OPERATOR_MOMENTS: collide_as(OPERATOR_MOMENTS, collider, rows, first, end, errand); break;
    }
}
