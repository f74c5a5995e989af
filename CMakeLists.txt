cmake_minimum_required(VERSION 3.25)
project(lockgap VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
add_compile_options(-Wall -Wextra -Werror)
# Designated initialisers leave out what has a default.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
include_directories("${PROJECT_SOURCE_DIR}")

set(SANITIZE "" CACHE STRING "Sanitizers for what runs on the host, such as address,undefined")
if(SANITIZE)
  # gcc warns of its own instrumentation.
  add_compile_options(-fsanitize=${SANITIZE} -fno-sanitize-recover=all -g1 -Wno-error)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SANITIZE})
  set(CMAKE_CXX_FLAGS_RELEASE "-O1")
endif()

# For code that is loaded into another program or runs in the guest.
function(lockgap_without_sanitizer sanitizer)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -fno-sanitize=${sanitizer})
    target_link_options(${target} PRIVATE -fno-sanitize=${sanitizer})
  endforeach()
endfunction()

set(LLVM_MAJOR 19 CACHE STRING "The LLVM that the plugins are built for, and the clang that loads them")

# The build tree has the layout of an installation: bin/lockgap finds ../lib/lockgap.
set(LOCKGAP_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(LOCKGAP_RESOURCE_DIR "${PROJECT_BINARY_DIR}/lib/lockgap")
install(DIRECTORY "${LOCKGAP_RESOURCE_DIR}" DESTINATION lib USE_SOURCE_PERMISSIONS)

# Copies files, without their folders, into lib/lockgap/<subdir> at build time.
function(lockgap_resources subdir)
  set(copies)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE source)
    cmake_path(GET source FILENAME name)
    cmake_path(SET copy NORMALIZE "${LOCKGAP_RESOURCE_DIR}/${subdir}/${name}")
    add_custom_command(
      OUTPUT "${copy}"
      COMMAND "${CMAKE_COMMAND}" -E copy "${source}" "${copy}"
      DEPENDS "${source}"
      COMMENT "Copying ${subdir}/${name}"
      VERBATIM)
    list(APPEND copies "${copy}")
  endforeach()
  string(MD5 id "${subdir};${ARGN}")
  add_custom_target(resources_${id} ALL DEPENDS ${copies})
endfunction()

# A shell test that is given the program's path. Tests that boot a guest or run Kbuild need the
# whole machine, so they run one at a time. Further arguments: ARGS for the script, and LABELS:
# `slow` for make test-all only, `guest` if it boots one, `explore` if it uses that command.
function(lockgap_shell_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "ARGS;LABELS")
  add_test(NAME ${name}
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${LOCKGAP_BIN_DIR}/lockgap" ${test_ARGS})
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON TIMEOUT 1200 LABELS "${test_LABELS};${folder_labels}")
endfunction()

install(FILES docs/lockgap.1 DESTINATION share/man/man1)
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME lockgap)
install(DIRECTORY docs/ DESTINATION share/doc/lockgap/docs FILES_MATCHING PATTERN *.md)
install(FILES README.md DESTINATION share/doc/lockgap)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(GTest REQUIRED)
include(GoogleTest)
enable_testing()

# All but the tests.
add_custom_target(product)

foreach(folder IN ITEMS
    analyzer/support analyzer/knowledge analyzer/finding analyzer/log analyzer/detect
    analyzer/summary analyzer/scan analyzer/explore analyzer/report analyzer/project
    pass runtime-kmod workloads/vm workloads/guest
    analyzer/sources analyzer/cli)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  add_dependencies(product ${targets})
endforeach()

foreach(folder IN ITEMS
    unit analysis runtime pass scan explore project formats cli install vm)
  add_subdirectory(test/${folder})
endforeach()
