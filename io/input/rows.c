#include "io/input/rows.h"

#include <string.h>

#include "io/input/number.h"

static const char separators[] = " \t\f\v,;\"'";

static bool is_word(const char *field, size_t length) {
    bool not_finite = length == 3 && (strncasecmp(field, "nan", 3) == 0 || strncasecmp(field, "inf", 3) == 0);
    return !not_finite && (!strchr("0123456789+-.", *field) || strcspn(field, "0123456789") >= length);
}

// "NACA 0012" and "20-32C AIRFOIL" are titles, but "1.0 abc" and "x 1 0 1" are data with a mistake.
static bool is_title(const char *line) {
    bool starts_with_word = is_word(line, strcspn(line, separators));
    int64_t words = 0;
    int64_t others = 0;
    while (*line) {
        size_t length = strcspn(line, separators);
        if (is_word(line, length))
            words++;
        else if (strspn(line, "0123456789+-.eE") >= length)
            others++;
        line += length + strspn(line + length, separators);
    }
    return words > others || (starts_with_word && words == others);
}

bool rows_next(Rows *rows) {
    while (rows->rest) {
        char *line = strsep(&rows->rest, "\n");
        rows->origin.line++;
        line[strcspn(line, "#")] = '\0';
        line += strspn(line, separators);
        if (!*line || (!rows->past_titles && is_title(line))) continue;
        rows->past_titles = true;
        rows->fields = line;
        return true;
    }
    return false;
}

char *rows_field(Rows *rows) {
    if (rows->fields) rows->fields += strspn(rows->fields, separators);
    return rows->fields && *rows->fields ? strsep(&rows->fields, separators) : NULL;
}

bool rows_number(Rows *rows, const char *field, double *value) {
    const char *problem = parse_real(field, value);
    if (problem) mistake(&rows->mistakes, rows->origin, "'%s' %s", phrase_excerpt(field).text, problem);
    return !problem;
}
