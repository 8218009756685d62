ninefold_add_folders(. input output)
