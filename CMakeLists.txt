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

# The library lockgap_<name>, of all C++ files in these folders.
function(lockgap_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(lockgap_${name} STATIC ${sources})
endfunction()

install(FILES docs/lockgap.1 DESTINATION share/man/man1)
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME lockgap)
install(DIRECTORY docs/ DESTINATION share/doc/lockgap/docs FILES_MATCHING PATTERN *.md)
install(FILES README.md DESTINATION share/doc/lockgap)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(LLVM ${LLVM_MAJOR}.1 REQUIRED CONFIG HINTS /usr/lib/llvm-${LLVM_MAJOR})

# Each part is compiled as one unit, which takes a third of the time. So the helpers in its files'
# anonymous namespaces need names of their own.
option(UNITY "Compile each part of the product as one unit" ON)
set(CMAKE_UNITY_BUILD ${UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
foreach(folder IN ITEMS analyzer pass runtime-kmod workloads/guest)
  add_subdirectory(${folder})
endforeach()

# All but the tests.
add_custom_target(product)
set(folders "${PROJECT_SOURCE_DIR}")
while(folders)
  list(POP_FRONT folders folder)
  get_directory_property(below DIRECTORY "${folder}" SUBDIRECTORIES)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  list(APPEND folders ${below})
  list(APPEND product_targets ${targets})
endwhile()
list(REMOVE_ITEM product_targets product)
add_dependencies(product ${product_targets})

find_package(GTest QUIET)
if(GTest_FOUND)
  set(CMAKE_UNITY_BUILD OFF)
  include(GoogleTest)
  enable_testing()
  add_subdirectory(test)
endif()
