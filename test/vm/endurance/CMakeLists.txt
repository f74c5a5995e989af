foreach(name IN ITEMS reload hotplug two_drivers debug_kernel)
  lockgap_shell_test(endurance.${name} ${name}.sh LABELS slow)
endforeach()
foreach(cpus IN ITEMS 1 8)
  lockgap_shell_test(endurance.cpus.${cpus} cpus.sh ARGS ${cpus} LABELS slow)
endforeach()

# Its first run builds a kernel.
set_tests_properties(endurance.debug_kernel PROPERTIES TIMEOUT 5400)
