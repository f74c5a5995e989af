# The twelve drivers of DILP's Table II. These profiles have no devices: they only build and load.
file(GLOB profiles CONFIGURE_DEPENDS *.toml)
foreach(profile IN LISTS profiles)
  cmake_path(GET profile STEM driver)
  foreach(kernel IN ITEMS 6.1 6.12)
    lockgap_shell_test(table2.${driver}.${kernel} build_and_load.sh
      ARGS "${profile}" ${kernel} LABELS slow)
  endforeach()
endforeach()
