#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

Status fail(Error *error, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return status;
}

Status fail_no_memory(Error *error, const char *purpose) {
    return fail(error, STATUS_SYSTEM, "not enough memory for %s", purpose);
}
