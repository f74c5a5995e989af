lockgap_unit_tests(explore lockgap_explore)
# The oracle runs thousands of searches.
target_compile_options(explore_tests PRIVATE -O1)

foreach(name IN ITEMS litmus programs usage exits)
  lockgap_shell_test(explore.${name} ${name}.sh LABELS explore)
endforeach()
