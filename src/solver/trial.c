// Chooses the depth and tile of `blocked` by timing the back end's proposals on the real lattice.
#include <math.h>

#include "base/clock.h"
#include "solver/internal.h"

// Long enough to time, in cell updates on one rank.
static int64_t trial_updates(const Variant *variant) {
    return variant->backend == BACKEND_CUDA ? 200000000 : (int64_t)variant->threads * 2000000;
}

enum { TRIAL_REPEATS = 3, MOST_STEPS = 256 };

// A run that is often monitored often ends on a shallow pass, so its trial does too.
static int64_t trial_steps(const Solver *solver, Tiling tiling) {
    int64_t interval = solver->setup->output.monitor_every;
    if (interval > 0 && interval <= MOST_STEPS) return interval;
    int64_t cells_per_rank = divide_up(solver->setup->nx * solver->setup->ny, solver->world->size);
    int64_t steps = min64(divide_up(trial_updates(&solver->plan.variant), cells_per_rank), MOST_STEPS);
    return round_up(steps, tiling.depth);
}

// A trial may add a fifth to the run. A shorter run takes the likeliest tiling untried.
static bool trial_pays(const Solver *solver) {
    int64_t steps = 0;
    for (int i = 0; i < solver->plan.tiling_count; i++)
        steps += TRIAL_REPEATS * trial_steps(solver, solver->plan.tilings[i]);
    return solver->plan.tiling_count > 1 && 5 * steps <= solver->setup->steps;
}

// The first repeats also pay for the pattern's opening move and for planning the tiles, so the best one
// counts.
static Status time_step(Solver *solver, Tiling tiling, double *seconds, Error *error) {
    TRY(solver_use_tiling(solver, tiling, error));
    int64_t steps = trial_steps(solver, tiling);
    *seconds = INFINITY;
    for (int repeat = 0; repeat < TRIAL_REPEATS; repeat++) {
        double start = clock_seconds();
        TRY(solver_advance_unread(solver, steps, error));
        *seconds = fmin(*seconds, world_max(solver->world, clock_seconds() - start) / (double)steps);
    }
    return STATUS_OK;
}

Status solver_try_tilings(Solver *solver, Error *error) {
    const Plan *plan = &solver->plan;
    Tiling best = plan->tilings[0];
    double best_seconds = INFINITY;
    for (int i = 0; i < plan->tiling_count && trial_pays(solver); i++) {
        double seconds = 0;
        TRY(time_step(solver, plan->tilings[i], &seconds, error));
        if (seconds >= best_seconds) continue;
        best = plan->tilings[i];
        best_seconds = seconds;
    }
    return solver_use_tiling(solver, best, error);
}
