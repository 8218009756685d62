# The Python scripts: ninefold-TOOL is a launcher that runs the package perf/ninefold_tools/TOOL.
include(GNUInstallDirs)
set(NINEFOLD_PYTHON_DIR ${CMAKE_INSTALL_DATADIR}/ninefold/python)

# Writes a launcher into `folder`. It finds `packages` from `bin` by a relative path, so both can move.
function(ninefold_write_launcher folder bin packages)
  file(RELATIVE_PATH packages_from_bin ${bin} ${packages})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/launcher.sh.in ${folder}/ninefold-${tool} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

# The arguments after `tool` are the Python modules that it needs beyond the standard library.
function(ninefold_add_launcher tool)
  list(JOIN ARGN " " modules)
  file(REAL_PATH ${PROJECT_BINARY_DIR} build)
  file(REAL_PATH ${PROJECT_SOURCE_DIR} source)
  ninefold_write_launcher(${build} ${build} ${source}/perf)
  ninefold_write_launcher(${build}/installed ${CMAKE_INSTALL_FULL_BINDIR}
    ${CMAKE_INSTALL_FULL_DATADIR}/ninefold/python)
  install(PROGRAMS ${build}/installed/ninefold-${tool} TYPE BIN)
endfunction()

ninefold_add_launcher(report numpy h5py matplotlib)
ninefold_add_launcher(scale)
