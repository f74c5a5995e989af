add_executable(list_functions list_functions.cpp)
target_link_libraries(list_functions PRIVATE lockgap_trace)

lockgap_shell_test(mutation.removed_locks remove_locks.sh
  ARGS $<TARGET_FILE:list_functions> "${CMAKE_CURRENT_SOURCE_DIR}/../unseen/second" LABELS slow)
set_tests_properties(mutation.removed_locks PROPERTIES TIMEOUT 7200)
