#include "solver/curved.h"

#include <math.h>
#include <stdlib.h>

#include "solver/raster.h"

enum { SLAB_CELLS = 1 << 18 };

// Greater than any weight, so that the nearest of several walls on a link can be kept as the least.
static const float NO_WALL = INFINITY;

typedef struct {
    const Patch *patch;
    WallMap *walls;
    Box slab; // the fluid cells that this thread fills in
} Measurement;

static void measure_link(const Measurement *measurement, const Span *span, int64_t solid_x, int q) {
    int64_t x = solid_x - cx(q);
    int64_t y = span->y - cy(q);
    if (!box_contains(measurement->slab, x, y)) return;
    WallMap *walls = measurement->walls;
    int64_t cell = patch_cell(measurement->patch, x, y);
    if (!(walls->links[cell] & LINKS_CURVED)) return;

    Point from = cell_centre(x - span->shift.x, y - span->shift.y);
    Point to = {from.x + cx(q), from.y + cy(q)};
    bool curved = span->figure->obstacle->walls == WALLS_CURVED;
    float *nearest = &walls->curved[walls->curved_index[cell]].weights[q - 1];
    *nearest = fminf(*nearest, curved ? curved_wall_weight(figure_entry(span->figure, from, to)) : 0);
}

static void measure_span(const Span *span, void *measurement) {
    for (int64_t x = span->x0; x < span->x1; x++)
        for (int q = 1; q < Q; q++) measure_link(measurement, span, x, q);
}

static void measure_walls(const Case *setup, const Patch *patch, WallMap *walls) {
    for (int64_t i = 0; i < walls->curved_count; i++)
        for (int q = 1; q < Q; q++) walls->curved[i].weights[q - 1] = NO_WALL;

    int64_t slabs = box_slab_count(patch->alive, SLAB_CELLS);
#pragma omp parallel for schedule(dynamic) if (slabs > 1)
    for (int64_t i = 0; i < slabs; i++) {
        Measurement measurement = {patch, walls, box_slab(patch->alive, SLAB_CELLS, i)};
        raster_visit(setup, box_grow(measurement.slab, 1), measure_span, &measurement);
    }

    for (int64_t i = 0; i < walls->curved_count; i++)
        for (int q = 1; q < Q; q++)
            if (walls->curved[i].weights[q - 1] == NO_WALL) walls->curved[i].weights[q - 1] = 0;
}

// Counts the marked cells, and numbers them too if there is an index to fill.
static int64_t number_curved_cells(const Patch *patch, WallMap *walls) {
    int64_t count = 0;
    for (int64_t segment = 0; segment < divide_up(patch->size, SEGMENT); segment++) {
        if (walls->terrain[segment] != TERRAIN_RULES) continue;
        for (int64_t cell = segment * SEGMENT; cell < (segment + 1) * SEGMENT; cell++) {
            if (!(walls->links[cell] & LINKS_CURVED)) continue;
            if (walls->curved_index) walls->curved_index[cell] = (uint32_t)count;
            count++;
        }
    }
    return count;
}

Status curved_walls_create(const Case *setup, const Patch *patch, WallMap *walls, Error *error) {
    walls->curved_count = number_curved_cells(patch, walls);
    if (walls->curved_count == 0) return STATUS_OK;
    if (walls->curved_count > UINT32_MAX)
        return fail(error, STATUS_SYSTEM, "too many cells beside curved walls for one rank: use more ranks");

    walls->curved_index = calloc((size_t)patch->size, sizeof *walls->curved_index);
    walls->curved = malloc((size_t)walls->curved_count * sizeof *walls->curved);
    if (!walls->curved_index || !walls->curved) return fail_no_memory(error, "the curved walls");
    number_curved_cells(patch, walls);
    measure_walls(setup, patch, walls);
    return STATUS_OK;
}
