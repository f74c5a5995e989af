add_library(analysis_recording STATIC recording.cpp)
target_link_libraries(analysis_recording PUBLIC lockgap_detect)
target_compile_options(analysis_recording PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(analysis_tests ${sources})
target_link_libraries(analysis_tests PRIVATE
  analysis_recording lockgap_knowledge lockgap_report GTest::gmock GTest::gtest_main)
target_compile_options(analysis_tests PRIVATE -O0)
gtest_discover_tests(analysis_tests DISCOVERY_MODE PRE_TEST)

add_executable(enlarge_log enlarge_log.cpp)
target_link_libraries(enlarge_log PRIVATE analysis_recording)
target_compile_options(enlarge_log PRIVATE -O0)

# The fuzzers bring clang's sanitizers, which do not mix with those of gcc.
if(NOT SANITIZE)
  add_subdirectory(fuzz)
endif()
