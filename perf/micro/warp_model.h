// What one request of a warp costs, worked out from its addresses. None of this needs a GPU.
#pragma once

#include <stdint.h>

enum { GPU_LINE_BYTES = 128, GPU_SECTOR_BYTES = 32, SHARED_BANKS = 32 };

typedef struct {
    int lines, sectors;
} Footprint;

// Lane k accesses element `offset + k * stride` of an aligned array.
Footprint warp_footprint(int64_t stride, int64_t offset, int element_bytes);

// The passes that shared memory takes when lane k reads the four-byte word `k * stride`.
int warp_bank_passes(int64_t stride);
