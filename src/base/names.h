// The names that users write for an enumeration's values: an array in value order that ends with NULL.
#pragma once

#include <stddef.h>

// The value with this name, in any letter case, or -1.
int names_find(const char *const names[], const char *name);

// Writes "a, b or c".
void names_join(const char *const names[], char *text, size_t size);

// The name that `typed` is most likely a misspelling of, or NULL where none is close.
const char *names_nearest(const char *const names[], const char *typed);
