// Seeded random cases, variants, process grids and restart points. NINEFOLD_TEST_SEED picks others.
// Ranks: 1 2 6
#include "tests/support/agreement.h"

enum { CASES_ON_ONE_RANK = 180 };

static Variant random_variant(const Variants *variants, Precision precision, Random *random) {
    Variant variant = variants->all[random_below(random, variants->count)];
    variant.precision = precision;
    return variant;
}

// One variant runs alone up to the restart, and another goes on from there on all ranks.
static Trial *run_with_restart(const World *world, const Variants *variants, const Case *setup,
                               Random *random) {
    World alone = world_alone();
    Precision precision = (Precision)random_below(random, 2);
    Variant first = with_random_settings(random_variant(variants, precision, random), setup, &alone, random);
    Variant second = with_random_settings(random_variant(variants, precision, random), setup, world, random);

    Trial *before = trial_from_noise(&alone, setup, first);
    trial_advance_unevenly(before, random_below(random, setup->steps + 1), random);
    Trial *after = trial_create(world, setup, second);
    trial_copy_state(before, after);
    trial_free(before);
    trial_advance_unevenly(after, setup->steps, random);
    return after;
}

static void assert_right(Trial *trial, const Case *setup) {
    Trial *reference = trial_reference(setup, trial->setup.variant.precision);
    trial_advance(reference, setup->steps);
    assert_same_bits(trial, reference);
    trial_free(reference);

    Textbook book = textbook_from_noise(setup);
    while (book.step < setup->steps) textbook_step(&book);
    assert_textbook_step(&trial, 1, &book);
    textbook_free(&book);
}

static void random_cases_match_the_reference_and_the_textbook(void **state) {
    const World *world = *state;
    Variants variants = walk_variants(world);
    Random random = walk_random(40 + (uint64_t)world->size);
    for (int done = 0; done < CASES_ON_ONE_RANK / world->size;) {
        Case setup = random_case(&random);
        if (case_fits_world(&setup, world)) {
            Trial *trial = run_with_restart(world, &variants, &setup, &random);
            assert_right(trial, &setup);
            trial_free(trial);
            done++;
        }
        case_free(&setup);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_cases_match_the_reference_and_the_textbook)};
    return run_tests_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
