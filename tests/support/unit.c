#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>

void log_skip(const char *test, const char *reason) {
    print_message("%s: %s\n", test, reason);
    const char *path = getenv("NINEFOLD_SKIP_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file) return;
    fprintf(file, "%s: %s\n", test, reason);
    fclose(file);
}

void *allocate_zeros(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) abort();
    return memory;
}
