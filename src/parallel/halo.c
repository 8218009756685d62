#include "parallel/halo.h"

#include <stdlib.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "base/clock.h"
#include "kernel/pattern.h"

enum { HALO_TAG = 9 };

static bool mpi_is_cuda_aware(void) {
#if (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

// `reach` is how far a sweep looks. Columns are cut at whole segments, which keeps the kernels aligned.
static Box sheltered_cells(const ProcessGrid *grid, const Patch *patch, Wrap wrap, int64_t reach) {
    Box owned = patch->owned;
    Box alive = patch->alive;
    Box sheltered = alive;
    if (grid->ranks_x > 1 || wrap == WRAP_MPI) {
        if (alive.x0 < owned.x0) sheltered.x0 = owned.x0 + round_up(reach, SEGMENT);
        if (alive.x1 > owned.x1) sheltered.x1 = owned.x0 + round_down(box_width(owned) - reach, SEGMENT);
    }
    if (grid->ranks_y > 1 || wrap == WRAP_MPI) {
        if (alive.y0 < owned.y0) sheltered.y0 = owned.y0 + reach;
        if (alive.y1 > owned.y1) sheltered.y1 = owned.y1 - reach;
    }
    return sheltered;
}

Status halo_create(const World *world, const ProcessGrid *grid, const Variant *variant,
                   const Backend *backend, Lattice *lattice, Halo *halo, Error *error) {
    *halo = (Halo){
        .ranks = world->all,
        .backend = backend,
        .lattice = lattice,
        .sheltered = sheltered_cells(grid, &lattice->patch, variant->wrap, variant->depth),
        .cell_bytes = Q * precision_bytes(variant->precision),
    };
    int depth = pattern_halo_depth(variant->pattern, variant->depth);
    TRY(halo_map_create(grid, world->rank, &lattice->patch, depth, variant->wrap, &halo->map, error));
    halo->requests = calloc(2 * (size_t)halo->map.neighbour_count + 1, sizeof(MPI_Request));
    if (!halo->requests) return fail_no_memory(error, "the halo exchange");
    MPI_Type_contiguous((int)halo->cell_bytes, MPI_BYTE, &halo->cell_type);
    MPI_Type_commit(&halo->cell_type);
    halo->map.cells.device_buffers = variant->backend == BACKEND_CUDA && mpi_is_cuda_aware();
    return backend->attach_halo(lattice, &halo->map.cells, error);
}

void halo_free(Halo *halo) {
    if (halo->requests) MPI_Type_free(&halo->cell_type);
    free(halo->requests);
    halo_map_free(&halo->map);
    *halo = (Halo){0};
}

// Sends go first. Otherwise a late rank clears its neighbour to send before asking to itself, the answer then
// queues behind the neighbour's data, and the two directions of a link take turns.
static void post_messages(Halo *halo) {
    char *incoming = halo->map.cells.receive_buffer;
    char *outgoing = halo->map.cells.send_buffer;
    int count = halo->map.neighbour_count;
    for (int i = 0; i < count; i++) {
        const Neighbour *to = &halo->map.neighbours[i];
        MPI_Isend(outgoing + to->first_sent * halo->cell_bytes, (int)to->sent, halo->cell_type, to->rank,
                  HALO_TAG, halo->ranks, &halo->requests[count + i]);
    }
    for (int i = 0; i < count; i++) {
        const Neighbour *from = &halo->map.neighbours[i];
        MPI_Irecv(incoming + from->first_received * halo->cell_bytes, (int)from->received, halo->cell_type,
                  from->rank, HALO_TAG, halo->ranks, &halo->requests[i]);
    }
}

static void make_progress(Halo *halo) {
    if (halo->progress == HALO_PACKING && halo->backend->packed(halo->lattice)) {
        post_messages(halo);
        halo->progress = HALO_TRAVELLING;
    }
    if (halo->progress == HALO_TRAVELLING) {
        int done = 0;
        MPI_Testall(2 * halo->map.neighbour_count, halo->requests, &done, MPI_STATUSES_IGNORE);
        if (done) halo->progress = HALO_ARRIVED;
    }
}

// A look at a network can cost a system call, so a sweep's many offers are not all taken.
void halo_poll(void *context) {
    const double pause_seconds = 200e-6;
    Halo *halo = context;
    if (halo->progress == HALO_ARRIVED || clock_seconds() < halo->next_poll) return;
    make_progress(halo);
    halo->next_poll = clock_seconds() + pause_seconds;
}

// Charges the time since `*since` to the exchange, unless the back end spent it on updates.
static void charge(Halo *halo, double *since) {
    double now = clock_seconds();
    if (halo->backend->idle(halo->lattice)) halo->exposed_seconds += now - *since;
    *since = now;
}

void halo_begin(Halo *halo, int grid) {
    halo->backend->wrap(halo->lattice, grid);
    if (!halo_has_messages(halo)) return;
    double since = clock_seconds();
    halo->grid = grid;
    halo->backend->pack(halo->lattice, grid);
    halo->progress = HALO_PACKING;
    make_progress(halo);
    charge(halo, &since);
}

void halo_finish(Halo *halo) {
    if (!halo_has_messages(halo)) return;
    double since = clock_seconds();
    while (halo->progress != HALO_ARRIVED) {
        make_progress(halo);
        charge(halo, &since);
    }
    halo->backend->unpack(halo->lattice, halo->grid);
    charge(halo, &since);
}
