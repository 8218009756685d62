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
} Lineup;

// Start from {0}, add the axes, and then the settings. Call lineup_free() whatever these return.
Status lineup_add_axis(Lineup *lineup, const char *text, Error *error);

// A combination that makes no valid case is refused. A value that makes none by itself either is an error.
Status lineup_add_settings(Lineup *lineup, const char *case_path, Overrides fixed, Error *error);
void lineup_free(Lineup *lineup);

// Whether an axis varies this option, by its own name or as a key of [run].
bool lineup_varies(const Lineup *lineup, const char *option);

// Whether two settings differ only in how they are computed, and so must have one hash.
bool lineup_must_agree(const Lineup *lineup, const Setting *a, const Setting *b);

static inline bool setting_runs(const Setting *setting) {
    return setting->refusal.status == STATUS_OK;
}

static inline bool setting_is_timed(const Setting *setting) {
    return setting_runs(setting) && setting->sample_count > 0;
}

// The setting that the others are held against: the first that has been timed, or NULL.
const Setting *lineup_first_timed(const Lineup *lineup);

// Such as "layout=aos pattern=pull".
Phrase lineup_label(const Lineup *lineup, const Setting *setting);
