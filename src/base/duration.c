#include "base/duration.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

enum { SECOND = 1, MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MAX_FIELDS = 4 };

// A form is the text with each number replaced by '#'.
static const struct {
    const char *form;
    int units[MAX_FIELDS];
} forms[] = {
    {"#s", {SECOND}},
    {"#m", {MINUTE}},
    {"#h", {HOUR}},
    {"#d", {DAY}},
    {"#", {MINUTE}},
    {"#:#", {MINUTE, SECOND}},
    {"#:#:#", {HOUR, MINUTE, SECOND}},
    {"#-#", {DAY, HOUR}},
    {"#-#:#", {DAY, HOUR, MINUTE}},
    {"#-#:#:#", {DAY, HOUR, MINUTE, SECOND}},
};

static double read_in_form(const char *text, const char *form, const int *units) {
    double seconds = 0;
    for (; *form; form++) {
        if (*form != '#') {
            if (tolower((unsigned char)*text++) != *form) return NAN;
            continue;
        }
        char *end = NULL;
        seconds += strtod(text, &end) * *units++;
        if (end == text || end != text + strspn(text, "0123456789.")) return NAN;
        text = end;
    }
    return *text ? NAN : seconds;
}

double duration_seconds(const char *text) {
    if (strcasecmp(text, "unlimited") == 0 || strcasecmp(text, "infinite") == 0) return INFINITY;
    for (int i = 0; i < COUNT_OF(forms); i++) {
        double seconds = read_in_form(text, forms[i].form, forms[i].units);
        if (!isnan(seconds)) return seconds;
    }
    return NAN;
}
