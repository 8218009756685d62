// How many steps to take at a time, and when to stop early. Between chunks the ranks meet once, and so all
// decide alike. A chunk is long enough to make that free, and short enough to answer a signal promptly.
#pragma once

#include <stdint.h>

#include "parallel/world.h"

typedef enum { STOP_NONE, STOP_SIGNAL, STOP_WALLTIME } StopReason;

typedef struct {
    int64_t unit;           // chunks are multiples of this many steps, unless an event cuts one short
    int64_t chunk;          // the most steps to take next
    int64_t last_steps;     // taken in the last chunk, or 0
    double last_seconds;    // that this rank took for them
    double deadline;        // on this rank's clock
    double writing_seconds; // to keep free before the deadline
} Pace;

// `walltime` counts from `started`. `bytes` is the most that one step may have to write.
Pace pace_create(int depth, double started, double walltime, double bytes);

void pace_note_stepping(Pace *pace, int64_t steps, double seconds);
void pace_note_writing(Pace *pace, double seconds);

// Collective. Sizes the next chunk, or says why there is to be none.
StopReason pace_decide(Pace *pace, const World *world);
