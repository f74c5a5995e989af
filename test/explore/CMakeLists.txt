add_executable(explore_tests oracle_test.cpp schedule_test.cpp)
target_link_libraries(explore_tests PRIVATE lockgap_explore GTest::gtest_main)
gtest_discover_tests(explore_tests DISCOVERY_MODE PRE_TEST)

foreach(name IN ITEMS litmus programs usage exits)
  lockgap_shell_test(explore.${name} ${name}.sh LABELS explore)
endforeach()
