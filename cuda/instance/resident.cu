// `blocked` for small grids, where a launch costs more than a step. Each multiprocessor keeps one tile and
// its margin in shared memory for a pass. One launch makes all the passes, with a grid-wide barrier between
// them.
#include <cooperative_groups.h>

#include "cuda/instance/collide.cuh"

namespace NINEFOLD_INSTANCE {
namespace {

constexpr int MAX_THREADS = 1024;
constexpr int BYTES_PER_CELL = 2 * Q * sizeof(real) + sizeof(Links);

// A box cut into equal tiles. `columns` and `rows` include the margins.
struct Mosaic {
    int width, height, columns, rows;
    int64_t across, count;
};

struct Residence {
    Grid grids[2]; // the first pass reads the first
    Box box;
    Mosaic mosaic;
    int64_t step, passes;
    int depth;
};

// A tile's links, and two grids for it. They are AoS: a stride of nine causes no bank conflicts, and makes
// every direction a constant offset. A cell's neighbour along x may lie in the next row, but then the cell is
// in the margin, and its result is rubbish anyway.
struct SharedTile {
    real *values;
    Links *links;
    int columns, cells;
    Cell corner;

    // A grid whose cell 0 is the tile's cell `i`.
    __device__ Grid at(int which, int i) const {
        return {values + (which * cells + i + 1) * Q, columns, 0};
    }
    __device__ Cell cell(unsigned i) const {
        return {corner.x + i % (unsigned)columns, corner.y + i / (unsigned)columns};
    }
};

__host__ __device__ int tile_cells(const Mosaic &mosaic) {
    return mosaic.columns * mosaic.rows + 2;
}

__device__ int64_t wrap_near(int64_t position, int64_t length) {
    while (position < 0) position += length;
    while (position >= length) position -= length;
    return position;
}

// Between passes no ghost is refreshed, so a run of many reads the cells that they are images of. The rank
// then owns the whole domain.
__device__ void load_tile(const Model &model, const Residence &work, Grid source, const SharedTile &tile) {
    for (int i = threadIdx.x; i < work.mosaic.columns * work.mosaic.rows; i += blockDim.x) {
        Cell place = tile.cell(i);
        real f[Q] = {};
        Links links = 0;
        if (box_contains(model.patch.alive, place.x, place.y)) {
            if (work.passes > 1)
                place = {wrap_near(place.x, model.patch.nx), wrap_near(place.y, model.patch.ny)};
            int64_t cell = patch_cell(&model.patch, place.x, place.y);
            links = model.walls.links[cell];
            cell_pack(source, LAYOUT_SOA, cell, f);
        }
        tile.links[i] = links;
        cell_unpack(tile.at(0, i), LAYOUT_AOS, 0, f);
    }
}

template <Operator KIND>
__device__ Populations advance_cell(const Model &model, const SharedTile &tile, int which, int64_t step,
                                    int i) {
    Grid grid = tile.at(which, i);
    Links links = tile.links[i];
    Populations cell;
    cell_read(grid, LAYOUT_AOS, FORM_DEPARTING, 0, 0, cell.f);
    if (links & LINKS_CUT) {
        UNROLL
        for (int q = EAST; q < Q; q++)
            if (links & link_cut(q)) cell.f[opposite(q)] = *grid_own(grid, LAYOUT_AOS, 0, q);
        if (links & LINKS_MIRROR) cell_read(grid, LAYOUT_AOS, FORM_DEPARTING, 0, links, cell.f);
    }
    collide_cell(
        model, KIND, links, step,
        [&] {
            return Site{tile.cell(i).x, tile.cell(i).y, step};
        },
        cell);
    return cell;
}

// Each step leaves out one more row at the bottom and at the top.
template <Operator KIND>
__device__ void advance_tile(const Model &model, const Residence &work, const SharedTile &tile,
                             int64_t step) {
    int first = threadIdx.x;
    int end = work.mosaic.rows * tile.columns;
    for (int level = 0; level < work.depth; level++) {
        first += tile.columns;
        end -= tile.columns;
        __syncthreads();
#pragma unroll 1
        for (int i = first; i < end; i += blockDim.x)
            cell_unpack(tile.at(1 - (level & 1), i), LAYOUT_AOS, 0,
                        advance_cell<KIND>(model, tile, level & 1, step + level, i).f);
    }
    __syncthreads();
}

__device__ void store_tile(const Model &model, const Residence &work, Grid target, const SharedTile &tile) {
    const unsigned width = work.mosaic.width;
    for (unsigned useful = threadIdx.x; useful < width * work.mosaic.height; useful += blockDim.x) {
        int column = work.depth + useful % width;
        int row = work.depth + useful / width;
        int64_t x = tile.corner.x + column, y = tile.corner.y + row;
        if (x >= work.box.x1 || y >= work.box.y1) continue;
        real f[Q];
        cell_pack(tile.at(work.depth & 1, row * tile.columns + column), LAYOUT_AOS, 0, f);
        cell_unpack(target, LAYOUT_SOA, patch_cell(&model.patch, x, y), f);
    }
    __syncthreads();
}

template <Operator KIND>
__global__ void __launch_bounds__(MAX_THREADS)
    reside(const __grid_constant__ Model model, const __grid_constant__ Residence work) {
    extern __shared__ real shared_values[];
    const Mosaic &mosaic = work.mosaic;
    int cells = tile_cells(mosaic);
    SharedTile tile = {
        shared_values, reinterpret_cast<Links *>(shared_values + 2 * Q * cells), mosaic.columns, cells, {}};
    for (int64_t pass = 0; pass < work.passes; pass++) {
        if (pass > 0) cooperative_groups::this_grid().sync();
        for (unsigned i = blockIdx.x; i < mosaic.count; i += gridDim.x) {
            tile.corner = {work.box.x0 + (int64_t)(i % (unsigned)mosaic.across) * mosaic.width - work.depth,
                           work.box.y0 + (int64_t)(i / (unsigned)mosaic.across) * mosaic.height - work.depth};
            load_tile(model, work, work.grids[pass & 1], tile);
            advance_tile<KIND>(model, work, tile, work.step + pass * work.depth);
            store_tile(model, work, work.grids[1 - (pass & 1)], tile);
        }
    }
}

int tile_capacity(const GpuInfo *gpu) {
    return (int)(gpu->shared_bytes / BYTES_PER_CELL) - 2;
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
        Mosaic mosaic = {width,           height,
                         width + margins, height + margins,
                         across,          across * divide_up(box_height(box), height)};
        int64_t cells =
            divide_up(mosaic.count, gpu->multiprocessors) * mosaic.columns * (height + tiling.depth);
        if (cells >= least) continue;
        best = mosaic;
        least = cells;
    }
    return best;
}

void launch(GpuLattice *lattice, Residence work) {
    const GpuInfo *gpu = &lattice->hardware.gpu;
    int cells = work.mosaic.columns * work.mosaic.rows;
    dim3 threads((unsigned)min64(round_up(cells, WARP), MAX_THREADS));
    dim3 blocks((unsigned)min64(work.mosaic.count, gpu->multiprocessors));
    size_t bytes = (size_t)tile_cells(work.mosaic) * BYTES_PER_CELL;
    void *arguments[] = {&lattice->model, &work};
    with_operator(lattice, [&](auto kind) {
        const void *kernel = (const void *)reside<decltype(kind)::value>;
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)gpu->shared_bytes);
        succeeds(lattice,
                 cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments, bytes, lattice->updates),
                 "start the kernel of `blocked`");
    });
}

} // namespace

