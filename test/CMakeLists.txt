# A shell test that is given the program's path. Tests that boot a guest or run Kbuild need the
# whole machine, so they run one at a time. Further arguments: ARGS for the script, and LABELS:
# `slow` for make test-all only, `guest` if it boots one, `explore` if it uses that command.
function(lockgap_shell_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "ARGS;LABELS")
  add_test(NAME ${name}
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${LOCKGAP_BIN_DIR}/lockgap" ${test_ARGS})
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON TIMEOUT 1200 LABELS "${test_LABELS};${folder_labels}")
endfunction()

# The GoogleTest program <name>_tests, of this folder's *_test.cpp and these libraries.
function(lockgap_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

foreach(folder IN ITEMS
    base kernel engines/trace report project engines/scan engines/explore engines/check engines/fuzz
    pass runtime-kmod formats scripts cli install vm triage)
  add_subdirectory(${folder})
endforeach()

# The fuzzers bring clang's sanitizers, which do not mix with those of gcc.
if(NOT SANITIZE)
  add_subdirectory(fuzz)
endif()
