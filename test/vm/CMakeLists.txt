add_subdirectory(twins)
