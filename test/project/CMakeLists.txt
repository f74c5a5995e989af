add_executable(project_tests project_test.cpp)
target_link_libraries(project_tests PRIVATE
  lockgap_project lockgap_report GTest::gmock GTest::gtest_main)
target_compile_options(project_tests PRIVATE -O0)
gtest_discover_tests(project_tests DISCOVERY_MODE PRE_TEST)

foreach(name IN ITEMS adoption settings formats)
  lockgap_shell_test(project.${name} ${name}.sh)
endforeach()
