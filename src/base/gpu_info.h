#pragma once

#include <stdint.h>

typedef struct {
    int index; // among the GPUs that this rank can see
    char name[256];
    char bus_id[32]; // tells whether two ranks of a node hold the same card
    int major, minor;
    int multiprocessors;
    int64_t memory_bytes, l2_bytes;
    int64_t shared_bytes; // the most that one block can have
    double clock_hz;
    double nominal_bandwidth; // bytes a second, from the memory's clock and bus width
} GpuInfo;
