// The GPU's microkernels, by experiment. The experiment's file says what each must compute.
#pragma once

#include <stdbool.h>

#include "base/micro_job.h"

// Names a function of this folder, which a build without CUDA lacks.
#if NINEFOLD_HAVE_CUDA
#define IF_CUDA(function) function
#else
#define IF_CUDA(function) NULL
#endif

// stream
GpuKernel gpu_copy, gpu_scale, gpu_add, gpu_triad, gpu_dot, gpu_update, gpu_update_nine;
GpuKernel gpu_copy_non_temporal, gpu_triad_non_temporal, gpu_memcpy;

// flops
GpuKernel gpu_multiply_add;
