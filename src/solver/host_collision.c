// The kernels' own physics, compiled once more for the host in FP64, so that forces can look one step ahead.
#include "kernel/cell.h"
#include "solver/internal.h"

void solver_collide_cell(const Solver *solver, Cell cell, const double populations[Q], double collided[Q],
                         double departing[Q]) {
    Model model = model_for(solver->setup, &solver->plan.patch, &solver->geometry.walls);
    Links links = model.walls.links[patch_cell(&model.patch, cell.x, cell.y)];
    for (int q = 0; q < Q; q++) collided[q] = populations[q];
    collide(model.collider.kind, &model.collider, collided);
    for (int q = 0; q < Q; q++) departing[q] = collided[q];
    cell_adjust(&model, links, (Site){cell.x, cell.y, solver->step}, populations, departing);
}
