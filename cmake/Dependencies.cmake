# The libraries that the host code uses, as the target ninefold_dependencies.

# A conda environment's compiler goes with its headers and libraries, not with the system's.
cmake_path(SET conda "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda "${CMAKE_C_COMPILER}" compiler_is_condas)
if(conda AND compiler_is_condas)
  list(APPEND CMAKE_PREFIX_PATH ${conda})
endif()

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(Iconv REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

# Few clusters have inih as a library. It is one file, so its source will do.
set(NINEFOLD_INIH_SOURCE "" CACHE PATH "A folder with inih's ini.c and ini.h, to use in place of the library")
if(NINEFOLD_INIH_SOURCE)
  if(NOT EXISTS ${NINEFOLD_INIH_SOURCE}/ini.c OR NOT EXISTS ${NINEFOLD_INIH_SOURCE}/ini.h)
    message(FATAL_ERROR "${NINEFOLD_INIH_SOURCE} does not hold inih's ini.c and ini.h. See docs/install.md.")
  endif()
  add_library(inih STATIC ${NINEFOLD_INIH_SOURCE}/ini.c)
  target_include_directories(inih SYSTEM PUBLIC ${NINEFOLD_INIH_SOURCE})
  set(inih_target inih)
else()
  pkg_check_modules(INIH IMPORTED_TARGET inih)
  set(inih_target PkgConfig::INIH)
  if(NOT INIH_FOUND)
    message(FATAL_ERROR "inih was not found. Install it (libinih-dev), or name a folder with its source "
      "in -DNINEFOLD_INIH_SOURCE=DIR. See docs/install.md.")
  endif()
endif()

add_library(ninefold_dependencies INTERFACE)
target_include_directories(ninefold_dependencies SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
target_link_libraries(ninefold_dependencies INTERFACE
  MPI::MPI_C OpenMP::OpenMP_C ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} Iconv::Iconv PNG::PNG
  ${inih_target} PkgConfig::JANSSON PkgConfig::HWLOC $<$<BOOL:${TIFF_FOUND}>:TIFF::TIFF> m)
target_compile_definitions(ninefold_dependencies INTERFACE NINEFOLD_HAVE_TIFF=$<BOOL:${TIFF_FOUND}>)
