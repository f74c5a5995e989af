find_package(ZLIB REQUIRED)

lockgap_library(trace trace trace/detect trace/log)
target_link_libraries(lockgap_trace PUBLIC lockgap_finding PRIVATE elf ZLIB::ZLIB)

lockgap_library(scan scan scan/input scan/filters scan/flow)
target_link_libraries(lockgap_scan
  PUBLIC lockgap_finding lockgap_kernel
  PRIVATE lockgap_knowledge Threads::Threads z3)

lockgap_library(check check)
target_link_libraries(lockgap_check PUBLIC lockgap_scan lockgap_trace)

lockgap_library(fuzz fuzz fuzz/input fuzz/reproducers fuzz/search)
target_link_libraries(lockgap_fuzz PUBLIC lockgap_trace)

add_subdirectory(explore)
