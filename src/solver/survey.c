// Joins the ranks' tallies into totals for the whole domain.
#include <inttypes.h>
#include <math.h>

#include "solver/internal.h"

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes this signature
static void merge_tallies(void *theirs, void *ours, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) tally_merge((Tally *)ours + i, (const Tally *)theirs + i);
}

static void merge_over_ranks(const World *world, Tally *tally) {
    MPI_Datatype type;
    MPI_Op merge;
    MPI_Type_contiguous(sizeof *tally, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(merge_tallies, true, &merge);
    MPI_Allreduce(MPI_IN_PLACE, tally, 1, type, merge, world->all);
    MPI_Op_free(&merge);
    MPI_Type_free(&type);
}

static double residual_of(const Tally *tally) {
    double change = exact_sum_value(&tally->change);
    return change == 0 ? 0 : sqrt(change / exact_sum_value(&tally->speed)) / RESIDUAL_INTERVAL;
}

Status solver_survey(Solver *solver, unsigned parts, Survey *survey, Error *error) {
    const Case *setup = solver->setup;
    TallyParts asked = {
        .hash = parts & SURVEY_HASH,
        .velocity = parts & SURVEY_MEAN_VELOCITY,
        .residual = (parts & SURVEY_RESIDUAL) && setup->converge > 0,
    };
    Tally tally = tally_empty();
    solver_make_readable(solver);
    solver->backend->tally(solver->lattice, solver->storage, asked, &tally);
    TRY(world_agree(solver->world, solver_check(solver, error), error));
    merge_over_ranks(solver->world, &tally);

    if (tally.first_diverged != TALLY_SOUND) {
        *survey = (Survey){NAN, NAN, NAN, NAN, NAN, 0};
        const char *remedy = solver->step == 0 ? "Check [initial] and the force"
                                               : "Lower the speed, raise the viscosity or refine the grid";
        return fail(error, STATUS_DIVERGED,
                    "the flow has diverged at step %" PRId64 ": cell (%" PRId64 ", %" PRId64
                    ") holds a NaN or an impossible density. %s",
                    solver->step, tally.first_diverged % setup->nx, tally.first_diverged / setup->nx, remedy);
    }
    double cells = (double)(setup->nx * setup->ny);
    *survey = (Survey){
        .mass = (double)solver->fluid_cells + exact_sum_value(&tally.excess),
        .max_speed = sqrt(tally.max_speed_squared),
        .mean_ux = asked.velocity ? exact_sum_value(&tally.ux) / cells : NAN,
        .mean_uy = asked.velocity ? exact_sum_value(&tally.uy) / cells : NAN,
        .residual = asked.residual ? residual_of(&tally) : NAN,
        .hash = tally.hash,
    };
    return STATUS_OK;
}
