// The settings of an experiment: every combination of the varied values, each as a case of its own.
#pragma once

#include "base/phrase.h"
#include "io/input/case_file.h"
#include "perf/compare/statistics.h"
#include "perf/roofline.h"

enum { MAX_AXES = 12, MAX_SETTINGS = 1024 };

// One --vary KEY=A,B.
typedef struct {
    char *key; // also holds the values' text
    const char **values;
    int value_count;
} Axis;

typedef struct {
    const char *values[MAX_AXES]; // one for each axis
    Case setup;
    Error refusal; // why it cannot run, unless its status is STATUS_OK

    // What measuring finds.
    Plan plan;
    Ceilings ceilings;
    Performance performance;
    int64_t fluid_cells, lattice_bytes;
    int64_t hash_step;
    uint64_t hash;
    double samples[MAX_REPEATS]; // MLUPS in each round
    int sample_count;
} Setting;

typedef struct {
    Axis axes[MAX_AXES];
    int axis_count;
    Setting *settings; // the last axis changes fastest
    int count;
} Sweep;

// Start from {0}, add the axes, and then the settings. Call sweep_free() whatever these return.
Status sweep_add_axis(Sweep *sweep, const char *text, Error *error);

// A combination that makes no valid case is refused. A value that makes none by itself either is an error.
Status sweep_add_settings(Sweep *sweep, const char *case_path, Overrides fixed, Error *error);
void sweep_free(Sweep *sweep);

// Whether an axis varies this option, by its own name or as a key of [run].
bool sweep_varies(const Sweep *sweep, const char *option);

// Whether two settings differ only in how they are computed, and so must have one hash.
bool sweep_must_agree(const Sweep *sweep, const Setting *a, const Setting *b);

static inline bool setting_runs(const Setting *setting) {
    return setting->refusal.status == STATUS_OK;
}

static inline bool setting_is_timed(const Setting *setting) {
    return setting_runs(setting) && setting->sample_count > 0;
}

// The setting that the others are held against: the first that has been timed, or NULL.
const Setting *sweep_first_timed(const Sweep *sweep);

// Such as "layout=aos pattern=pull".
Phrase sweep_label(const Sweep *sweep, const Setting *setting);
