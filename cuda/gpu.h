// Finds the GPUs. In a build without CUDA these functions find none.
#pragma once

#include "base/error.h"
#include "base/gpu_info.h"

// How many GPUs this process can use. With none, `*reason` says why; `reason` may be NULL.
int gpu_count(const char **reason);

// Makes a node-local rank's GPU the current one, dealing the GPUs out in turn, and describes it.
Status gpu_select(int node_rank, GpuInfo *info, Error *error);

// Free memory on the current GPU.
int64_t gpu_free_bytes(void);
