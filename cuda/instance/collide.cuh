// A cell's collision with its wall rules, as the GPU's kernels want it: short, since a kernel that outgrows
// the instruction cache runs at half its speed.
#pragma once

#include "cuda/instance/lattice.cuh"

namespace NINEFOLD_INSTANCE {

struct Populations {
    real f[Q];
};

// A call and not a copy in every kernel. Few cells take it.
static __device__ __noinline__ Populations collide_intricate(const Model &model, Links links, Site site,
                                                             Populations arrived) {
    Populations cell = arrived;
    collide(model.collider.kind, &model.collider, cell.f);
    cell_adjust(&model, links, site, arrived.f, cell.f);
    return cell;
}

__device__ inline void collide_steadily(const Model &model, Operator kind, Links links, Populations &cell) {
    collide(kind, &model.collider, cell.f);
    if (links & LINKS_ADJUSTED) add_steady_momentum(&model.rules, links, cell.f);
}

// `locate` gives the cell's Site, and is called only where a rule needs it.
template <class Locate>
__device__ void collide_cell(const Model &model, Operator kind, Links links, int64_t step, Locate locate,
                             Populations &cell) {
    if (links & intricate_links(&model.rules, step))
        cell = collide_intricate(model, links, locate(), cell);
    else
        collide_steadily(model, kind, links, cell);
}

} // namespace NINEFOLD_INSTANCE
