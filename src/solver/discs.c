#include "solver/discs.h"

#include <math.h>

#include "base/random.h"

// A point stays fluid if every disc that reaches its row misses it. A typical one covers `chord` of the row.
Discs discs_create(const Obstacle *porous, int64_t nx, int64_t ny) {
    const double widest_share = 0.9; // keeps the estimate finite for discs as wide as the domain
    double chord = 16 / (3 * M_PI) * porous->radius;
    double rows_reached = M_PI * porous->radius * porous->radius / chord;
    double discs_per_point = log1p(-porous->fraction) / log1p(-fmin(chord / (double)nx, widest_share));
    int64_t count = llround(discs_per_point * (double)ny / rows_reached);
    return (Discs){.count = max64(count, porous->fraction > 0), .nx = nx, .ny = ny, .seed = porous->seed};
}

int64_t discs_at_height(const Discs *discs, double y) {
    return (int64_t)floor(y / (double)discs->ny * (double)discs->count);
}

Point discs_centre(const Discs *discs, int64_t number) {
    int64_t strip = wrap64(number, discs->count);
    int64_t copy = (number - strip) / discs->count;
    Random random = {mix64(mix64(discs->seed) + (uint64_t)strip)};
    double x = random_unit(&random) * (double)discs->nx;
    double y = ((double)strip + random_unit(&random)) / (double)discs->count * (double)discs->ny;
    return (Point){x, y + (double)(copy * discs->ny)};
}
