#include <math.h>

#include "base/duration.h"
#include "base/numbers.h"
#include "tests/support/unit.h"

static void suffixes_and_slurm_forms_give_seconds(void **state) {
    (void)state;
    const struct {
        const char *text;
        double seconds;
    } cases[] = {
        {"90s", 90},      {"0.5s", 0.5},      {"30m", 1800},         {"12H", 43200},
        {"2d", 172800},   {"45", 2700},       {"2:30", 150},         {"01:30:05", 5405},
        {"2-12", 216000}, {"1-00:10", 87000}, {"1-01:01:01", 90061}, {"UNLIMITED", INFINITY},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (duration_seconds(cases[i].text) != cases[i].seconds) fail_msg("%s", cases[i].text);
}

static void anything_else_is_refused(void **state) {
    (void)state;
    const char *const texts[] = {"",   "s",  "-5",  "1:",   ":1",  "1:2:3:4", "1-2-3", "5x",
                                 "5 ", " 5", "nan", "0x10", "1e3", "1.2.3",   "1h30m"};
    for (int i = 0; i < COUNT_OF(texts); i++)
        if (!isnan(duration_seconds(texts[i]))) fail_msg("'%s'", texts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suffixes_and_slurm_forms_give_seconds),
        cmocka_unit_test(anything_else_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
