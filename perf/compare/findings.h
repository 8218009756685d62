// What the timings of a sweep amount to.
#pragma once

#include "perf/compare/sweep.h"

// A smaller difference is not reported, however steady it is.
#define SMALLEST_DIFFERENCE 0.02

typedef struct {
    Estimate mlups;
    Estimate speedup; // over the first timed setting, round by round
    Verdict verdict;
    Roofline roofline;
    const Setting *contradicts; // an earlier setting that must have the same hash and has not, or NULL
} Finding;

Finding finding_of(const Sweep *sweep, const Setting *setting);

// Whether every setting's speed-up is known well enough.
bool findings_are_settled(const Sweep *sweep);

// Sets the document's `varied`, `fixed`, `results`, `skipped` and `hashes_agree`.
void findings_to_json(const Sweep *sweep, json_t *document);
