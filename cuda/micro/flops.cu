#include "cuda/micro/common.cuh"

// Each thread takes a packet from either half of the array, for more independent chains.
template <class Real>
static __global__ void multiply_add_chains(Job job) {
    int64_t half = job.count / Packet<Real>::LANES / 2, i = thread_index();
    if (i >= half) return;
    Packet<Real> low = packets<Real>(job.out)[i], high = packets<Real>(job.out)[half + i];
    Real factor = static_cast<Real>(job.factor), addend = static_cast<Real>(job.addend);
#pragma unroll 32
    for (int step = 0; step < static_cast<int>(job.steps); step++) {
        for (Real &lane : low.lane) lane = fma(lane, factor, addend);
        for (Real &lane : high.lane) lane = fma(lane, factor, addend);
    }
    packets<Real>(job.out)[i] = low;
    packets<Real>(job.out)[half + i] = high;
}

void gpu_multiply_add(const Job *job) {
    launch(is_fp32(job->out) ? multiply_add_chains<float> : multiply_add_chains<double>,
           packet_count(job->count, job->out) / 2, job);
}
