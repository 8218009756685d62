// The ways in and out of a lattice: lists of cells, and totals.
#include "cuda/instance/lattice.cuh"

namespace NINEFOLD_INSTANCE {
namespace {

constexpr int TALLY_THREADS = 128;
constexpr int TALLY_BLOCKS = 1024;

__global__ void export_cells(Grid grid, Layout layout, Form form, const Links *links, CellList list,
                             real *populations) {
    int64_t i = list_index();
    if (i < list.count)
        cell_export(grid, layout, form, list.cells[i], links[list.cells[i]], populations + i * Q);
}

__global__ void import_cells(Grid grid, Layout layout, const Links *links, CellList list,
                             const real *populations) {
    int64_t i = list_index();
    if (i < list.count) cell_import(grid, layout, list.cells[i], links[list.cells[i]], populations + i * Q);
}

// Leaves one tally for each block.
__global__ void tally_rows(const __grid_constant__ Model model, const __grid_constant__ TallyJob job,
                           Tally *tallies) {
    __shared__ Tally partial[TALLY_THREADS];
    Box owned = model.patch.owned;
    Tally tally = tally_empty();
    for (int64_t y = owned.y0 + blockIdx.x; y < owned.y1; y += gridDim.x)
        for (int64_t x = owned.x0 + threadIdx.x; x < owned.x1; x += TALLY_THREADS)
            tally_cell(&tally, &model, &job, x, y);
    partial[threadIdx.x] = tally;
    for (int half = TALLY_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) tally_merge(&partial[threadIdx.x], &partial[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) tallies[blockIdx.x] = partial[0];
}

// Puts a list on the GPU, beside room for its cells' populations.
CellList stage_list(GpuLattice *lattice, CellList list) {
    if (list.count > lattice->batch.count) {
        release(lattice, lattice->batch.cells);
        release(lattice, lattice->batch_values);
        lattice->batch = {allocate<int64_t>(lattice, list.count), list.count};
        lattice->batch_values = allocate<real>(lattice, list.count * Q);
    }
    copy_bytes(lattice, lattice->batch.cells, list.cells, list.count * sizeof *list.cells);
    return {lattice->batch.cells, list.count};
}

} // namespace

void read_cells(Lattice *base, Storage storage, CellList cells, void *populations) {
    GpuLattice *lattice = gpu_lattice(base);
    CellList list = stage_list(lattice, cells);
    if (has_failed(lattice)) return;
    export_cells<<<list_blocks(list.count), LIST_THREADS, 0, lattice->updates>>>(
        lattice->buffers[storage.grid], lattice->layout, storage.form, lattice->model.walls.links, list,
        lattice->batch_values);
    copy_bytes(lattice, populations, lattice->batch_values, list.count * Q * sizeof(real));
}

void write_cells(Lattice *base, CellList cells, const void *populations) {
    GpuLattice *lattice = gpu_lattice(base);
    CellList list = stage_list(lattice, cells);
    copy_bytes(lattice, lattice->batch_values, populations, list.count * Q * sizeof(real));
    if (has_failed(lattice)) return;
    import_cells<<<list_blocks(list.count), LIST_THREADS, 0, lattice->updates>>>(
        lattice->buffers[0], lattice->layout, lattice->model.walls.links, list, lattice->batch_values);
}

void tally_cells(Lattice *base, Storage storage, TallyParts parts, Tally *total) {
    GpuLattice *lattice = gpu_lattice(base);
    *total = tally_empty();
    int blocks = (int)min64(box_height(lattice->patch.owned), TALLY_BLOCKS);
    if (!lattice->tallies) lattice->tallies = allocate<Tally>(lattice, blocks);
    if (has_failed(lattice) || blocks == 0) return;

    TallyJob job = {lattice->buffers[storage.grid], lattice->layout, storage.form,
                    lattice->setup->fluid,          parts,           lattice->remembered};
    tally_rows<<<blocks, TALLY_THREADS, 0, lattice->updates>>>(lattice->model, job, lattice->tallies);
    std::vector<Tally> tallies(blocks, tally_empty());
    copy_bytes(lattice, tallies.data(), lattice->tallies, blocks * sizeof(Tally));
    for (const Tally &tally : tallies) tally_merge(total, &tally);
}

} // namespace NINEFOLD_INSTANCE
