// A case as a checkpoint stores it.
#include "tests/support/reading.h"

#define SHAPES                                                                                               \
    "[obstacle.rock]\nshape = image\nfile = \"rock #1's \"\"best\"\".txt\"\n"                                \
    "[obstacle.wing]\nshape = polygon\nfile = wing.dat\nx = 10\ny = 5\nscale = 2\nangle = 90\n"
#define ROCK_FILE "rock #1's \"best\".txt"

static CaseSource source_of(const char *text, Overrides overrides) {
    write_text_file(ROCK_FILE, "1 0 0\n0 0 1\n");
    write_text_file("wing.dat", "0 0\n1 0\n0 0.5\n");
    Case setup;
    CaseSource source;
    Error error;
    assert_succeeds(case_parse(text, overrides, &setup, &source, &error), &error);
    case_free(&setup);
    assert_int_equal(remove(ROCK_FILE) | remove("wing.dat"), 0);
    return source;
}

static void a_case_is_rebuilt_without_its_files(void **state) {
    (void)state;
    CaseSource source =
        source_of(MINIMAL_CASE SHAPES,
                  OVERRIDES(SET("fluid.omega=1.5"), OPTION("ranks", "2x2"), OPTION("precision", "fp32")));
    Case setup;
    Error error;
    Overrides overrides = OVERRIDES(OPTION("steps", "99"), SET("obstacle.wing.scale=4"));
    assert_succeeds(case_rebuild(&source, overrides, &setup, NULL, &error), &error);
    assert_true(setup.fluid.omega == 1.5 && setup.steps == 99);
    assert_true(setup.variant.precision == PRECISION_FP32 && setup.variant.ranks_x == 0);
    assert_memory_equal(setup.obstacles[0].mask.solid, ((uint8_t[]){0, 0, 1, 1, 0, 0}), 6);
    assert_memory_equal(setup.obstacles[1].points, ((Point[]){{10, 5}, {10, 9}, {8, 5}}), 3 * sizeof(Point));
    case_free(&setup);

    assert_refused(case_rebuild(&source, OVERRIDES(SET("obstacle.rock.solid=light")), &setup, NULL, &error),
                   &error, "cannot open " ROCK_FILE);
    case_source_free(&source);
}

static Status resume_with(Overrides edits, Overrides command_line, Error *error) {
    CaseSource stored = source_of(MINIMAL_CASE SHAPES, NO_OVERRIDES);
    CaseSource given = source_of(MINIMAL_CASE SHAPES, edits);
    Status status = case_require_same_physics(&stored, command_line, &given, error);
    case_source_free(&stored);
    case_source_free(&given);
    return status;
}

static void a_silent_change_of_physics_is_refused_by_name(void **state) {
    (void)state;
    const char *const changes[][2] = {
        {"grid.ny=21", "grid.ny: ny was 20 and is now 21"},
        {"fluid.viscosity=0.2", "fluid.viscosity"},
        {"fluid.collision=mrt", "collision was bgk and is now mrt"},
        {"fluid.force_y=1e-9", "fluid.force_y"},
        {"initial.type=bump", "initial.type"},
        {"obstacle.wing.x=11", "obstacle.wing.x"},
        {"obstacle.wing.angle=3", "obstacle.wing.file, scale or angle"},
        {"obstacle.rock.solid=light", "obstacle.rock.file, solid"},
    };
    Error error;
    for (int i = 0; i < COUNT_OF(changes); i++)
        assert_refused(resume_with(OVERRIDES(SET(changes[i][0])), NO_OVERRIDES, &error), &error,
                       changes[i][1]);
    assert_refused(resume_with(OVERRIDES(SET("probe.p.x=1"), SET("probe.p.y=1")), NO_OVERRIDES, &error),
                   &error, "[probe.p] is in the case but not in the checkpoint");
}

static void spelling_outputs_and_explicit_changes_may_differ(void **state) {
    (void)state;
    Error error;
    Overrides harmless = OVERRIDES(SET("fluid.viscosity=1/10"), SET("fluid.force_x=-0"), SET("run.steps=20"),
                                   SET("output.fields=no"), OPTION("precision", "fp32"));
    assert_succeeds(resume_with(harmless, NO_OVERRIDES, &error), &error);
    Overrides confirmed = OVERRIDES(SET("fluid.tau=0.6"), SET("obstacle.wing.file=wing.dat"));
    assert_succeeds(resume_with(confirmed, confirmed, &error), &error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_is_rebuilt_without_its_files),
        cmocka_unit_test(a_silent_change_of_physics_is_refused_by_name),
        cmocka_unit_test(spelling_outputs_and_explicit_changes_may_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
