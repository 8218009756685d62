// Ghost cells. Packing, staging and unpacking have a stream of their own, beside the updates.
#include "cuda/instance/lattice.cuh"

namespace NINEFOLD_INSTANCE {
namespace {

__global__ void wrap_cells(Grid grid, Layout layout, CellList from, CellList to) {
    int64_t i = list_index();
    if (i < to.count) cell_copy(grid, layout, from.cells[i], to.cells[i]);
}

__global__ void pack_cells(Grid grid, Layout layout, CellList list, real *__restrict__ buffer) {
    int64_t i = list_index();
    if (i < list.count * Q) buffer[i] = *grid_own(grid, layout, list.cells[i / Q], i % Q);
}

__global__ void unpack_cells(Grid grid, Layout layout, CellList list, const real *__restrict__ buffer) {
    int64_t i = list_index();
    if (i < list.count) cell_unpack(grid, layout, list.cells[i], buffer + i * Q);
}

CellList upload_list(GpuLattice *lattice, CellList list) {
    return {upload(lattice, list.cells, list.count), list.count};
}

size_t list_bytes(CellList list) {
    return list.count * Q * sizeof(real);
}

real *allocate_pinned(GpuLattice *lattice, CellList list) {
    real *memory = nullptr;
    if (list.count > 0) succeeds(lattice, cudaMallocHost(&memory, list_bytes(list)), "pin its halo buffers");
    return memory;
}

// What `later` is given from now on waits for what `earlier` has been given so far.
void order_streams(GpuLattice *lattice, cudaStream_t earlier, cudaStream_t later) {
    cudaEventRecord(lattice->milestone, earlier);
    succeeds(lattice, cudaStreamWaitEvent(later, lattice->milestone), "order its streams");
}

} // namespace

void detach_halo(GpuLattice *lattice) {
    DeviceHalo *halo = &lattice->halo;
    for (CellList list : {halo->outgoing, halo->incoming, halo->wrap_from, halo->wrap_to})
        release(lattice, list.cells);
    release(lattice, halo->send);
    release(lattice, halo->receive);
    cudaFreeHost(halo->host_send);
    cudaFreeHost(halo->host_receive);
    *halo = {};
}

Status attach_halo(Lattice *base, HaloCells *cells, Error *error) {
    GpuLattice *lattice = gpu_lattice(base);
    detach_halo(lattice);
    DeviceHalo *halo = &lattice->halo;
    halo->outgoing = upload_list(lattice, cells->outgoing);
    halo->incoming = upload_list(lattice, cells->incoming);
    halo->wrap_from = upload_list(lattice, cells->wrap_from);
    halo->wrap_to = upload_list(lattice, cells->wrap_to);
    cells->send_buffer = halo->send = allocate<real>(lattice, cells->outgoing.count * Q);
    cells->receive_buffer = halo->receive = allocate<real>(lattice, cells->incoming.count * Q);
    if (!cells->device_buffers) {
        cells->send_buffer = halo->host_send = allocate_pinned(lattice, cells->outgoing);
        cells->receive_buffer = halo->host_receive = allocate_pinned(lattice, cells->incoming);
    }
    return wait(lattice, error);
}

void wrap(Lattice *base, int grid) {
    GpuLattice *lattice = gpu_lattice(base);
    const DeviceHalo *halo = &lattice->halo;
    if (has_failed(lattice) || halo->wrap_to.count == 0) return;
    wrap_cells<<<list_blocks(halo->wrap_to.count), LIST_THREADS, 0, lattice->updates>>>(
        lattice->buffers[grid], lattice->layout, halo->wrap_from, halo->wrap_to);
}

// The next update waits for the packing, though not for the copy: it may overwrite the cells, and it would
// leave the packing no multiprocessor to run on.
void pack(Lattice *base, int grid) {
    GpuLattice *lattice = gpu_lattice(base);
    const DeviceHalo *halo = &lattice->halo;
    if (has_failed(lattice)) return;
    order_streams(lattice, lattice->updates, lattice->exchange);
    pack_cells<<<list_blocks(halo->outgoing.count * Q), LIST_THREADS, 0, lattice->exchange>>>(
        lattice->buffers[grid], lattice->layout, halo->outgoing, halo->send);
    order_streams(lattice, lattice->exchange, lattice->updates);
    if (halo->host_send)
        cudaMemcpyAsync(halo->host_send, halo->send, list_bytes(halo->outgoing), cudaMemcpyDeviceToHost,
                        lattice->exchange);
}

bool packed(Lattice *base) {
    return cudaStreamQuery(gpu_lattice(base)->exchange) != cudaErrorNotReady;
}

void unpack(Lattice *base, int grid) {
    GpuLattice *lattice = gpu_lattice(base);
    const DeviceHalo *halo = &lattice->halo;
    if (has_failed(lattice)) return;
    if (halo->host_receive)
        cudaMemcpyAsync(halo->receive, halo->host_receive, list_bytes(halo->incoming), cudaMemcpyHostToDevice,
                        lattice->exchange);
    unpack_cells<<<list_blocks(halo->incoming.count), LIST_THREADS, 0, lattice->exchange>>>(
        lattice->buffers[grid], lattice->layout, halo->incoming, halo->receive);
    order_streams(lattice, lattice->exchange, lattice->updates);
}

} // namespace NINEFOLD_INSTANCE
