#pragma once

#include <stdbool.h>

// Turns the signals for a file-size limit and a closed pipe into errors that the writer sees.
void signals_ignore_write_failures(void);

// From now on SIGUSR1, SIGTERM and SIGINT ask this process to stop, and do not kill it.
void signals_catch_stop_requests(void);

// Whether this rank has had one of them. Ranks must agree before they act, with world_any().
bool signals_stop_requested(void);
