// A short text that is returned by value. Use as printf("%s", phrase_of("%d cells", count).text).
#pragma once

typedef struct {
    char text[256];
} Phrase;

Phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
