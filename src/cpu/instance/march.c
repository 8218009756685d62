// A thread marches up its tile. Time level 0 is the row just loaded, and each later level runs one row behind
// the one before. Rows wait in rings that fit the L2 cache and are collided in place, so streaming is only a
// change of pointer. Walls cost the vector loop nothing: between two levels, each cut link's population
// trades places with the one that its destination would have pulled.
#include "cpu/instance/march.h"

#include "cpu/instance/lanes.h"

enum { LINE = 64 / sizeof(real) };

typedef struct {
    int32_t column, other_column;
    uint8_t q, other_q;
} Swap;

// What the walls ask of one row, found when it is loaded and used at every level.
typedef struct {
    Swap *swaps; // the cut links within the row, and between it and the row below
    int swap_count;
    int32_t *ruled; // first columns of the groups that have wall rules, in order
    int ruled_count;
} RowWalls;

// A ring holds the three directions of one cy. Falling populations are used at once, level ones wait a row
// for each time level, and rising ones wait two.
typedef struct {
    real *values;
    int rows, newest;
} Ring;

typedef struct {
    const March *march;
    Box tile;
    Box loaded; // column 0 of the rings is loaded.x0
    int64_t pitch;
    Ring rings[3];                 // at cy + 1
    RowWalls walls[MAX_DEPTH + 2]; // a ring too
    int newest_walls;
} Pipeline;

static int64_t loaded_width(int depth, int64_t width) {
    return round_up(width, LANES) + 2 * round_up(depth, LANES);
}

// Eastward populations move one vector to the left at each level. Stored where they were read, they would
// overwrite the next vector's first value; stored one lane off, they would straddle cache lines.
static int64_t ring_padding(int depth) {
    return round_up((int64_t)depth * LANES + 1, LINE);
}

static int64_t ring_pitch(int depth, int64_t width) {
    return round_up(ring_padding(depth) + loaded_width(depth, width) + 1, LINE) |
           LINE; // an odd number of lines
}

int64_t march_ring_bytes(int depth, int64_t width) {
    int64_t values = (int64_t)Q * (depth + 1) * ring_pitch(depth, width) + LINE;
    return values * (int64_t)sizeof(real);
}

int64_t march_note_bytes(int depth, int64_t width) {
    return (depth + 2) * loaded_width(depth, width) * (int64_t)((Q - 1) * sizeof(Swap) + sizeof(int32_t));
}

static void pipeline_start(Pipeline *pipeline, const March *march, Box tile) {
    int depth = march->depth;
    pipeline->march = march;
    pipeline->tile = tile;
    pipeline->loaded = march_reach(&march->model->patch, tile, depth);
    pipeline->pitch = ring_pitch(depth, box_width(tile));
    pipeline->newest_walls = 0;

    real *values = march->rings;
    for (int wait = 0; wait < 3; wait++) {
        pipeline->rings[wait] = (Ring){.values = values + ring_padding(depth), .rows = wait * depth + 1};
        values += 3 * pipeline->pitch * pipeline->rings[wait].rows;
    }
    int64_t width = box_width(pipeline->loaded);
    Swap *swaps = march->notes;
    int32_t *ruled = (int32_t *)(swaps + (Q - 1) * width * (depth + 2));
    for (int row = 0; row < depth + 2; row++)
        pipeline->walls[row] =
            (RowWalls){.swaps = swaps + (Q - 1) * width * row, .ruled = ruled + width * row};
}

INLINE int ring_index(int newest, int age, int rows) {
    return newest >= age ? newest - age : newest - age + rows;
}

// Column 0 of direction q as it leaves the collision of `level`, `below` rows under that level's current row.
INLINE real *ring_row(const Pipeline *pipeline, int q, int level, int below) {
    const Ring *ring = &pipeline->rings[cy(q) + 1];
    int row = ring_index(ring->newest, level * (cy(q) + 1) + below, ring->rows);
    return ring->values + (3 * row + cx(q) + 1) * pipeline->pitch - (cx(q) > 0 ? level * LANES : 0);
}

// Level -1 is the row that will be loaded next.
INLINE RowWalls *row_walls(Pipeline *pipeline, int level) {
    return &pipeline->walls[ring_index(pipeline->newest_walls, level + 1, pipeline->march->depth + 2)];
}

static void pipeline_turn(Pipeline *pipeline) {
    for (int wait = 0; wait < 3; wait++) {
        Ring *ring = &pipeline->rings[wait];
        if (++ring->newest == ring->rows) ring->newest = 0;
    }
    if (++pipeline->newest_walls == pipeline->march->depth + 2) pipeline->newest_walls = 0;
    row_walls(pipeline, -1)->swap_count = 0;
    row_walls(pipeline, -1)->ruled_count = 0;
}

