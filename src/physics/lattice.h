// The D2Q9 velocity set:   6 2 5
//                          3 0 1
//                          7 4 8
// Populations are stored less their weight, f - w, so that FP32 spends its digits on the flow.
#pragma once

#include "base/inline.h"

enum { REST, EAST, NORTH, WEST, SOUTH, NORTH_EAST, NORTH_WEST, SOUTH_WEST, SOUTH_EAST, Q };

INLINE int cx(int q) {
    return (q == EAST || q == NORTH_EAST || q == SOUTH_EAST) -
           (q == WEST || q == NORTH_WEST || q == SOUTH_WEST);
}

INLINE int cy(int q) {
    return (q == NORTH || q == NORTH_EAST || q == NORTH_WEST) -
           (q == SOUTH || q == SOUTH_WEST || q == SOUTH_EAST);
}

INLINE int direction(int dx, int dy) {
    if (dy > 0) return dx > 0 ? NORTH_EAST : dx < 0 ? NORTH_WEST : NORTH;
    if (dy < 0) return dx > 0 ? SOUTH_EAST : dx < 0 ? SOUTH_WEST : SOUTH;
    return dx > 0 ? EAST : dx < 0 ? WEST : REST;
}

INLINE int opposite(int q) {
    return direction(-cx(q), -cy(q));
}

INLINE int flip_x(int q) {
    return direction(-cx(q), cy(q));
}

INLINE int flip_y(int q) {
    return direction(cx(q), -cy(q));
}

INLINE int is_diagonal(int q) {
    return q >= NORTH_EAST;
}

INLINE double weight(int q) {
    return q == REST ? 4.0 / 9 : is_diagonal(q) ? 1.0 / 36 : 1.0 / 9;
}
