// What every experiment includes. This folder is compiled once for each instruction set.
#pragma once

#include <math.h>

#include "cuda/micro/kernels.h"
#include "perf/micro/array.h"
#include "perf/micro/catalogue.h"

// Gives a global name the suffix of this compilation.
#define PER_ISA(name) WITH_SUFFIX(name, MICRO_ISA)
#define WITH_SUFFIX(name, suffix) PASTE_SUFFIX(name, suffix)
#define PASTE_SUFFIX(name, suffix) name##_##suffix

// The compiler cannot move memory accesses across this, nor remove it: a loop that holds it keeps its place
// in the nest, and a branch that holds it stays a branch.
#define COMPILER_BARRIER() __asm__ volatile("" ::: "memory")

// A kernel that sums adds each thread's part to the first element of `out`.
static inline void add_to_total(const Job *job, double part) {
    double *total = job->out.data;
#pragma omp atomic
    *total += part;
}

// The reference for such a kernel: `out[0]` plus a term for each of `count` items.
static inline double expect_total(const Job *job, Reference *term) {
    double sum = 0;
    for (int64_t i = 0; i < job->count; i++) sum += term(job, i);
    return initial(&job->out, 0) + sum;
}

static inline double expect_copy(const Job *job, int64_t i) {
    return initial(&job->a, i);
}

static inline double expect_negated(const Job *job, int64_t i) {
    return -initial(&job->out, i);
}
