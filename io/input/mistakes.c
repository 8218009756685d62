#include "io/input/mistakes.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "io/input/text.h"

// Names a place as the user typed it.
static void describe_origin(const Mistakes *mistakes, Origin origin, char *text, size_t size) {
    const Override *override = origin.override;
    if (!override && origin.line > 0)
        snprintf(text, size, "%s:%d: ", mistakes->path, origin.line);
    else if (!override)
        snprintf(text, size, "%s: ", mistakes->path);
    else if (case_has_option(override->name) && !override->varied)
        snprintf(text, size, "--%s %s: ", override->name, phrase_excerpt(override->value).text);
    else
        snprintf(text, size, "--%s %s=%s: ", override->varied ? "vary" : "set",
                 phrase_excerpt(override->name).text, phrase_excerpt(override->value).text);
}

void mistake(Mistakes *mistakes, Origin origin, const char *format, ...) {
    int line = origin.line > 0 ? origin.line : INT_MAX;
    int place = (int)min64(mistakes->count++, MAX_MISTAKES);
    for (; place > 0 && mistakes->first[place - 1].line > line; place--)
        if (place < MAX_MISTAKES) mistakes->first[place] = mistakes->first[place - 1];
    if (place == MAX_MISTAKES) return;

    Mistake *added = &mistakes->first[place];
    added->line = line;
    describe_origin(mistakes, origin, added->text, sizeof added->text);
    size_t used = strlen(added->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->text + used, sizeof added->text - used, format, arguments);
    va_end(arguments);
}

void mistake_from_error(Mistakes *mistakes, Origin origin, const Error *error) {
    if (error->status == STATUS_SYSTEM) mistakes->out_of_memory = true;
    for (const char *line = error->message; *line;) {
        size_t length = strcspn(line, "\n");
        mistake(mistakes, origin, "%.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

void *mistake_if_null(Mistakes *mistakes, void *allocation) {
    if (!allocation && !mistakes->out_of_memory) {
        mistakes->out_of_memory = true;
        mistake(mistakes, (Origin){0}, "not enough memory to read the case");
    }
    return allocation;
}

Status mistakes_report(const Mistakes *mistakes, Error *error) {
    if (mistakes->count == 0) return STATUS_OK;
    enum { LAST_LINE_SIZE = 64 };
    size_t used = 0;
    int shown = 0;
    for (; shown < min64(mistakes->count, MAX_MISTAKES); shown++) {
        const char *text = mistakes->first[shown].text;
        if (used + strlen(text) + LAST_LINE_SIZE > sizeof error->message) break;
        used += (size_t)sprintf(error->message + used, "%s%s", shown ? "\n" : "", text);
    }
    if (shown < mistakes->count)
        snprintf(error->message + used, LAST_LINE_SIZE, "\nand at least %d more", mistakes->count - shown);
    error->status = mistakes->out_of_memory ? STATUS_SYSTEM : STATUS_BAD_INPUT;
    return error->status;
}

Phrase phrase_excerpt(const char *text) {
    enum { LONGEST = 80 };
    Phrase phrase = phrase_of("%.*s%s", LONGEST, text, strnlen(text, LONGEST + 1) > LONGEST ? "..." : "");
    text_sanitize(phrase.text);
    return phrase;
}

Phrase phrase_names(const char *const names[]) {
    Phrase phrase;
    names_join(names, phrase.text, sizeof phrase.text);
    return phrase;
}

Phrase phrase_suggestion(const char *const names[], const char *word) {
    const char *nearest = names_nearest(names, word);
    return nearest ? phrase_of("did you mean %s?", nearest) : phrase_of("use %s", phrase_names(names).text);
}
