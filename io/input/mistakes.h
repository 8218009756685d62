// Collects what is wrong with a case, so that the user can mend it all at once.
#pragma once

#include "base/error.h"
#include "base/phrase.h"
#include "io/input/case_file.h"

// Where something was written: in an override, on a line of the file, or with neither in the file as a whole.
typedef struct {
    int line;
    const Override *override;
} Origin;

enum { MAX_MISTAKES = 40, MISTAKE_SIZE = 1024 };

typedef struct {
    int line; // INT_MAX for those that have none
    char text[MISTAKE_SIZE];
} Mistake;

typedef struct {
    const char *path; // how messages name the file
    int count;
    Mistake first[MAX_MISTAKES]; // in the order of their lines
    bool out_of_memory;
} Mistakes;

void mistake(Mistakes *mistakes, Origin origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Records the failure of a call that read another file.
void mistake_from_error(Mistakes *mistakes, Origin origin, const Error *error);

// Returns `allocation`, and records a lack of memory if it is NULL.
void *mistake_if_null(Mistakes *mistakes, void *allocation);

// Fails with a line for each mistake, if there are any.
Status mistakes_report(const Mistakes *mistakes, Error *error);

// A user's text, cut short if it is long and with no control characters.
Phrase phrase_excerpt(const char *text);

// "a, b or c".
Phrase phrase_names(const char *const names[]);

// "did you mean b?" where one of the names is near `word`, and otherwise "use a, b or c".
Phrase phrase_suggestion(const char *const names[], const char *word);
