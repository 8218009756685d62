#include "app/run/pace.h"

#include <math.h>

#include "app/signals.h"
#include "base/clock.h"
#include "base/numbers.h"

static const double CHUNK_SECONDS = 0.2;
enum { CHUNK_GROWTH = 16, LONGEST_CHUNK = 1 << 20 };

// Writing is assumed to be this slow, and any work to take up to this many times as long as it has before.
static const double SLOW_DISK_BYTES_PER_SECOND = 100e6;
static const double SAFETY_FACTOR = 2;

// For what the program's own clock misses: the launcher's start, and the job's end.
static double launcher_margin(double walltime) {
    const double longest = 30;
    return fmin(fmin(walltime / 4, 1 + walltime / 100), longest);
}

Pace pace_create(int depth, double started, double walltime, double bytes) {
    int64_t unit = max64(depth, 2); // in-place streaming takes its steps in pairs
    return (Pace){
        .unit = unit,
        .chunk = unit,
        .deadline = started + walltime - launcher_margin(walltime),
        .writing_seconds = fmin(bytes / SLOW_DISK_BYTES_PER_SECOND, walltime / 2),
    };
}

void pace_note_stepping(Pace *pace, int64_t steps, double seconds) {
    pace->last_steps = steps;
    pace->last_seconds = seconds;
}

void pace_note_writing(Pace *pace, double seconds) {
    pace->writing_seconds = fmax(pace->writing_seconds, SAFETY_FACTOR * seconds);
}

StopReason pace_decide(Pace *pace, const World *world) {
    enum { SIGNALLED, LAST_SECONDS, OVERDUE, FACTS };
    double worst[FACTS] = {
        [SIGNALLED] = signals_stop_requested(),
        [LAST_SECONDS] = pace->last_seconds,
        [OVERDUE] = clock_seconds() + pace->writing_seconds - pace->deadline,
    };
    MPI_Allreduce(MPI_IN_PLACE, worst, FACTS, MPI_DOUBLE, MPI_MAX, world->all);
    if (worst[SIGNALLED] > 0) return STOP_SIGNAL;
    if (pace->last_steps == 0) return STOP_NONE; // however short the wall time, a chain of jobs must advance

    double step_seconds = worst[LAST_SECONDS] / (double)pace->last_steps;
    double spare_seconds = -worst[OVERDUE] / SAFETY_FACTOR;
    if (spare_seconds < step_seconds * (double)pace->unit) return STOP_WALLTIME;
    double seconds = fmin(CHUNK_SECONDS, spare_seconds);
    double steps = fmin(seconds / step_seconds, fmin(CHUNK_GROWTH * (double)pace->chunk, LONGEST_CHUNK));
    pace->chunk = max64(round_down((int64_t)steps, pace->unit), pace->unit);
    return STOP_NONE;
}
