ninefold_add_folders(.)
target_link_libraries(ninefold_core PUBLIC ${CMAKE_DL_LIBS})

# An experiment and its CPU kernels share a file, which is compiled once for each instruction set.
file(GLOB experiments CONFIGURE_DEPENDS experiments/*.c)
foreach(isa IN LISTS NINEFOLD_ISAS)
  ninefold_add_instance(micro_${isa} SOURCES ${experiments} DEFINITIONS MICRO_ISA=${isa}
    OPTIONS ${NINEFOLD_FLAGS_${isa}} LIBRARIES MPI::MPI_C OpenMP::OpenMP_C)
endforeach()
