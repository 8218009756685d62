add_subdirectory(micro)

if(NOT NINEFOLD_HAVE_CUDA)
  target_sources(ninefold_core PRIVATE absent.c)
  return()
endif()

ninefold_add_instance(cuda_gpu SOURCES gpu.cu)
find_package(CUDAToolkit REQUIRED)
target_link_libraries(ninefold_core PUBLIC CUDA::cudart_static)
