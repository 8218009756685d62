// To add an experiment, write its file in this folder and name it here.
#include "perf/micro/experiments/experiment.h"

extern const Experiment PER_ISA(stream_experiment), PER_ISA(flops_experiment);

static const Experiment *const experiments[] = {
    &PER_ISA(stream_experiment),
    &PER_ISA(flops_experiment),
    NULL,
};

extern const BandwidthPattern PER_ISA(bandwidth_patterns)[];
extern const Kernel PER_ISA(multiply_add);

const Catalogue PER_ISA(catalogue) = {experiments, PER_ISA(bandwidth_patterns), &PER_ISA(multiply_add)};