static void note_cell_walls(Pipeline *pipeline, int32_t column, Links links) {
    UNROLL
    for (int q = EAST; q < Q; q++) {
        if (!(links & link_cut(q))) continue;
        Slot arrival = destination(q, links);
        RowWalls *walls = row_walls(pipeline, cy(q) > 0 ? -1 : 0);
        walls->swaps[walls->swap_count++] =
            (Swap){column, column + arrival.dx - cx(arrival.q), (uint8_t)q, (uint8_t)arrival.q};
    }
    RowWalls *walls = row_walls(pipeline, 0);
    int32_t group = column - column % LANES;
    if ((links & LINKS_ADJUSTED) &&
        (walls->ruled_count == 0 || walls->ruled[walls->ruled_count - 1] != group))
        walls->ruled[walls->ruled_count++] = group;
}

static void note_row_walls(Pipeline *pipeline, int64_t y) {
    const Model *model = pipeline->march->model;
    Box alive = box_intersect(pipeline->loaded, model->patch.alive);
    int64_t column_zero = patch_cell(&model->patch, pipeline->loaded.x0, y);
    int64_t end = patch_cell(&model->patch, alive.x1, y);
    for (int64_t cell = patch_cell(&model->patch, alive.x0, y); cell < end;) {
        int64_t segment_end = min64((cell / SEGMENT + 1) * SEGMENT, end);
        if (model->walls.terrain[cell / SEGMENT] == TERRAIN_OPEN) cell = segment_end;
        for (; cell < segment_end; cell++) {
            Links links = model->walls.links[cell];
            if (links && !(links & LINKS_SOLID))
                note_cell_walls(pipeline, (int32_t)(cell - column_zero), links);
        }
    }
}

static void load_row(Pipeline *pipeline, int64_t y) {
    const March *march = pipeline->march;
    int64_t cell = patch_cell(&march->model->patch, pipeline->loaded.x0, y);
    int64_t width = box_width(pipeline->loaded);
    UNROLL
    for (int q = 0; q < Q; q++)
        memcpy(ring_row(pipeline, q, 0, 0), grid_own(march->source, LAYOUT_SOA, cell, q),
               (size_t)width * sizeof(real));
    note_row_walls(pipeline, y);
}

static void store_row(const Pipeline *pipeline, int64_t y) {
    const March *march = pipeline->march;
    int64_t cell = patch_cell(&march->model->patch, pipeline->tile.x0, y);
    int64_t width = box_width(pipeline->tile);
    int64_t streamed = march->bypass_cache ? width - width % LINE : 0;
    UNROLL
    for (int q = 0; q < Q; q++) {
        const real *from = ring_row(pipeline, q, march->depth, 0) + (pipeline->tile.x0 - pipeline->loaded.x0);
        real *to = grid_own(march->target, LAYOUT_SOA, cell, q);
        for (int64_t i = 0; i < streamed; i += LANES) store_streaming(to + i, load_contiguous(from + i));
        if (streamed < width)
            memcpy(to + streamed, from + streamed, (size_t)(width - streamed) * sizeof(real));
    }
}

// Each level asks for its share of the next row, so that memory works while the core computes.
static void prefetch_share(const Pipeline *pipeline, int64_t y, int level) {
    const March *march = pipeline->march;
    int64_t cell = patch_cell(&march->model->patch, pipeline->loaded.x0, y);
    int lines = (int)(box_width(pipeline->loaded) / LINE) + 1;
    for (int line = lines * (level - 1) / march->depth; line < lines * level / march->depth; line++) {
        UNROLL
        for (int q = 0; q < Q; q++)
            __builtin_prefetch(grid_own(march->source, LAYOUT_SOA, cell + (int64_t)line * LINE, q), 0, 2);
    }
}

static void swap_cut_links(Pipeline *pipeline, int level) {
    const RowWalls *walls = row_walls(pipeline, level);
    if (walls->swap_count == 0) return;
    real *rows[Q];
    UNROLL
    for (int q = 0; q < Q; q++) rows[q] = ring_row(pipeline, q, level, cy(q) > 0);
    for (int i = 0; i < walls->swap_count; i++) {
        Swap swap = walls->swaps[i];
        real departing = rows[swap.q][swap.column];
        rows[swap.q][swap.column] = rows[swap.other_q][swap.other_column];
        rows[swap.other_q][swap.other_column] = departing;
    }
}

