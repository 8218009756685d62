#include "tests/support/trial.h"

#include <inttypes.h>
#include <stdlib.h>

void print_trial(const Trial *trial) {
    print_case(&trial->setup);
    print_error("variant: %s\n", variant_text(trial->setup.variant).words);
    if (!trial->solver) return;
    print_error("running: %s\n", variant_text(solver_plan(trial->solver)->variant).words);
    Box box = trial->owned;
    print_error("step %" PRId64 ", rank %d of %d, owning x %" PRId64 " to %" PRId64 ", y %" PRId64
                " to %" PRId64 "\n",
                solver_step(trial->solver), trial->world.rank, trial->world.size, box.x0, box.x1 - 1, box.y0,
                box.y1 - 1);
}

static void require(const Trial *trial, Status status, const Error *error) {
    if (status != STATUS_OK) fail_trial(trial, "%s", error->message);
}

Trial *trial_plan(const World *world, const Case *setup, Variant variant, Plan *plan) {
    Trial *trial = allocate_zeros(1, sizeof *trial);
    *trial = (Trial){.world = *world, .setup = *setup};
    trial->setup.variant = variant;
    Error error;
    require(trial, plan_create(&trial->world, &trial->setup, plan, &error), &error);
    trial->owned = plan->patch.owned;
    return trial;
}

void trial_start(Trial *trial, const Plan *plan) {
    Error error;
    require(trial, solver_create(&trial->world, &trial->setup, plan, &trial->solver, &error), &error);
}

Trial *trial_create(const World *world, const Case *setup, Variant variant) {
    Plan plan;
    Trial *trial = trial_plan(world, setup, variant, &plan);
    trial_start(trial, &plan);
    return trial;
}

void trial_free(Trial *trial) {
    solver_free(trial->solver);
    free(trial);
}

Flow *noisy_flow(Box box) {
    const double amplitude = 0.04;
    Flow *flow = allocate_zeros(box_cells(box), sizeof *flow);
    for (int64_t i = 0; i < box_cells(box); i++) {
        Cell cell = box_cell_at(box, i);
        Random random = {mix64((uint64_t)(cell.y << 32 | cell.x))};
        flow[i].density = 1 + amplitude * (random_unit(&random) - 0.5);
        flow[i].ux = amplitude * (random_unit(&random) - 0.3);
        flow[i].uy = amplitude * (random_unit(&random) - 0.6);
    }
    return flow;
}

Trial *trial_from_noise(const World *world, const Case *setup, Variant variant) {
    Trial *trial = trial_create(world, setup, variant);
    Flow *flow = noisy_flow(trial->owned);
    solver_restart(trial->solver, 0);
    solver_write_flow(trial->solver, trial->owned, flow);
    free(flow);
    return trial;
}

Trial *trial_reference(const Case *setup, Precision precision) {
    World alone = world_alone();
    return trial_from_noise(&alone, setup, reference_variant(precision));
}

void trial_advance(Trial *trial, int64_t steps) {
    int64_t end = solver_step(trial->solver) + steps;
    Error error;
    require(trial, solver_advance(trial->solver, steps, &error), &error);
    if (solver_step(trial->solver) != end) fail_trial(trial, "the step should be %" PRId64, end);
}

void trial_advance_unevenly(Trial *trial, int64_t end, Random *random) {
    while (solver_step(trial->solver) < end) {
        int64_t left = end - solver_step(trial->solver);
        trial_advance(trial, min64(left, random_below(random, 3 * left / 2 + 2)));
        if (random_below(random, 3) == 0) trial_survey(trial);
    }
}

Survey trial_survey(Trial *trial) {
    Survey survey;
    Error error;
    require(trial, solver_survey(trial->solver, SURVEY_HASH | SURVEY_MEAN_VELOCITY, &survey, &error), &error);
    return survey;
}

Force *trial_forces(Trial *trial) {
    Force *forces = allocate_zeros(trial->setup.obstacle_count, sizeof *forces);
    Error error;
    require(trial, forces_measure(trial->solver, forces, &error), &error);
    return forces;
}

size_t trial_cell_bytes(const Trial *trial) {
    return Q * precision_bytes(trial->setup.variant.precision);
}

void trial_copy_state(Trial *from, Trial *to) {
    int64_t limit = 1 + box_cells(to->owned) / 7;
    void *populations = allocate_zeros(limit, trial_cell_bytes(to));
    solver_restart(to->solver, solver_step(from->solver));
    for (int64_t i = 0; i < box_slab_count(to->owned, limit); i++) {
        Box slab = box_slab(to->owned, limit, i);
        solver_read_populations(from->solver, slab, populations);
        solver_write_populations(to->solver, slab, populations);
    }
    free(populations);
}
