add_executable(list_sections list_sections.cpp)
target_link_libraries(list_sections PRIVATE lockgap_trace)

lockgap_shell_test(mutation.removed_locks remove_locks.sh
  ARGS $<TARGET_FILE:list_sections> LABELS slow)
set_tests_properties(mutation.removed_locks PROPERTIES TIMEOUT 3600)
