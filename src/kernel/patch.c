#include "kernel/patch.h"

Patch patch_create(int64_t nx, int64_t ny, bool periodic_x, bool periodic_y, Box owned, int64_t ghost) {
    Patch patch = {.nx = nx, .ny = ny, .owned = owned, .ghost = ghost};
    int64_t beyond_x = periodic_x ? ghost : 0;
    int64_t beyond_y = periodic_y ? ghost : 0;
    patch.alive =
        box_intersect(box_grow(owned, ghost), box_of(-beyond_x, -beyond_y, nx + beyond_x, ny + beyond_y));

    // One row's right ghosts and the next row's left ghosts share the padding between them.
    patch.pitch = round_up(box_width(owned) + 2 * ghost, SEGMENT);
    int64_t first_owned = PATCH_SLACK + round_up(ghost, SEGMENT) + ghost * patch.pitch;
    patch.origin = first_owned - owned.y0 * patch.pitch - owned.x0;
    patch.size = first_owned + (box_height(owned) + ghost) * patch.pitch + PATCH_SLACK;
    return patch;
}
