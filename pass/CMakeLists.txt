# What both plugins need: the names of fields, what the knowledge says about each call, and summaries.
lockgap_library(marking common summarize)
target_include_directories(lockgap_marking SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockgap_marking PUBLIC lockgap_plugin_base)
# gcc takes the operator new of LLVM's values for a mismatch once it is inlined.
target_compile_options(lockgap_marking PUBLIC -O1 -Wno-mismatched-new-delete)
set_target_properties(lockgap_marking PROPERTIES POSITION_INDEPENDENT_CODE ON)

function(lockgap_plugin target name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} MODULE ${sources})
  target_link_libraries(${target} PRIVATE lockgap_marking)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} DEFINE_SYMBOL ""
    LIBRARY_OUTPUT_DIRECTORY "${LOCKGAP_RESOURCE_DIR}")
endfunction()

lockgap_plugin(lockgap_pass lockgap-pass instrument fuzz)
lockgap_plugin(lockgap_scan_pass lockgap-scan scan)
lockgap_without_sanitizer(address lockgap_marking lockgap_pass lockgap_scan_pass)

file(CONFIGURE OUTPUT "${LOCKGAP_RESOURCE_DIR}/llvm-version" CONTENT "${LLVM_MAJOR}\n")
lockgap_resources(. lockgap-cc)
lockgap_resources(include/asm overlay/asm/barrier.h)
lockgap_resources(include/lockgap
  overlay/lockgap/clang-config.h overlay/lockgap/kernel-series.h overlay/lockgap/must-hold.h)
lockgap_resources(include/scan/linux overlay/scan/linux/lockdep.h)
