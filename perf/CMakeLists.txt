ninefold_add_folders(. compare validate)
add_subdirectory(micro)
