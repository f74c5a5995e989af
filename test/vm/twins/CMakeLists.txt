# Each folder with a Kbuild file is a module of racy and safe twins; harness.h explains them.
file(GLOB kbuild_files CONFIGURE_DEPENDS */Kbuild)
foreach(kbuild_file IN LISTS kbuild_files)
  cmake_path(GET kbuild_file PARENT_PATH folder)
  cmake_path(GET folder FILENAME module)
  foreach(kernel IN ITEMS 6.1 6.12)
    lockgap_shell_test(twins.${module}.${kernel} check.sh ARGS ${module} ${kernel})
  endforeach()
  lockgap_shell_test(twins.${module}.defaults check.sh ARGS ${module} 6.1 LABELS slow)
  set_property(TEST twins.${module}.defaults APPEND PROPERTY ENVIRONMENT TWINS_ON_DEFAULTS=1)
endforeach()

lockgap_shell_test(twins.other_rules other_rules.sh)
