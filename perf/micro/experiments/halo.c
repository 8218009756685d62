// What a halo exchange costs: the messages, and packing them.
#include "perf/micro/experiments/experiment.h"
#include "perf/micro/partner.h"

enum { MESSAGE_GROWTH = 8 };

// Sends `a`, and receives its echo in `out`. The job's context is the Partner.
static void round_trip(const Job *job, Thread thread) {
    (void)thread;
    partner_round_trip(job->context, job->a.data, job->out.data, (int)array_bytes(&job->out));
}

// Returns the seconds for one way.
static double measure_message(Bench *bench, Job job, int bytes, double predicted_seconds) {
    job.out = array_part(&job.out, 0, bytes / (int)sizeof(double));
    Trial trial = {{round_trip, NULL},
                   expect_copy,
                   .items = 2,
                   .bytes = bytes,
                   .cost = predicted_seconds,
                   .sweep = {"message", "message size (bytes)", bytes},
                   .one_thread = true};
    return bench_measure(bench, &job, trial, "message %s", size_name(bytes).text)->seconds / 2;
}

// The smallest message gives the latency and the largest the bandwidth, which together predict the others.
static void measure_messages(Bench *bench) {
    Partner partner = *bench->partner;
    Job job = {.context = &partner};
    job.a = bench_array(bench, PRECISION_FP64, MAX_MESSAGE_BYTES / sizeof(double));
    job.out = bench_array(bench, PRECISION_FP64, job.a.count);

    const int smallest = sizeof(double);
    double latency = measure_message(bench, job, smallest, 1), worst = NAN;
    double bandwidth = MAX_MESSAGE_BYTES / measure_message(bench, job, MAX_MESSAGE_BYTES, 0);
    for (int bytes = smallest * MESSAGE_GROWTH; bytes < MAX_MESSAGE_BYTES; bytes *= MESSAGE_GROWTH) {
        double predicted = latency + bytes / bandwidth;
        double ratio = measure_message(bench, job, bytes, predicted / latency) / predicted;
        worst = fmax(worst, fmax(ratio, 1 / ratio));
    }
    partner_dismiss(&partner);

    bench_figure(bench, "latency_seconds", latency);
    bench_figure(bench, "bandwidth_gbs", 1e-9 * bandwidth);
    bench_claim(bench, (ClaimTest){"A message takes the latency plus its size over the bandwidth.",
                                   "the largest factor by which that is off", worst, 1, 2, ANY_SIZE});
}

static void run(Bench *bench) {
    measure_messages(bench);
}

const Experiment PER_ISA(halo_experiment) = {
    "halo", RUNS_ON_TWO_RANKS,
    "Latency and bandwidth by message size; packing rows and columns in each layout",
    "A short edge is bound by latency, so exchange several rows every few steps. Rows are cheaper to pack "
    "than "
    "columns, which favours subdomains that are wide and low.",
    run};
