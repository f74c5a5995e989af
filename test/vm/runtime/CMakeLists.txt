foreach(name IN ITEMS other_abi confirm many_rules)
  lockgap_shell_test(runtime.${name} ${name}.sh)
endforeach()
