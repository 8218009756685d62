#include "base/names.h"

#include <stdio.h>
#include <strings.h>

int names_find(const char *const names[], const char *name) {
    for (int value = 0; names[value]; value++)
        if (strcasecmp(names[value], name) == 0) return value;
    return -1;
}

void names_join(const char *const names[], char *text, size_t size) {
    size_t used = 0;
    text[0] = '\0';
    for (int value = 0; names[value] && used < size; value++) {
        const char *separator = names[value + 1] ? ", " : " or ";
        used += (size_t)snprintf(text + used, size - used, "%s%s", value ? separator : "", names[value]);
    }
}
