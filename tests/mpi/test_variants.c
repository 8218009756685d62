// Every variant gives the same bits. tests/support/walk.h says how to narrow the walk.
// Ranks: 1 2 3 4 5 6
#include "tests/support/agreement.h"

enum { PRECISIONS = 2 };

// Each rank count takes a share of the one-step variants, which keeps the walk short where ranks outnumber
// cores.
static bool takes_turn(const World *world, Variant variant, Random *random) {
    return variant.pattern == PATTERN_BLOCKED || random_below(random, world->size) == 0;
}

static void walk_case(const World *world, const Variants *variants, const Case *setup, Random *random) {
    if (!walk_includes_case(setup) || !case_fits_world(setup, world)) return;
    Trial *references[PRECISIONS];
    for (Precision precision = 0; precision < (int)PRECISIONS; precision++) {
        references[precision] = trial_reference(setup, precision);
        trial_advance(references[precision], setup->steps);
    }
    for (int i = 0; i < variants->count; i++) {
        Variant variant = with_random_settings(variants->all[i], setup, world, random);
        if (takes_turn(world, variant, random))
            assert_variant_agrees(world, variant, references[variant.precision], random);
    }
    for (int i = 0; i < PRECISIONS; i++) trial_free(references[i]);
}

static void every_variant_agrees_on_the_awkward_cases(void **state) {
    const World *world = *state;
    Variants variants = walk_variants(world);
    Random random = walk_random((uint64_t)world->size);
    for (int i = 0; i < awkward_case_count(); i++) {
        Case setup = awkward_case(i);
        if (!walk_is_light() || i % 4 == 0) walk_case(world, &variants, &setup, &random);
        case_free(&setup);
    }
}

// Kernels are specialised by operator and terrain.
static void every_kernel_agrees(void **state) {
    const World *world = *state;
    if (world->size > 1) return;
    const Fluid fluids[] = {
        {.collision = COLLISION_BGK, .omega = 1.6},
        {.collision = COLLISION_TRT, .omega = 0.9, .magic = 0.25},
        {.collision = COLLISION_MRT, .omega = 1.5, .smagorinsky = 0.12, .force_y = 2e-5},
    };
    const char *const terrains[] = {"open_box", "porous", "downdraught"};
    Variants variants = walk_variants(world);
    Random random = walk_random(10);
    for (int i = 0; i < COUNT_OF(terrains); i++) {
        Case setup = awkward_case_named(terrains[i]);
        setup.steps = walk_is_light() ? 4 : 9;
        for (int k = 0; k < COUNT_OF(fluids); k++) {
            setup.fluid = fluids[k];
            walk_case(world, &variants, &setup, &random);
        }
        case_free(&setup);
    }
}

static int next_depth(int depth) {
    return depth < 16 ? depth + 1 : depth + 12;
}

static void walk_depths(const World *world, const Variants *variants, Trial *reference, Random *random) {
    for (int depth = 1; depth <= MAX_DEPTH; depth = next_depth(depth)) {
        // Two whole passes and part of a third.
        int64_t steps = 2 * depth + depth / 2 + 1;
        for (int i = 0; i < variants->count; i++) {
            Variant variant = variants->all[i];
            if (variant.pattern != PATTERN_BLOCKED ||
                variant.precision != reference->setup.variant.precision || depth > deepest_depth(variant))
                continue;
            trial_advance(reference, steps - solver_step(reference->solver));
            variant =
                with_depth(with_random_settings(variant, &reference->setup, world, random), depth, random);
            Trial *trial = trial_from_noise(world, &reference->setup, variant);
            trial_advance(trial, steps);
            assert_same_bits(trial, reference);
            trial_free(trial);
        }
    }
}

static void blocked_agrees_at_every_depth(void **state) {
    const World *world = *state;
    const char *const names[] = {"cylinder", "two_by_three", "short", "narrow", "slip_box", "several_tiles"};
    // The last case is the one large one, and other ranks add little to it.
    int count = walk_is_light() ? 1 : COUNT_OF(names) - (world->size > 1);
    Variants variants = walk_variants(world);
    Random random = walk_random(20 + (uint64_t)world->size);
    for (int i = 0; i < count; i++) {
        Case setup = awkward_case_named(names[i]);
        for (Precision precision = 0; precision < (int)PRECISIONS; precision++) {
            if (!walk_includes_case(&setup) || !case_fits_world(&setup, world)) continue;
            Trial *reference = trial_reference(&setup, precision);
            walk_depths(world, &variants, reference, &random);
            trial_free(reference);
        }
        case_free(&setup);
    }
}

// A trial of depths and tiles must leave no trace, and a case's own start must not depend on the variant.
static void auto_agrees_from_every_initial_state(void **state) {
    const World *world = *state;
    World alone = world_alone();
    Variants variants = walk_variants(world);
    Case setup = awkward_case_named("cylinder");
    for (InitialType type = INITIAL_REST; type < INITIAL_FILE; type++) {
        setup.initial = (Initial){.type = type, .amplitude = 0.02};
        Variant variant = {.backend = variants.all[variants.count - 1].backend,
                           .precision = (Precision)(type % PRECISIONS),
                           .threads = 1};
        Trial *trial = trial_create(world, &setup, variant);
        Trial *reference = trial_create(&alone, &setup, reference_variant(variant.precision));
        assert_same_bits(trial, reference);
        trial_advance(trial, setup.steps);
        trial_advance(reference, setup.steps);
        assert_same_bits(trial, reference);
        trial_free(trial);
        trial_free(reference);
    }
    case_free(&setup);
}

static void the_walk_includes_a_gpu(void **state) {
    Variant variants[MAX_VARIANTS];
    int count = plan_list_variants(*state, variants);
    int on_gpu = 0;
    for (int i = 0; i < count; i++) on_gpu += variants[i].backend == BACKEND_CUDA;
    if (on_gpu == 0) skip_because("no GPU");
    assert_true(on_gpu >= PRECISIONS * (3 * 4 + 1));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_agrees_on_the_awkward_cases),
        cmocka_unit_test(every_kernel_agrees),
        cmocka_unit_test(blocked_agrees_at_every_depth),
        cmocka_unit_test(auto_agrees_from_every_initial_state),
        cmocka_unit_test(the_walk_includes_a_gpu),
    };
    return run_tests_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
