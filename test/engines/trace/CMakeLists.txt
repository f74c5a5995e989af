add_library(trace_recording STATIC recording.cpp)
target_link_libraries(trace_recording PUBLIC lockgap_trace)
target_compile_options(trace_recording PRIVATE -O0)

lockgap_unit_tests(trace trace_recording)

add_executable(enlarge_log enlarge_log.cpp)
target_link_libraries(enlarge_log PRIVATE trace_recording)
target_compile_options(enlarge_log PRIVATE -O0)
