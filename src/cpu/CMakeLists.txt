ninefold_add_folders(.)
