// One case running in one variant, with what tests need to drive it and to report where it goes wrong.
#pragma once

#include "solver/forces.h"
#include "tests/support/cases.h"
#include "tests/support/ranks.h"
#include "tests/support/walk.h"

typedef struct {
    World world;
    Case setup; // shares its obstacles with the caller's
    Solver *solver;
    Box owned;
} Trial;

// Collective. Starts from the case's initial state.
Trial *trial_create(const World *world, const Case *setup, Variant variant);
void trial_free(Trial *trial);

// Collective. The two halves of trial_create(), for a test that reads or changes the plan.
Trial *trial_plan(const World *world, const Case *setup, Variant variant, Plan *plan);
void trial_start(Trial *trial, const Plan *plan);

// Collective. Starts from noisy_flow() instead, in which no two cells are alike.
Trial *trial_from_noise(const World *world, const Case *setup, Variant variant);
Flow *noisy_flow(Box box);

// The simplest variant, on this rank alone, started from noise.
Trial *trial_reference(const Case *setup, Precision precision);

// Collective.
void trial_advance(Trial *trial, int64_t steps);
void trial_advance_unevenly(Trial *trial, int64_t end, Random *random); // with surveys on the way
Survey trial_survey(Trial *trial);
Force *trial_forces(Trial *trial); // one for each obstacle; the caller frees them

// Collective. Moves the state of `from` into `to`, in slabs. `from` must own every cell that `to` owns.
void trial_copy_state(Trial *from, Trial *to);

// Prints the case, the variant and the step, and then fails.
#define fail_trial(trial, ...)                                                                               \
    do {                                                                                                     \
        print_trial(trial);                                                                                  \
        fail_msg(__VA_ARGS__);                                                                               \
    } while (0)

void print_trial(const Trial *trial);

// The size of one cell's populations.
size_t trial_cell_bytes(const Trial *trial);
