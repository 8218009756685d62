// One microkernel on both back ends, and how to time it.
#pragma once

#include "base/error.h"
#include "base/micro_job.h"

typedef struct {
    int index, count;
} Thread;

// The items with first <= i < end.
typedef struct {
    int64_t first, end;
} Range;

static inline Range share_of(Thread thread, int64_t items) {
    return (Range){part_start(items, thread.count, thread.index),
                   part_start(items, thread.count, thread.index + 1)};
}

// At most `length` items of `range`, from `first` on.
static inline Range piece_of(Range range, int64_t first, int64_t length) {
    return (Range){first, min64(first + length, range.end)};
}

// Every thread of a team calls it, and does its own share.
typedef void CpuKernel(const Job *job, Thread thread);

// NULL where a back end has no such kernel.
typedef struct {
    CpuKernel *cpu;
    GpuKernel *gpu;
} Kernel;

typedef struct {
    BackendKind backend;
    int threads;
    bool count_misses;
} Team;

typedef struct {
    double seconds;
    double cache_misses; // in the last level; NAN where they were not counted
} Timing;

// Runs a kernel `launches` times in a row. The timing is that of one launch.
Status kernel_time(Kernel kernel, const Job *job, Team team, int launches, Timing *timing, Error *error);
