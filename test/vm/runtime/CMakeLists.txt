foreach(name IN ITEMS other_abi confirm)
  lockgap_shell_test(runtime.${name} ${name}.sh)
endforeach()
