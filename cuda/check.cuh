// Turns the CUDA runtime's errors into the project's.
#pragma once

#include <cuda_runtime.h>

extern "C" {
#include "base/error.h"
}

// `action` completes "the GPU could not ...".
inline Status cuda_status(cudaError_t result, const char *action, Error *error) {
    if (result == cudaSuccess) return STATUS_OK;
    cudaGetLastError(); // or a later, unrelated check would report it again
    return fail(error, STATUS_SYSTEM, "the GPU could not %s: %s", action, cudaGetErrorString(result));
}
