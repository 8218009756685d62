#include "io/input/rows.h"

#include <ctype.h>
#include <string.h>

#include "io/input/number.h"

static const char separators[] = " \t\f\v,;\"'";

static bool has_digit(const char *field, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (isdigit((unsigned char)field[i])) return true;
    return false;
}

static bool is_word(const char *field, size_t length) {
    static const char full_width[] = "\xef\xbc"; // how UTF-8 starts East Asian digits
    bool not_finite = length == 3 && (strncasecmp(field, "nan", 3) == 0 || strncasecmp(field, "inf", 3) == 0);
    if (not_finite || strncmp(field, full_width, strlen(full_width)) == 0) return false;
    return !strchr("0123456789+-.", *field) || !has_digit(field, length);
}

// "NACA 0012" and "20-32C AIRFOIL" are titles, but "n/a 0.5" and "x 1 0 1" are data with a mistake.
static bool is_title(const char *line) {
    bool like_a_name = is_word(line, strcspn(line, separators)) && !strpbrk(line, ".,;\t");
    int64_t words = 0;
    int64_t numbers = 0;
    while (*line) {
        size_t length = strcspn(line, separators);
        if (is_word(line, length))
            words++;
        else if (strspn(line, "0123456789+-.eE") >= length)
            numbers++;
        line += length + strspn(line + length, separators);
    }
    return words > numbers || (like_a_name && words == numbers);
}

// A spreadsheet's #N/A or #DIV/0! is no comment: dropping it would silently drop its row.
static void cut_comment(char *line) {
    char *hash = strchr(line, '#');
    if (!hash) return;
    const char *after_capitals = hash + 1 + strspn(hash + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    bool is_error = after_capitals > hash + 1 && (*after_capitals == '!' || *after_capitals == '?');
    if (!is_error && strncmp(hash, "#N/A", strlen("#N/A")) != 0) *hash = '\0';
}

static uint64_t gaps_in(const char *line) {
    uint64_t gaps = 0, pending = 0;
    for (uint64_t column = 1;; column++) {
        size_t length = strcspn(line, ",;");
        if (strspn(line, " \t\"'") >= length)
            pending += mix64(column);
        else
            gaps = pending;
        if (!line[length]) return gaps;
        line += length + 1;
    }
}

bool rows_next(Rows *rows) {
    while (rows->rest) {
        char *line = strsep(&rows->rest, "\n");
        rows->origin.line++;
        cut_comment(line);
        rows->gaps = gaps_in(line);
        line += strspn(line, separators);
        if (!*line) continue;
        if (!rows->past_titles && is_title(line)) {
            rows->last_title = line;
            continue;
        }
        rows->past_titles = true;
        rows->fields = line;
        return true;
    }
    return false;
}

char *rows_field(char **fields) {
    if (*fields) *fields += strspn(*fields, separators);
    return *fields && **fields ? strsep(fields, separators) : NULL;
}

bool rows_number(Rows *rows, const char *field, double *value) {
    const char *problem = parse_real(field, value);
    if (problem) mistake(&rows->mistakes, rows->origin, "'%s' %s", phrase_excerpt(field).text, problem);
    return !problem;
}
