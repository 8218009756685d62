// Which cells a rank sends to whom, and which ghosts it gets from whom. Halos may be deeper than a neighbour
// is wide, or than the whole periodic domain, so every rank and every periodic image is considered.
#pragma once

#include "kernel/backend.h"
#include "parallel/process_grid.h"

// One message each way: runs of the outgoing and incoming cell lists.
typedef struct {
    int rank;
    int64_t first_sent, sent;
    int64_t first_received, received;
} Neighbour;

typedef struct {
    HaloCells cells;
    Neighbour *neighbours;
    int neighbour_count;
} HaloMap;

Status halo_map_create(const ProcessGrid *grid, int rank, const Patch *patch, int depth, Wrap wrap,
                       HaloMap *map, Error *error);
void halo_map_free(HaloMap *map);
