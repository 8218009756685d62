#include "tests/support/agreement.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *read_populations(Trial *trial, Box box) {
    void *populations = allocate_zeros(box_cells(box), trial_cell_bytes(trial));
    solver_read_populations(trial->solver, box, populations);
    return populations;
}

static double value_at(const Trial *trial, const void *populations, int64_t index) {
    if (trial->setup.variant.precision == PRECISION_FP32) return ((const float *)populations)[index];
    return ((const double *)populations)[index];
}

static bool same_bits(double a, double b) {
    uint64_t bits[2];
    memcpy(&bits[0], &a, sizeof a);
    memcpy(&bits[1], &b, sizeof b);
    return bits[0] == bits[1];
}

static void print_differences(const Trial *trial, const void *actual, const void *expected) {
    enum { CELLS_SHOWN = 6 };
    int64_t wrong_cells = 0;
    for (int64_t i = 0; i < box_cells(trial->owned); i++) {
        size_t offset = (size_t)i * trial_cell_bytes(trial);
        if (memcmp((const char *)actual + offset, (const char *)expected + offset, trial_cell_bytes(trial)) ==
            0)
            continue;
        if (wrong_cells++ >= CELLS_SHOWN) continue;
        Cell cell = box_cell_at(trial->owned, i);
        Links links = solver_geometry(trial->solver)
                          ->walls.links[patch_cell(&solver_plan(trial->solver)->patch, cell.x, cell.y)];
        print_error("cell (%" PRId64 ", %" PRId64 "), links %08" PRIx32 ":\n", cell.x, cell.y, links);
        for (int q = 0; q < Q; q++) {
            double is = value_at(trial, actual, i * Q + q);
            double should_be = value_at(trial, expected, i * Q + q);
            if (!same_bits(is, should_be)) print_error("  q = %d is %.17g, not %.17g\n", q, is, should_be);
        }
    }
    print_error("%" PRId64 " of %" PRId64 " cells differ\n", wrong_cells, box_cells(trial->owned));
}

static void assert_same_populations(Trial *trial, Trial *reference) {
    void *actual = read_populations(trial, trial->owned);
    void *expected = read_populations(reference, trial->owned);
    bool same = memcmp(actual, expected, (size_t)box_cells(trial->owned) * trial_cell_bytes(trial)) == 0;
    if (!same) print_differences(trial, actual, expected);
    free(actual);
    free(expected);
    if (!same) fail_trial(trial, "the populations differ from the reference's");
}

static void assert_same_number(const Trial *trial, const char *name, double actual, double expected) {
    if (!same_bits(actual, expected)) fail_trial(trial, "%s is %.17g, not %.17g", name, actual, expected);
}

static void assert_same_survey(Trial *trial, Trial *reference) {
    Survey actual = trial_survey(trial);
    Survey expected = trial_survey(reference);
    if (actual.hash != expected.hash)
        fail_trial(trial, "the hash is %016" PRIx64 ", not %016" PRIx64, actual.hash, expected.hash);
    assert_same_number(trial, "the mass", actual.mass, expected.mass);
    assert_same_number(trial, "the largest speed", actual.max_speed, expected.max_speed);
    assert_same_number(trial, "the mean of ux", actual.mean_ux, expected.mean_ux);
    assert_same_number(trial, "the mean of uy", actual.mean_uy, expected.mean_uy);
}

static void assert_same_forces(Trial *trial, Trial *reference) {
    Force *actual = trial_forces(trial);
    Force *expected = trial_forces(reference);
    for (int i = 0; i < trial->setup.obstacle_count; i++) {
        assert_same_number(trial, "an obstacle's fx", actual[i].fx, expected[i].fx);
        assert_same_number(trial, "an obstacle's fy", actual[i].fy, expected[i].fy);
    }
    free(actual);
    free(expected);
}

void assert_same_bits(Trial *trial, Trial *reference) {
    assert_int_equal(solver_step(trial->solver), solver_step(reference->solver));
    assert_same_populations(trial, reference);
    assert_same_survey(trial, reference);
    assert_same_forces(trial, reference);
}

void assert_variant_agrees(const World *world, Variant variant, Trial *reference, Random *random) {
    Trial *trial = trial_from_noise(world, &reference->setup, variant);
    trial_advance_unevenly(trial, solver_step(reference->solver), random);
    assert_same_bits(trial, reference);
    trial_free(trial);
}

Textbook textbook_from_noise(const Case *setup) {
    Flow *flow = noisy_flow(case_domain(setup));
    Textbook book = textbook_create(setup, flow);
    free(flow);
    return book;
}

static bool is_near(const Trial *trial, double actual, double expected, double scale) {
    double tolerance = trial->setup.variant.precision == PRECISION_FP32 ? 1e-6 : 1e-12;
    return fabs(actual - expected) <= tolerance * scale;
}

static void assert_textbook_fields(Trial *trial, const Textbook *book) {
    Flow *flow = allocate_zeros(box_cells(trial->owned), sizeof *flow);
    solver_read_flow(trial->solver, trial->owned, flow);
    for (int64_t i = 0; i < box_cells(trial->owned); i++) {
        Cell cell = box_cell_at(trial->owned, i);
        Flow is = flow[i];
        Flow expected = textbook_flow(book, cell.y * trial->setup.nx + cell.x);
        if (is_near(trial, is.density, expected.density, 1) && is_near(trial, is.ux, expected.ux, 1) &&
            is_near(trial, is.uy, expected.uy, 1))
            continue;
        fail_trial(
            trial,
            "cell (%" PRId64 ", %" PRId64
            ") has density %.15g and velocity (%.15g, %.15g), but the textbook has %.15g and (%.15g, %.15g)",
            cell.x, cell.y, is.density, is.ux, is.uy, expected.density, expected.ux, expected.uy);
    }
    free(flow);

    double mass = trial_survey(trial).mass;
    if (!is_near(trial, mass, textbook_mass(book), (double)(trial->setup.nx * trial->setup.ny)))
        fail_trial(trial, "the mass is %.15g, but the textbook has %.15g", mass, textbook_mass(book));
}

static void assert_textbook_forces(Trial *trial, const Textbook *book) {
    // Rounding adds up over an obstacle's links, which in FP32 can be felt.
    double scale = trial->setup.variant.precision == PRECISION_FP32 ? 10 : 1;
    Force *forces = trial_forces(trial);
    for (int i = 0; i < trial->setup.obstacle_count; i++) {
        Point expected = book->forces[i];
        if (is_near(trial, forces[i].fx, expected.x, scale) &&
            is_near(trial, forces[i].fy, expected.y, scale))
            continue;
        fail_trial(trial, "the force on obstacle %d is (%.15g, %.15g), but the textbook has (%.15g, %.15g)",
                   i, forces[i].fx, forces[i].fy, expected.x, expected.y);
    }
    free(forces);
}

void assert_textbook_step(Trial *const trials[], int count, Textbook *book) {
    for (int i = 0; i < count; i++) assert_textbook_fields(trials[i], book);
    textbook_step(book);
    for (int i = 0; i < count; i++) assert_textbook_forces(trials[i], book);
}
