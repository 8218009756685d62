// Chooses the pattern, depth and tile by timing the plan's contenders on the real lattice.
#include <math.h>

#include "base/clock.h"
#include "kernel/pattern.h"
#include "solver/internal.h"

// Long enough to time, in cell updates on one rank.
static int64_t trial_updates(const Variant *variant) {
    return variant->backend == BACKEND_CUDA ? 200000000 : (int64_t)variant->threads * 2000000;
}

enum { TRIAL_REPEATS = 3, MOST_STEPS = 256 };

// A run that is often monitored often ends on a shallow pass, so its trial does too.
static int64_t trial_steps(const Solver *solver, Contender contender) {
    int64_t interval = solver->setup->output.monitor_every;
    if (interval > 0 && interval <= MOST_STEPS) return interval;
    int64_t cells_per_rank = divide_up(solver->setup->nx * solver->setup->ny, solver->world->size);
    int64_t steps = min64(divide_up(trial_updates(&solver->plan.variant), cells_per_rank), MOST_STEPS);
    // A CPU's first contender is often not its best, so a short run is given a brief trial sooner than none.
    if (solver->plan.variant.backend == BACKEND_OPENMP)
        steps = max64(divide_up(steps, 4), min64(steps, solver->setup->steps / 100));
    return round_up(steps, pattern_cycle_steps(contender.pattern, contender.tiling.depth));
}

bool solver_trial_pays(const Solver *solver) {
    int64_t steps = 0;
    for (int i = 0; i < solver->plan.contender_count; i++)
        steps += TRIAL_REPEATS * trial_steps(solver, solver->plan.contenders[i]);
    return solver->plan.contender_count > 1 && 5 * steps <= solver->setup->steps;
}

// One pattern cannot go on from another's form. What the cells hold does not matter here.
static Status switch_to(Solver *solver, Contender contender, Error *error) {
    if (contender.pattern != solver->plan.variant.pattern) solver_restart(solver, solver->step);
    plan_adopt(&solver->plan, contender);
    solver->ghosts_fresh = false;
    halo_free(&solver->halo);
    Status status = halo_create(solver->world, &solver->plan.grid, &solver->plan.variant, solver->backend,
                                solver->lattice, &solver->halo, error);
    return world_agree(solver->world, status, error);
}

static Status time_step(Solver *solver, Contender contender, double *seconds, Error *error) {
    bool needs_opening_move = contender.pattern == PATTERN_BLOCKED && solver->storage.form == FORM_ARRIVED;
    if (needs_opening_move) TRY(solver_advance_unread(solver, 1, error));
    int64_t steps = trial_steps(solver, contender);
    double start = clock_seconds();
    TRY(solver_advance_unread(solver, steps, error));
    *seconds = world_max(solver->world, clock_seconds() - start) / (double)steps;
    return STATUS_OK;
}

// On a CPU the contenders alternate, so that a slow spell hits them alike. A GPU's speed is steady, and its
// halo is costly to build, so there each makes its repeats in a row.
static int contender_in_turn(const Plan *plan, int turn) {
    return plan->variant.backend == BACKEND_CUDA ? turn / TRIAL_REPEATS : turn % plan->contender_count;
}

// A contender's first timing also pays for planning its tiles, so the best one counts.
Status solver_hold_trial(Solver *solver, Error *error) {
    const Plan *plan = &solver->plan;
    int turns = solver_trial_pays(solver) ? TRIAL_REPEATS * plan->contender_count : 0;
    Contender best = plan->contenders[0];
    double best_seconds = INFINITY;
    for (int turn = 0, previous = -1; turn < turns; turn++) {
        int index = contender_in_turn(plan, turn);
        Contender contender = plan->contenders[index];
        if (index != previous) TRY(switch_to(solver, contender, error));
        previous = index;
        double seconds = 0;
        TRY(time_step(solver, contender, &seconds, error));
        if (seconds >= best_seconds) continue;
        best = contender;
        best_seconds = seconds;
    }
    return switch_to(solver, best, error);
}
