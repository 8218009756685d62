// What `auto` tries, and that its choice changes no bit.
// Ranks: 1 2 3 6
#include "tests/support/agreement.h"

// A trial of depths and tiles must leave no trace, and a case's own start must not depend on the variant.
static void auto_agrees_from_every_initial_state(void **state) {
    const World *world = *state;
    World alone = world_alone();
    Variants variants = walk_variants(world);
    Case setup = awkward_case_named("cylinder");
    int64_t steps = setup.steps;
    setup.steps = 1000000; // a short run is not worth a trial
    for (InitialType type = INITIAL_REST; type < INITIAL_FILE; type++) {
        setup.initial = (Initial){.type = type, .amplitude = 0.02};
        Variant variant = {.backend = variants.all[variants.count - 1].backend,
                           .precision = (Precision)(type % 2),
                           .threads = 1};
        Trial *trial = trial_create(world, &setup, variant);
        Trial *reference = trial_create(&alone, &setup, reference_variant(variant.precision));
        assert_same_bits(trial, reference);
        trial_advance(trial, steps);
        trial_advance(reference, steps);
        assert_same_bits(trial, reference);
        trial_free(trial);
        trial_free(reference);
    }
    case_free(&setup);
}

static Plan plan_of(const World *world, const Case *setup) {
    Plan plan;
    Error error;
    assert_int_equal(plan_create(world, setup, &plan, &error), STATUS_OK);
    return plan;
}

static Pattern last_contender(const World *world, Case setup, Variant variant) {
    setup.variant = variant;
    setup.variant.backend = BACKEND_OPENMP;
    Plan plan = plan_of(world, &setup);
    return plan.contenders[plan.contender_count - 1].pattern;
}

static void aa_contends_only_where_the_pattern_is_open(void **state) {
    Case setup = awkward_case_named("cylinder");
    assert_int_equal(last_contender(*state, setup, (Variant){0}), PATTERN_AA);
    assert_int_equal(last_contender(*state, setup, (Variant){.pattern = PATTERN_BLOCKED}), PATTERN_BLOCKED);
    assert_int_equal(last_contender(*state, setup, (Variant){.depth = 4}), PATTERN_BLOCKED);
    assert_int_equal(last_contender(*state, setup, (Variant){.tile = 64}), PATTERN_BLOCKED);
    case_free(&setup);
}

// No timing decides here: `aa` is left as the only contender, on a lattice that was planned for `blocked`.
static void aa_agrees_when_it_wins_the_trial(void **state) {
    World alone = world_alone();
    Trial trial = {.world = *(World *)*state, .setup = awkward_case_named("cylinder")};
    trial.setup.variant = (Variant){.backend = BACKEND_OPENMP, .threads = 1};
    Plan plan = plan_of(&trial.world, &trial.setup);
    plan.contenders[0] = plan.contenders[plan.contender_count - 1];
    plan.contender_count = 1;
    trial.owned = plan.patch.owned;
    Error error;
    assert_int_equal(solver_create(&trial.world, &trial.setup, &plan, &trial.solver, &error), STATUS_OK);
    assert_int_equal(solver_plan(trial.solver)->variant.pattern, PATTERN_AA);

    Trial *reference = trial_create(&alone, &trial.setup, reference_variant(PRECISION_FP64));
    trial_advance(&trial, trial.setup.steps);
    trial_advance(reference, trial.setup.steps);
    assert_same_bits(&trial, reference);
    trial_free(reference);
    solver_free(trial.solver);
    case_free(&trial.setup);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_agrees_from_every_initial_state),
        cmocka_unit_test(aa_contends_only_where_the_pattern_is_open),
        cmocka_unit_test(aa_agrees_when_it_wins_the_trial),
    };
    return run_tests_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
