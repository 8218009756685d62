ninefold_add_folders(.)
add_subdirectory(micro)
