# libFuzzer needs clang, whichever compiler builds the rest. Only the code under test is compiled
# again with the sanitizers; what else it calls comes from the ordinary libraries. Those hold
# it too, and the linker takes the first definition.
find_program(FUZZ_COMPILER clang++-19 REQUIRED)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

function(lockgap_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "RUNS" "SOURCES;SEEDS;TARGETS")
  set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}_fuzzer")
  set(objects)
  foreach(source IN LISTS fuzzer_SOURCES ITEMS test/fuzz/${name}_fuzzer.cpp)
    cmake_path(GET source STEM stem)
    set(object "${program}.${stem}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${FUZZ_COMPILER}" -std=c++20 -O0 -gline-tables-only -w ${sanitizers}
        -DTOML_HEADER_ONLY=0 "-I${PROJECT_SOURCE_DIR}" -MD -MF "${object}.d"
        -c "${PROJECT_SOURCE_DIR}/${source}" -o "${object}"
      DEPENDS "${PROJECT_SOURCE_DIR}/${source}"
      DEPFILE "${object}.d"
      VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  list(TRANSFORM fuzzer_TARGETS REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
  add_custom_command(OUTPUT "${program}"
    COMMAND "${FUZZ_COMPILER}" ${sanitizers} ${objects} ${archives}
      -Wl,--allow-multiple-definition -lelf -lfmt -lkmod -ltomlplusplus -lxxhash -lz -o "${program}"
    DEPENDS ${objects} ${fuzzer_TARGETS}
    VERBATIM)
  add_custom_target(fuzz_${name} ALL DEPENDS "${program}")

  # Seeds are given as files, since libFuzzer would write into a folder.
  list(JOIN fuzzer_SEEDS "," seeds)
  set(options -max_len=2048 -verbosity=0 -print_funcs=0)
  if(seeds)
    list(APPEND options "-seed_inputs=${seeds}")
  endif()
  math(EXPR long "${fuzzer_RUNS} * 30")
  add_test(NAME fuzz.${name} COMMAND "${program}" ${options} -seed=1 -runs=${fuzzer_RUNS})
  add_test(NAME fuzz.${name}_long COMMAND "${program}" ${options} -seed=2 -runs=${long})
  set_tests_properties(fuzz.${name}_long PROPERTIES LABELS slow)
endfunction()

file(GLOB detection CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/analyzer/engines/trace/detect/*.cpp")
lockgap_fuzzer(log RUNS 2000
  SOURCES analyzer/engines/trace/log/log.cpp ${detection}
  TARGETS trace_recording lockgap_trace lockgap_finding lockgap_summary lockgap_support)

# Without detection, which is far slower.
lockgap_fuzzer(log_reader RUNS 20000
  SOURCES analyzer/engines/trace/log/log.cpp
  SEEDS "${PROJECT_SOURCE_DIR}/test/formats/log-1.bin"
  TARGETS lockgap_support)

lockgap_fuzzer(site_table RUNS 10000
  SOURCES analyzer/engines/trace/log/site_table.cpp
  SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/site_table.json"
  TARGETS lockgap_summary lockgap_support)

file(GLOB profiles "${PROJECT_SOURCE_DIR}/workloads/profiles/*.toml")
lockgap_fuzzer(profile RUNS 20000
  SOURCES analyzer/kernel/targets/profile.cpp analyzer/kernel/modules/module_file.cpp
  SEEDS ${profiles}
  TARGETS lockgap_support)

# Never built: it gives clang-tidy a compile command for each file.
add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL
  log_fuzzer.cpp log_reader_fuzzer.cpp profile_fuzzer.cpp site_table_fuzzer.cpp)
