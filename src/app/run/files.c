#include "app/run/files.h"

#include <math.h>

#include "io/output/fields.h"
#include "io/output/picture.h"
#include "io/output/xdmf.h"

Status files_begin(Simulation *run, Error *error) {
    const Folder *folder = &run->job->folder;
    if (!run->job->has_folder) return STATUS_OK;
    if (run->job->in_place) {
        TRY(folder_rewind(folder, run->first_step, error));
        TRY(xdmf_update(folder, run->setup, error));
    } else {
        TRY(folder_clear(folder, error));
    }
    run->writing = true;
    return monitor_open(folder, run->setup, &run->readings, run->first_step, &run->monitor, error);
}

static Status write_checkpoint(Simulation *run, int64_t step, Error *error) {
    Series lifts = readings_lift_series(&run->readings);
    RunRecord record = {
        .step = step,
        .residual = run->setup->converge > 0 ? run->readings.residual : NAN,
        .source = run->job->source,
        .series = &lifts,
        .series_count = lifts.count > 0,
    };
    TRY(monitor_sync(&run->monitor, error));
    TRY(checkpoint_write(&run->job->folder, run->setup, &record, &run->state, error));
    run->checkpoint_step = step;
    return STATUS_OK;
}

// A link of a chain counts, so that the next one finds the run complete and does not start it again.
static bool writes_checkpoints(const Job *job) {
    return job->setup.output.checkpoint_every > 0 || job->resumed || isfinite(job->options.walltime);
}

// The checkpoint comes last, so that whatever a kill cuts off is written again after the restart.
Status files_write(Simulation *run, Agenda due, Error *error) {
    if (!run->writing) return STATUS_OK;
    const Folder *folder = &run->job->folder;
    const Case *setup = run->setup;
    int64_t step = solver_step(run->solver);
    bool complete = run->outcome == OUTCOME_FINISHED || run->outcome == OUTCOME_CONVERGED;

    if (due.row || complete)
        TRY(monitor_add(&run->monitor, step, &run->readings, stopwatch_read(&run->stopwatch), error));
    if (due.fields || (complete && setup->output.fields))
        TRY(fields_write(folder, setup, step, &run->state, error));
    if (due.frame) TRY(picture_write_frame(folder, setup, step, &run->state, error));
    if (complete) TRY(picture_write_final(folder, setup, step, &run->state, error));
    bool checkpoint = due.checkpoint || (complete && writes_checkpoints(run->job));
    return checkpoint && run->checkpoint_step != step ? write_checkpoint(run, step, error) : STATUS_OK;
}
