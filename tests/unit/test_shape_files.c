// Masks and polygons in the formats that are text, or nearly so. tests/system/test_images.py has the others.
#include <stdlib.h>

#include "io/input/mask.h"
#include "io/input/polygon.h"
#include "tests/support/reading.h"

#define BYTES(literal) ((Bytes){(uint8_t *)(literal), sizeof(literal) - 1})

static void assert_corner_mask(Bytes bytes, SolidRule rule) {
    Mask mask;
    Error error;
    assert_succeeds(mask_parse(bytes, &(MaskRequest){"mask", rule, .label = 7}, &mask, &error), &error);
    assert_true(mask.width == 3 && mask.height == 2);
    assert_memory_equal(mask.solid, ((uint8_t[]){1, 0, 0, 1, 1, 0}), 6);
    free(mask.solid);
}

static void every_spelling_of_a_mask_gives_the_same_pixels(void **state) {
    (void)state;
    const Bytes spellings[] = {
        BYTES("1 1 0\n1 0 0"),
        BYTES("110\r100\r"),
        BYTES(",,1,1,0\n,,1,0,0,\n"),
        BYTES("\xef\xbb\xbfRock 12\r\n\r\n1,1,0,\r\n,,,\r\n1,0,0,\r\n"),
        BYTES("sep=;\n\"1\";\"1\";\"0\"\n1;0;0 # the floor\n"),
        BYTES("1.0e+00\t1.0e+00\t0.0e+00\n1.0e+00\t0.0e+00\t0.0e+00\n"),
        BYTES("\xff\xfe\x31\0\x31\0\x30\0\n\0\x31\0\x30\0\x30\0"),
        BYTES("P1\n# by hand\n3 2\n11 0\n100"),
        BYTES("P2 3 2 9\n0 4 5\n1 9 9\n"),
        BYTES("P2 3 2 65535\n0 100 4000\n7 3000 4095\n"),
        BYTES("P3 3 2 9\n0 0 9  9 0 0  0 9 0\n0 0 0  9 9 0  9 9 9\n"),
        BYTES("P4 3 2\n\xdf\x80"),
        BYTES("P5 3 2 255\n\n\x7f\x80\0\xff\xff"),
        BYTES("P5 3 2 65535\n\0\xff\x7f\xff\x80\0\0\0\xff\0\xff\xff"),
    };
    for (int i = 0; i < COUNT_OF(spellings); i++) assert_corner_mask(spellings[i], SOLID_DARK);
    assert_corner_mask(BYTES("0 0 1\n0 1 1\n"), SOLID_LIGHT);
    assert_corner_mask(BYTES("7 7 -1\n7 0 12\n"), SOLID_LABEL);
}

typedef struct {
    Bytes bytes;
    const char *expected;
} Refusal;

static void a_wrong_mask_is_refused_with_its_line(void **state) {
    (void)state;
    const Refusal refusals[] = {
        {BYTES("1 1 0\n\n1 0\n"), "mask:3: this row has 2 cells, but the first has 3"},
        {BYTES("x 1 0\n1 0 2\n"), "mask:1: 'x' is not a number\nmask:2: '2' is not 0 or 1"},
        {BYTES(",1,,\n,,1,\n"), "mask:2: this row or the first has an empty cell"},
        {BYTES("nan nan\n1 0\n"), "mask:1: 'nan' is not a finite number"},
        {BYTES(""), "no row of 0 and 1"},
        {BYTES("\xff\xd8\xff\xe0\0\x10JFIF"), "is not PNG, PGM, PBM, TIFF, HDF5 or a text grid"},
        {BYTES("\x89PNG\r\n\x1a\n\0\0"), "damaged PNG"},
        {BYTES("P5 3 2 255\nabcd"), "cut short"},
        {BYTES("P5 3 x"), "damaged PBM or PGM header"},
        {BYTES("P4 16385 16384\n"), "more than the limit"},
    };
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        Error error;
        Status status = mask_parse(refusals[i].bytes, &(MaskRequest){.path = "mask"}, &(Mask){0}, &error);
        assert_refused(status, &error, refusals[i].expected);
    }
}

static void every_spelling_of_an_airfoil_gives_the_same_points(void **state) {
    (void)state;
    const Bytes spellings[] = {
        BYTES("1 0\n.5 .1\n0 0\n.5 -.1"),
        BYTES("NACA 0020\n  1.0  0.0\n  0.5  0.1\n  0.0  0.0\n  0.5 -0.1\n  1.0  0.0\n"),
        BYTES("20-32C AIRFOIL\r\nx;y\r\n1;0\r\n\r\n5e-1;1e-1\r\n0;0\r\n0;0\r\n0.5;\u22120.1\r\n"),
        BYTES("0020\n1, 0\n.5, .1\n0, 0\n.5,\t-.1\n"),
        BYTES("id,y,x,note\n1,0,1,tail\n2,.1,.5,top\n3,0,0,nose\n4,-.1,.5,bottom\n"),
        BYTES("y,x,note\n0,1,\n.1,.5,\n0,0,\n-.1,.5,\n"),
        BYTES("The x y pairs\n1 0\n.5 .1\n0 0\n.5 -.1\n"),
        BYTES("LEDNICER\n 3.  3.\n\n0 0\n.5 .1\n1 0\n\n0 0\n.5 -.1\n1 0\n"),
    };
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        Polygon polygon;
        Error error;
        assert_succeeds(polygon_parse(spellings[i], "wing", &polygon, &error), &error);
        assert_int_equal(polygon.count, 4);
        assert_memory_equal(polygon.points, ((Point[]){{1, 0}, {.5, .1}, {0, 0}, {.5, -.1}}),
                            4 * sizeof(Point));
        free(polygon.points);
    }
}

static void whole_coordinates_are_not_taken_for_counts(void **state) {
    (void)state;
    Polygon polygon;
    Error error;
    assert_succeeds(polygon_parse(BYTES("3 3\n6 3\n6 5\n5 5\n5 7\n4 8\n3 7\n"), "house", &polygon, &error),
                    &error);
    assert_int_equal(polygon.count, 7);
    free(polygon.points);
}

static void a_wrong_polygon_is_refused_with_its_line(void **state) {
    (void)state;
    const Refusal refusals[] = {
        {BYTES("1;0\n0,5;0,1\n0;0\n"),
         "wing:2: a point is two numbers, x and y, but this line has 4; write decimals"},
        {BYTES("1 0x\n0 0\n1\n"), "wing:1: '0x' is not a number\nwing:3: a point is two numbers"},
        {BYTES("x,y\nn/a,0\n#DIV/0!,1\n"),
         "wing:2: 'n/a' is not a number\nwing:3: '#DIV/0!' is not a number"},
        {BYTES("id,x,y\n1,0,0\n2,,5\n3,5,5\n"), "wing:3: the heading names 3 columns, but this line fills 2"},
        {BYTES("0 0\n1 1\n0 0\n"), "at least 3 points"},
        {BYTES("4. 3.\n0 0\n.5 .1\n1 0\n0 0\n.5 -.1\n1 0\n"),
         "counts of a Lednicer file, but 6 points follow"},
    };
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        Error error;
        assert_refused(polygon_parse(refusals[i].bytes, "wing", &(Polygon){0}, &error), &error,
                       refusals[i].expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_mask_gives_the_same_pixels),
        cmocka_unit_test(a_wrong_mask_is_refused_with_its_line),
        cmocka_unit_test(every_spelling_of_an_airfoil_gives_the_same_points),
        cmocka_unit_test(whole_coordinates_are_not_taken_for_counts),
        cmocka_unit_test(a_wrong_polygon_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
