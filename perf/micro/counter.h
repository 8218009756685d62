// Counts events of the calling thread with perf_event_open, where the kernel and the machine permit it.
#pragma once

typedef enum { EVENT_NONE, EVENT_CACHE_MISSES, EVENT_PAGE_FAULTS } Event;

typedef struct {
    int file; // negative where the event cannot be counted
} Counter;

Counter counter_open(Event event);
void counter_start(Counter counter);

// The events since the start, or NAN.
double counter_close(Counter counter);