bool resident_fits(const GpuInfo *gpu, int depth) {
    return (2 * depth + 1) * (2 * depth + 1) <= tile_capacity(gpu);
}

bool resident_holds(const GpuInfo *gpu, Box box, Tiling tiling) {
    return best_mosaic(gpu, box, tiling).count <= gpu->multiprocessors;
}

void sweep_resident(GpuLattice *lattice, const Sweep *sweep) {
    for (int i = 0; i < sweep->box_count; i++) {
        Box box = sweep->boxes[i];
        launch(lattice, {{lattice->buffers[sweep->source], lattice->buffers[1 - sweep->source]},
                         box,
                         best_mosaic(&lattice->hardware.gpu, box, sweep->tiling),
                         sweep->step,
                         sweep->passes,
                         sweep->tiling.depth});
    }
}

Effort resident_effort(const GpuLattice *lattice, const Sweep *sweep) {
    int depth = sweep->tiling.depth;
    Mosaic mosaic = best_mosaic(&lattice->hardware.gpu, sweep->boxes[0], sweep->tiling);
    double columns = (double)mosaic.count * mosaic.columns / (double)box_cells(sweep->boxes[0]);
    double loaded = columns * mosaic.rows / depth;
    return {columns * (mosaic.height + depth - 1), Q * loaded, (double)Q / depth, sizeof(Links) * loaded};
}

} // namespace NINEFOLD_INSTANCE