INLINE void pull_group(real *const rows[Q], int64_t column, Lanes f[Q]) {
    UNROLL
    for (int q = 0; q < Q; q++) f[q] = load_contiguous(rows[q] + column - cx(q) + (cx(q) > 0 ? LANES : 0));
}

INLINE void put_group(real *const rows[Q], int64_t column, const Lanes f[Q]) {
    UNROLL
    for (int q = 0; q < Q; q++) store_contiguous(rows[q] + column, f[q]);
}

// A collision is one long chain of dependent operations, of which a processor sees little more than one at a
// time. So each group's moments are begun while the group before it is relaxed.
INLINE void relax_span(bool two_rates, const PairRates *rates, real *const rows[Q], int64_t first,
                       int64_t end) {
    Lanes f[Q];
    pull_group(rows, first, f);
    PairMoments next = pair_moments(rates, f);
    for (int64_t column = first; column < end; column += LANES) {
        PairMoments moments = next;
        pull_group(rows, min64(column + LANES, end - LANES), f);
        next = pair_moments(rates, f);
        pull_group(rows, column, f);
        relax_pairs(two_rates, rates, moments, f);
        put_group(rows, column, f);
    }
}

INLINE void collide_span_as(Operator kind, const Collider *shared, real *const shared_rows[Q], int64_t first,
                            int64_t end) {
    // Local copies, which the compiler knows that no store can change.
    const Collider collider = *shared;
    real *rows[Q];
    UNROLL
    for (int q = 0; q < Q; q++) rows[q] = shared_rows[q];
    if (kind != OPERATOR_MOMENTS) {
        relax_span(kind == OPERATOR_TRT, &collider.pairs, rows, first, end);
        return;
    }
    for (int64_t column = first; column < end; column += LANES) {
        Lanes f[Q];
        pull_group(rows, column, f);
        collide(kind, &collider, f);
        put_group(rows, column, f);
    }
}

__attribute__((noinline)) static void collide_span(const Collider *collider, real *const rows[Q],
                                                   int64_t first, int64_t end) {
    switch (collider->kind) {
    case OPERATOR_BGK: collide_span_as(OPERATOR_BGK, collider, rows, first, end); break;
    case OPERATOR_TRT: collide_span_as(OPERATOR_TRT, collider, rows, first, end); break;
    case OPERATOR_MOMENTS: collide_span_as(OPERATOR_MOMENTS, collider, rows, first, end); break;
    }
}

static void collide_row(Pipeline *pipeline, int level, Box reach, int64_t y) {
    const Model *model = pipeline->march->model;
    real *rows[Q];
    UNROLL
    for (int q = 0; q < Q; q++) rows[q] = ring_row(pipeline, q, level, 0);
    int64_t column = reach.x0 - pipeline->loaded.x0;
    int64_t end = reach.x1 - pipeline->loaded.x0;

    const RowWalls *walls = row_walls(pipeline, level);
    for (int i = 0; i < walls->ruled_count; i++) {
        int64_t group = walls->ruled[i];
        if (group < column || group >= end) continue;
        if (column < group) collide_span(&model->collider, rows, column, group);
        Site site = {pipeline->loaded.x0 + group, y, pipeline->march->step + level - 1};
        Lanes f[Q];
        pull_group(rows, group, f);
        collide_with_rules(model, model->walls.links + patch_cell(&model->patch, site.x, y), site, f);
        put_group(rows, group, f);
        column = group + LANES;
    }
    if (column < end) collide_span(&model->collider, rows, column, end);
}

void march_tile(const March *march, Box tile) {
    Pipeline pipeline;
    pipeline_start(&pipeline, march, tile);
    Box reaches[MAX_DEPTH + 1] = {0};
    for (int level = 0; level <= march->depth; level++)
        reaches[level] = march_reach(&march->model->patch, tile, march->depth - level);

    for (int64_t newest = pipeline.loaded.y0; newest < tile.y1 + march->depth; newest++) {
        pipeline_turn(&pipeline);
        if (newest < pipeline.loaded.y1) load_row(&pipeline, newest);
        for (int level = 1; level <= march->depth; level++) {
            int64_t y = newest - level;
            if (march->bypass_cache && newest + 1 < pipeline.loaded.y1)
                prefetch_share(&pipeline, newest + 1, level);
            swap_cut_links(&pipeline, level - 1);
            if (y >= reaches[level].y0 && y < reaches[level].y1)
                collide_row(&pipeline, level, reaches[level], y);
        }
        if (newest - march->depth >= tile.y0) store_row(&pipeline, newest - march->depth);
        if (march->poll) march->poll(march->poll_context);
    }
    finish_streaming();
}
