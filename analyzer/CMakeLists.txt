# From the lowest floor up: docs/contributing.md.
foreach(folder IN ITEMS base kernel report project engines vm cli)
  add_subdirectory(${folder})
endforeach()
