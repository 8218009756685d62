// `blocked` for small grids, where a launch costs more than a step. Each multiprocessor keeps one tile and
// its margin in shared memory. One launch makes all the passes, and between two of them only the tiles' rims
// travel, across a grid-wide barrier.
#include <cooperative_groups.h>

#include "cuda/instance/collide.cuh"

namespace NINEFOLD_INSTANCE {
namespace {

constexpr int MAX_THREADS = 1024;
constexpr int BYTES_PER_CELL = 2 * Q * sizeof(real) + sizeof(Links);

// A box cut into nearly equal tiles. `columns` and `rows` are the largest one's, with its margins.
struct Mosaic {
    int columns, rows;
    int64_t across, up;
};

struct Residence {
    Grid grids[2]; // the first pass reads the first
    Box box;
    Mosaic mosaic;
    int64_t step, passes;
    int depth;
};

// A box in a tile's own coordinates, for which 32 bits are enough, and much quicker.
struct Area {
    int x0, y0, x1, y1;
};

// A tile's links, and two grids for it. They are AoS: a stride of nine causes no bank conflicts, and makes
// every direction a constant offset. A cell's neighbour along x may lie in the next row, but then the link is
// cut, or the cell is in the margin and its result is rubbish anyway.
struct SharedTile {
    real *values[2];
    Links *links;
    Cell corner;
    Area owned, held; // the second has the margin too, as far as it is alive

    __device__ int columns() const {
        return held.x1;
    }
    // A grid whose cell 0 is the tile's cell `i`.
    __device__ Grid at(int which, int i) const {
        return {values[which] + i * Q, columns(), 0};
    }
};

// There is a spare cell at each end.
__host__ __device__ int tile_cells(const Mosaic &mosaic) {
    return mosaic.columns * mosaic.rows + 2;
}

__device__ SharedTile own_tile(const Model &model, const Residence &work, real *memory) {
    const Mosaic &mosaic = work.mosaic;
    int64_t column = blockIdx.x % mosaic.across, row = blockIdx.x / mosaic.across;
    Box owned = box_of(part_start(box_width(work.box), mosaic.across, column),
                       part_start(box_height(work.box), mosaic.up, row),
                       part_start(box_width(work.box), mosaic.across, column + 1),
                       part_start(box_height(work.box), mosaic.up, row + 1));
    owned = box_shift(owned, work.box.x0, work.box.y0);
    Box held = box_intersect(box_grow(owned, work.depth), model.patch.alive);
    Cell corner = {held.x0, owned.y0 - work.depth};
    auto local = [&](Box box) {
        box = box_shift(box, -corner.x, -corner.y);
        return Area{(int)box.x0, (int)box.y0, (int)box.x1, (int)box.y1};
    };
    int values = Q * tile_cells(mosaic);
    return {{memory + Q, memory + values + Q},
            reinterpret_cast<Links *>(memory + 2 * values),
            corner,
            local(owned),
            local(held)};
}

// Shares out the cells of `outer` less `hole` to the block's threads.
template <class Visit>
__device__ void visit_frame(Area outer, Area hole, Visit visit) {
    if (hole.x1 <= hole.x0 || hole.y1 <= hole.y0) hole = {};
    unsigned width = outer.x1 - outer.x0, hole_width = hole.x1 - hole.x0, hole_height = hole.y1 - hole.y0;
    unsigned in_whole_rows = width * (outer.y1 - outer.y0 - hole_height);
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < in_whole_rows + (width - hole_width) * hole_height; i += blockDim.x) {
        bool beside_hole = i >= in_whole_rows;
        unsigned index = beside_hole ? i - in_whole_rows : i;
        unsigned row_length = beside_hole ? width - hole_width : width;
        int x = outer.x0 + index % row_length;
        int y = (beside_hole ? hole.y0 : outer.y0) + index / row_length;
        if (beside_hole && x >= hole.x0) x += hole_width;
        if (!beside_hole && y >= hole.y0) y += hole_height;
        visit(x, y);
    }
}

// Between passes no ghost is refreshed, so a run of many reads the cells that they are images of. The rank
// then owns the whole domain.
__device__ void load_cells(const Model &model, const Residence &work, int64_t pass, const SharedTile &tile) {
    visit_frame(tile.held, pass == 0 ? Area{} : tile.owned, [&](int x, int y) {
        Cell place = {tile.corner.x + x, tile.corner.y + y};
        if (work.passes > 1) place = {wrap_near(place.x, model.patch.nx), wrap_near(place.y, model.patch.ny)};
        int64_t cell = patch_cell(&model.patch, place.x, place.y);
        int i = y * tile.columns() + x;
        real f[Q];
        cell_pack(work.grids[pass & 1], LAYOUT_SOA, cell, f);
        if (pass == 0) tile.links[i] = model.walls.links[cell];
        cell_unpack(tile.at(0, i), LAYOUT_AOS, 0, f);
    });
}

// Until the last pass, only the cells in other tiles' margins.
__device__ void store_cells(const Model &model, const Residence &work, int64_t pass, const SharedTile &tile) {
    const Area owned = tile.owned;
    Area core = {owned.x0 + work.depth, owned.y0 + work.depth, owned.x1 - work.depth, owned.y1 - work.depth};
    visit_frame(owned, pass + 1 == work.passes ? Area{} : core, [&](int x, int y) {
        real f[Q];
        cell_pack(tile.at(0, y * tile.columns() + x), LAYOUT_AOS, 0, f);
        cell_unpack(work.grids[1 - (pass & 1)], LAYOUT_SOA,
                    patch_cell(&model.patch, tile.corner.x + x, tile.corner.y + y), f);
    });
}

template <Operator KIND>
__device__ void advance_cell(const Model &model, const SharedTile &tile, int64_t step, int i) {
    Grid grid = tile.at(0, i);
    Links links = tile.links[i];
    Populations cell;
    cell_read(grid, LAYOUT_AOS, FORM_DEPARTING, 0, 0, cell.f);
    if (links & LINKS_CUT) {
        UNROLL
        for (int q = EAST; q < Q; q++)
            if (links & link_cut(q)) cell.f[opposite(q)] = *grid_own(grid, LAYOUT_AOS, 0, q);
        if (links & LINKS_MIRROR) cell_read(grid, LAYOUT_AOS, FORM_DEPARTING, 0, links, cell.f);
    }
    auto locate = [&] {
        return Site{tile.corner.x + i % tile.columns(), tile.corner.y + i / tile.columns(), step};
    };
    collide_cell(model, KIND, links, step, locate, cell);
    cell_unpack(tile.at(1, i), LAYOUT_AOS, 0, cell.f);
}

// Each step leaves out one more row of the margin, below and above. The result is in the tile's grid 0.
template <Operator KIND>
__device__ void advance_tile(const Model &model, SharedTile &tile, int64_t step, int depth) {
#pragma unroll 1
    for (int left = depth - 1; left >= 0; left--, step++) {
        int first = max(tile.owned.y0 - left, tile.held.y0) * tile.columns();
        int end = min(tile.owned.y1 + left, tile.held.y1) * tile.columns();
        __syncthreads();
#pragma unroll 1
        for (int i = first + threadIdx.x; i < end; i += blockDim.x) advance_cell<KIND>(model, tile, step, i);
        real *written = tile.values[1];
        tile.values[1] = tile.values[0];
        tile.values[0] = written;
    }
    __syncthreads();
}

template <Operator KIND>
__global__ void __launch_bounds__(MAX_THREADS, 1)
    reside(const __grid_constant__ Model model, const __grid_constant__ Residence work) {
    extern __shared__ real shared_values[];
    SharedTile tile = own_tile(model, work, shared_values);
    for (int64_t pass = 0; pass < work.passes; pass++) {
        if (pass > 0) cooperative_groups::this_grid().sync();
        load_cells(model, work, pass, tile);
        advance_tile<KIND>(model, tile, work.step + pass * work.depth, work.depth);
        store_cells(model, work, pass, tile);
    }
}

int tile_capacity(const GpuInfo *gpu) {
    return (int)(gpu->shared_bytes / BYTES_PER_CELL) - 2;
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
        int64_t tallest = tile_capacity(gpu) / (width + margins) - margins;
        if (tallest < 1) break;
        int64_t up =
            max64(divide_up(box_height(box), tallest), min64(gpu->multiprocessors / across, box_height(box)));
        int height = (int)divide_up(box_height(box), up);
        Mosaic mosaic = {width + margins, height + margins, across, divide_up(box_height(box), height)};
        int64_t cells =
            divide_up(tile_count(mosaic), gpu->multiprocessors) * mosaic.columns * (height + tiling.depth);
        if (cells >= least) continue;
        best = mosaic;
        least = cells;
    }
    return best;
}

