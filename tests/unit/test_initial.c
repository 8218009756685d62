#include <math.h>

#include "solver/initial.h"
#include "tests/support/unit.h"

enum { NX = 300, NY = 100 };
static const double AMPLITUDE = 0.05;

// Takes `part` from a state that is prepared for `box`.
static void fill(InitialType type, Box box, Box part, Flow *flow) {
    Case setup = case_default(NX, NY, 1);
    setup.initial = (Initial){.type = type, .amplitude = AMPLITUDE};
    InitialState state;
    Error error;
    assert_int_equal(initial_state_create(&setup, box, &state, &error), STATUS_OK);
    initial_state_flow(&state, part, flow);
    initial_state_free(&state);
}

static Flow flow_at(InitialType type, int64_t x, int64_t y) {
    Box cell = box_of(x, y, x + 1, y + 1);
    Flow flow;
    fill(type, cell, cell, &flow);
    return flow;
}

static void a_cell_is_the_same_in_any_box(void **state) {
    (void)state;
    Box part = {7, 40, NX - 2, 43};
    Flow flow[3 * NX];
    for (InitialType type = INITIAL_REST; type <= INITIAL_FILE; type++) {
        fill(type, box_grow(part, 2), part, flow);
        for (int64_t i = 0; i < box_cells(part); i++) {
            Flow alone = flow_at(type, box_cell_at(part, i).x, box_cell_at(part, i).y);
            assert_memory_equal(&flow[i], &alone, sizeof alone);
        }
    }
}

static void taylor_green_solves_the_euler_equations_on_an_oblong_grid(void **state) {
    (void)state;
    for (int64_t x = 1, y = 2; x < NX; x += 37, y += 11) {
        Flow here = flow_at(INITIAL_TAYLOR_GREEN, x, y);
        Flow east = flow_at(INITIAL_TAYLOR_GREEN, x + 1, y);
        Flow west = flow_at(INITIAL_TAYLOR_GREEN, x - 1, y);
        Flow north = flow_at(INITIAL_TAYLOR_GREEN, x, y + 1);
        Flow south = flow_at(INITIAL_TAYLOR_GREEN, x, y - 1);
        assert_float_equal(east.ux - west.ux, south.uy - north.uy, 2e-6);
        assert_float_equal(here.ux * (east.ux - west.ux) + here.uy * (north.ux - south.ux),
                           (west.density - east.density) / 3, 1e-7);
        assert_float_equal(here.ux * (east.uy - west.uy) + here.uy * (north.uy - south.uy),
                           (south.density - north.density) / 3, 1e-7);
    }
}

static void the_other_states_follow_their_formulas(void **state) {
    (void)state;
    assert_true(flow_at(INITIAL_UNIFORM, 5, 7).ux == AMPLITUDE);
    assert_float_equal(flow_at(INITIAL_SHEAR_WAVE, 5, 7).ux, AMPLITUDE * sin(2 * M_PI * 0.075), 1e-8);
    assert_float_equal(flow_at(INITIAL_SHEAR_LAYER, 0, 25).ux, AMPLITUDE * tanh(80 * (0.255 - 0.25)), 1e-8);
    assert_float_equal(flow_at(INITIAL_SHEAR_LAYER, 0, 75).ux, AMPLITUDE * tanh(80 * (0.75 - 0.755)), 1e-8);
    assert_float_equal(flow_at(INITIAL_SHEAR_LAYER, 1, 0).uy, 0.05 * AMPLITUDE * sin(2 * M_PI * 0.255), 1e-8);
    assert_float_equal(flow_at(INITIAL_BUMP, 159, 50).density, 1 + AMPLITUDE * exp(-90.5 / 200), 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_is_the_same_in_any_box),
        cmocka_unit_test(taylor_green_solves_the_euler_equations_on_an_oblong_grid),
        cmocka_unit_test(the_other_states_follow_their_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
