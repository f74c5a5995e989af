add_executable(project_tests project_test.cpp)
target_link_libraries(project_tests PRIVATE
  lockgap_project lockgap_report GTest::gmock GTest::gtest_main)
target_compile_options(project_tests PRIVATE -O0)
gtest_discover_tests(project_tests DISCOVERY_MODE PRE_TEST)

lockgap_shell_test(project.adoption adoption.sh LABELS guest)
lockgap_shell_test(project.baselines baselines.sh)
lockgap_shell_test(project.formats formats.sh LABELS explore)
lockgap_shell_test(project.settings settings.sh)