void launch(GpuLattice *lattice, Residence work) {
    int cells = work.mosaic.columns * (work.mosaic.rows - 2);
    dim3 threads((unsigned)min64(round_up(cells, WARP), MAX_THREADS));
    dim3 blocks((unsigned)tile_count(work.mosaic));
    size_t bytes = (size_t)tile_cells(work.mosaic) * BYTES_PER_CELL;
    void *arguments[] = {&lattice->model, &work};
    with_operator(lattice, [&](auto kind) {
        const void *kernel = (const void *)reside<decltype(kind)::value>;
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             (int)lattice->hardware.gpu.shared_bytes);
        cudaError_t result =
            work.passes > 1
                ? cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, bytes, lattice->updates)
                : cudaLaunchKernel(kernel, blocks, threads, arguments, bytes, lattice->updates);
        succeeds(lattice, result, "start the kernel of `blocked`");
    });
}

} // namespace

bool resident_fits(const GpuInfo *gpu, int depth) {
    return (2 * depth + 1) * (2 * depth + 1) <= tile_capacity(gpu);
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
        int64_t at_once = tile_count(mosaic) <= gpu->multiprocessors ? sweep->passes : 1;
        for (int64_t pass = 0; pass < sweep->passes && !has_failed(lattice); pass += at_once) {
            int source = (int)((sweep->source + pass) % 2);
            if (pass > 0) wrap(lattice, source);
            launch(lattice, {{lattice->buffers[source], lattice->buffers[1 - source]},
                             sweep->boxes[i],
                             mosaic,
                             sweep->step + pass * depth,
                             at_once,
                             depth});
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
    return {share * depth * mosaic.columns * (mosaic.rows - depth - 1), share * Q * loaded,
            share * Q * stored, stay ? 0 : share * sizeof(Links) * loaded};
}

} // namespace NINEFOLD_INSTANCE
