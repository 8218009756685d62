# The libraries that the host code uses, as the target ninefold_dependencies.
find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(PNG REQUIRED)
find_package(TIFF)
find_package(PkgConfig REQUIRED)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

add_library(ninefold_dependencies INTERFACE)
target_include_directories(ninefold_dependencies SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
target_link_libraries(ninefold_dependencies INTERFACE
  MPI::MPI_C OpenMP::OpenMP_C ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} PNG::PNG
  PkgConfig::INIH PkgConfig::JANSSON PkgConfig::HWLOC $<$<BOOL:${TIFF_FOUND}>:TIFF::TIFF> m)
target_compile_definitions(ninefold_dependencies INTERFACE NINEFOLD_HAVE_TIFF=$<BOOL:${TIFF_FOUND}>)
