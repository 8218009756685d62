// The kernels' own physics, compiled once more for the host in FP64, so that forces can look one step ahead.
#include "kernel/cell.h"
#include "solver/internal.h"

static void collide_cell(const Model *model, Site site, const double populations[Q], Outflow *outflow) {
    Links links = model->walls.links[patch_cell(&model->patch, site.x, site.y)];
    for (int q = 0; q < Q; q++) outflow->collided[q] = populations[q];
    collide(model->collider.kind, &model->collider, outflow->collided);
    for (int q = 0; q < Q; q++) outflow->departing[q] = outflow->collided[q];
    cell_adjust(model, links, site, populations, outflow->departing);
}

void solver_collide_cells(const Solver *solver, const Cell *cells, int64_t count, const double *populations,
                          Outflow *outflows) {
    Model model = model_for(solver->setup, &solver->plan.patch, &solver->geometry.walls);
#pragma omp parallel for num_threads(solver->plan.variant.threads) if (count >= LEAST_THREADED_BATCH)
    for (int64_t i = 0; i < count; i++)
        collide_cell(&model, (Site){cells[i].x, cells[i].y, solver->step}, populations + i * Q, &outflows[i]);
}
