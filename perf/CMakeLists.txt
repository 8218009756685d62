ninefold_add_folders(. validate)
add_subdirectory(micro)
