// `blocked` for small grids, where a launch costs more than a step: cuts the resident kernel's tiles, and
// launches it.
#include "cuda/instance/resident_kernel.cuh"

namespace NINEFOLD_INSTANCE {
namespace {

constexpr int64_t MOST_PASSES = 1 << 20; // in one launch

// The most rows that a tile of this many columns can have, with the least gap. A Route must also
// be able to number its cells, and the slots of all tiles.
int64_t most_rows(const GpuInfo *gpu, int columns) {
    int64_t routable = min64(1 << ROUTE_CELL_BITS, (1 << ROUTE_SLOT_BITS) / gpu->multiprocessors);
    int64_t bytes = gpu->shared_bytes - (columns + 1) * (int64_t)sizeof(Populations);
    return min64(bytes / TILE_CELL_BYTES - 2, routable) / columns;
}

int64_t tile_count(const Mosaic &mosaic) {
    return mosaic.across * mosaic.up;
}

// The tiles that leave the busiest multiprocessor the fewest cells.
Mosaic best_mosaic(const GpuInfo *gpu, Box box, Tiling tiling) {
    int margins = 2 * tiling.depth;
    Mosaic best = {};
    int64_t least = INT64_MAX;
    for (int width = 1; width <= min64(tiling.tile, box_width(box)); width++) {
        int64_t across = divide_up(box_width(box), width);
        int64_t tallest = most_rows(gpu, width + margins) - margins;
        if (tallest < 1) break;
        int64_t up =
            max64(divide_up(box_height(box), tallest), min64(gpu->multiprocessors / across, box_height(box)));
        int height = (int)divide_up(box_height(box), up);
        Mosaic mosaic = {width + margins, height + margins, across, divide_up(box_height(box), height), 0};
        int64_t cells =
            divide_up(tile_count(mosaic), gpu->multiprocessors) * mosaic.columns * (height + tiling.depth);
        if (cells >= least) continue;
        best = mosaic;
        least = cells;
    }
    best.gap = tile_cells(best);
    if (tile_bytes(best) > (size_t)gpu->shared_bytes) best.gap = best.columns + 1;
    return best;
}

const void *kernel_for(const GpuLattice *lattice, const Residence &work) {
    const void *kernel = nullptr;
    with_operator(lattice, [&](auto kind) {
        with_constant<false, true>(is_steady_from(lattice, work.step), [&](auto steady) {
            constexpr Operator KIND = decltype(kind)::value;
            constexpr bool STEADY = decltype(steady)::value;
            bool overlap = work.mosaic.gap < tile_cells(work.mosaic);
            kernel = (const void *)(overlap ? reside<KIND, STEADY, true> : reside<KIND, STEADY, false>);
        });
    });
    return kernel;
}

// Tiles that wait for each other must all run at once, which a cooperative launch promises.
void launch(GpuLattice *lattice, Residence work) {
    int cells = work.mosaic.columns * (work.mosaic.rows - 2);
    dim3 threads(
        (unsigned)min64(round_up(cells, WARP), resident_threads(is_steady_from(lattice, work.step))));
    dim3 blocks((unsigned)tile_count(work.mosaic));
    size_t bytes = tile_bytes(work.mosaic);
    void *arguments[] = {&lattice->model, &work};
    const void *kernel = kernel_for(lattice, work);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         (int)lattice->hardware.gpu.shared_bytes);
    cudaError_t result =
        work.passes > 1
            ? cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, bytes, lattice->updates)
            : cudaLaunchKernel(kernel, blocks, threads, arguments, bytes, lattice->updates);
    succeeds(lattice, result, "start the kernel of `blocked`");
}

} // namespace

bool resident_fits(const GpuInfo *gpu, int depth) {
    return most_rows(gpu, 2 * depth + 1) >= 2 * depth + 1;
}

bool resident_holds(const GpuInfo *gpu, Box box, Tiling tiling) {
    return tile_count(best_mosaic(gpu, box, tiling)) <= gpu->multiprocessors;
}

// Tiles that must take turns on a multiprocessor cannot stay there, so they need a launch for each pass.
void sweep_resident(GpuLattice *lattice, const Sweep *sweep) {
    const GpuInfo *gpu = &lattice->hardware.gpu;
    int depth = sweep->tiling.depth;
    for (int i = 0; i < sweep->box_count; i++) {
        Mosaic mosaic = best_mosaic(gpu, sweep->boxes[i], sweep->tiling);
        int64_t at_once = tile_count(mosaic) <= gpu->multiprocessors ? MOST_PASSES : 1;
        for (int64_t pass = 0; pass < sweep->passes; pass += at_once) {
            int source = (int)((sweep->source + pass) % 2);
            int passes = (int)min64(at_once, sweep->passes - pass);
            Mailbox mailbox = passes > 1 ? rent_mailbox(lattice, passes) : Mailbox{};
            if (has_failed(lattice)) return;
            if (pass > 0) wrap(lattice, source);
            launch(lattice, {lattice->buffers[source], lattice->buffers[(source + passes) % 2], mailbox,
                             sweep->boxes[i], mosaic, sweep->step + pass * depth, passes, depth});
        }
    }
}

// Counts a pass in the middle of a run. Tiles that stay then read only their margins, and write their rims.
Effort resident_effort(const GpuLattice *lattice, const Sweep *sweep) {
    const GpuInfo *gpu = &lattice->hardware.gpu;
    int depth = sweep->tiling.depth;
    Mosaic mosaic = best_mosaic(gpu, sweep->boxes[0], sweep->tiling);
    auto cells_within = [&](int inset) {
        return (double)box_cells(box_grow(box_of(0, 0, mosaic.columns, mosaic.rows), -inset));
    };
    bool stay = tile_count(mosaic) <= gpu->multiprocessors && lattice->halo.outgoing.count == 0;
    double loaded = cells_within(0) - (stay ? cells_within(depth) : 0);
    double stored = cells_within(depth) - (stay ? cells_within(2 * depth) : 0);
    double share = (double)tile_count(mosaic) / (double)(box_cells(sweep->boxes[0]) * depth);
    double values = (double)(stay ? CELL_PACKETS * sizeof(Packet) : sizeof(Populations)) / sizeof(real);
    return {share * depth * mosaic.columns * (mosaic.rows - depth - 1), share * values * loaded,
            share * values * stored, stay ? 0 : share * sizeof(Links) * loaded};
}

} // namespace NINEFOLD_INSTANCE
