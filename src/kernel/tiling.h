#pragma once

// The shape of `blocked`'s work. The fields are those of Variant.
typedef struct {
    int depth, tile;
} Tiling;

enum { MAX_TILINGS = 16 };
