if(NOT NINEFOLD_HAVE_CUDA)
  target_sources(ninefold_core PRIVATE absent.c)
  return()
endif()

# nvcc takes longer to start than to compile one of these files, so it gets them all at once.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${sources})
file(CONFIGURE OUTPUT microkernels.cu CONTENT "${includes}" @ONLY)
ninefold_add_instance(cuda_micro SOURCES ${CMAKE_CURRENT_BINARY_DIR}/microkernels.cu)
