// Library code reports a failure as a status and a message. Only main() prints it and exits.
#pragma once

// The values are the program's exit statuses.
typedef enum {
    STATUS_OK = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_DIVERGED = 3,
    STATUS_SYSTEM = 4,
    STATUS_STOPPED = 75,
} Status;

enum { ERROR_MESSAGE_SIZE = 4096 };

typedef struct {
    Status status;
    char message[ERROR_MESSAGE_SIZE];
} Error;

// Fills `error` and returns `status`, for `return fail(error, ...)`.
Status fail(Error *error, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Fails with STATUS_SYSTEM. `purpose` completes "not enough memory for ...".
Status fail_no_memory(Error *error, const char *purpose);

// Returns from the calling function if `call` fails.
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        Status try_status = (call);                                                                          \
        if (try_status != STATUS_OK) return try_status;                                                      \
    } while (0)
