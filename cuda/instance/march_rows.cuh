// What one warp of the marching kernel does with one row: stream it, then collide it, all in registers.
#pragma once

#include "cuda/instance/collide.cuh"

namespace NINEFOLD_INSTANCE {

// A thread holds this many neighbouring cells, which is 16 bytes of each direction.
constexpr int RUN = MARCH_WIDTH / WARP;

template <class T>
struct alignas(RUN * sizeof(T)) Run {
    T at[RUN];
};

using Cells = Run<real>;

struct Row {
    Cells f[Q];
};

using RunLinks = Run<Links>;

__device__ inline bool warp_has(RunLinks links, Links bits) {
    Links joined = 0;
    UNROLL
    for (int i = 0; i < RUN; i++) joined |= links.at[i];
    return __any_sync(WHOLE_WARP, joined & bits);
}

// Moves a row of values one cell along x. The values that enter at the warp's ends are rubbish, which is why
// a strip loses a column on each side at every step.
__device__ inline Cells shift(Cells cells, int dx) {
    if (dx == 0) return cells;
    Cells moved;
    if (dx > 0)
        moved.at[0] = __shfl_up_sync(WHOLE_WARP, cells.at[RUN - 1], 1);
    else
        moved.at[RUN - 1] = __shfl_down_sync(WHOLE_WARP, cells.at[0], 1);
    UNROLL
    for (int i = 0; i < RUN; i++)
        if (i - dx >= 0 && i - dx < RUN) moved.at[i] = cells.at[i - dx];
    return moved;
}

// What a time level keeps of the last row that it was given: nine values a cell, walls or not.
struct Level {
    Row rising;  // populations that wait to go up, where cy > 0
    Row arrived; // populations that have reached that row, where cy >= 0
};

// Takes the next row up, and returns the one below it, whose populations have now all arrived. Every link
// between the two rows or within the upper one is settled here, so a cut link finds its value at hand.
template <Terrain TERRAIN>
__device__ Row stream_row(Level &level, const Row &upper, RunLinks lower_links, RunLinks upper_links) {
    Row sent, moved, received;
    UNROLL
    for (int q = 0; q < Q; q++) {
        sent.f[q] = cy(q) > 0 ? level.rising.f[q] : upper.f[q];
        received.f[q] = moved.f[q] = shift(sent.f[q], cx(q));
    }
    UNROLL
    for (int i = 0; i < RUN; i++) {
        UNROLL
        for (int q = EAST; q < Q; q++) {
            RunLinks links = cy(q) < 0 ? lower_links : upper_links;
            if (links.at[i] & link_cut(opposite(q))) received.f[q].at[i] = sent.f[opposite(q)].at[i];
        }
    }
    if (TERRAIN == TERRAIN_RULES &&
        (warp_has(lower_links, LINKS_MIRROR) || warp_has(upper_links, LINKS_MIRROR))) {
        UNROLL
        for (int q = NORTH_EAST; q < Q; q++) {
            RunLinks links = cy(q) < 0 ? lower_links : upper_links;
            UNROLL
            for (int i = 0; i < RUN; i++) {
                if (links.at[i] & link_mirrors_x(opposite(q))) received.f[q].at[i] = sent.f[flip_x(q)].at[i];
                if (links.at[i] & link_mirrors_y(opposite(q))) received.f[q].at[i] = moved.f[flip_y(q)].at[i];
            }
        }
    }

    Row lower;
    UNROLL
    for (int q = 0; q < Q; q++) lower.f[q] = cy(q) < 0 ? received.f[q] : level.arrived.f[q];
    level = {upper, received};
    return lower;
}

__device__ inline Populations cell_of(const Row &row, int i) {
    Populations cell;
    UNROLL
    for (int q = 0; q < Q; q++) cell.f[q] = row.f[q].at[i];
    return cell;
}

__device__ inline void set_cell(Row &row, int i, const Populations &cell) {
    UNROLL
    for (int q = 0; q < Q; q++) row.f[q].at[i] = cell.f[q];
}

template <Operator KIND>
__device__ void collide_plainly(const Model &model, Row &row) {
    UNROLL
    for (int i = 0; i < RUN; i++) {
        Populations cell = cell_of(row, i);
        collide(KIND, &model.collider, cell.f);
        set_cell(row, i, cell);
    }
}

// Every cell takes the plain collision, so the warp stays together. The few with intricate rules have worked
// out their own result before, and put it back after. `site` is that of the thread's first cell.
template <Operator KIND>
__device__ void collide_with_rules(const Model &model, RunLinks links, Site site, Row &row) {
    Links intricate = intricate_links(&model.rules, site.step);
    bool adjusted = warp_has(links, LINKS_ADJUSTED);
    volatile real results[RUN][Q]; // in memory, where they cost the other cells no registers
    if (adjusted) {
        UNROLL
        for (int i = 0; i < RUN; i++) {
            if (!(links.at[i] & intricate)) continue;
            Populations cell =
                collide_intricate(model, links.at[i], {site.x + i, site.y, site.step}, cell_of(row, i));
            UNROLL
            for (int q = 0; q < Q; q++) results[i][q] = cell.f[q];
        }
    }
    collide_plainly<KIND>(model, row);
    if (!adjusted) return;
    UNROLL
    for (int i = 0; i < RUN; i++) {
        if (!(links.at[i] & LINKS_ADJUSTED)) continue;
        Populations cell = cell_of(row, i);
        if (links.at[i] & intricate) {
            UNROLL
            for (int q = 0; q < Q; q++) cell.f[q] = results[i][q];
        } else {
            add_steady_momentum(&model.rules, links.at[i], cell.f);
        }
        set_cell(row, i, cell);
    }
}

} // namespace NINEFOLD_INSTANCE
