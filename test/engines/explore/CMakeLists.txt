lockgap_unit_tests(explore lockgap_explore)
# The oracle runs thousands of searches.
target_compile_options(explore_tests PRIVATE -O1)

foreach(name IN ITEMS litmus programs libraries native usage traces exits)
  lockgap_shell_test(explore.${name} ${name}.sh LABELS explore)
endforeach()
lockgap_shell_test(explore.native.many native.sh ARGS 200 LABELS explore slow)
