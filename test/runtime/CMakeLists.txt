set(structures clock.c intern.c lifetime.c queue.c shadow.c)
list(TRANSFORM structures PREPEND "${PROJECT_SOURCE_DIR}/runtime-kmod/")
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

add_executable(runtime_tests clock_test.cpp facts_test.cpp memory_test.cpp ${structures})
target_include_directories(runtime_tests SYSTEM PRIVATE shim)
target_compile_options(runtime_tests PRIVATE -O0)
# The tests themselves would take twice as long to compile with the sanitizers.
set_source_files_properties(${structures} PROPERTIES COMPILE_OPTIONS "-g;${sanitizers}")
target_link_options(runtime_tests PRIVATE ${sanitizers})
target_link_libraries(runtime_tests PRIVATE GTest::gtest_main Threads::Threads)
gtest_discover_tests(runtime_tests DISCOVERY_MODE PRE_TEST)
