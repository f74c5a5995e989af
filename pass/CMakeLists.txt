find_package(LLVM ${LLVM_MAJOR}.1 REQUIRED CONFIG HINTS /usr/lib/llvm-${LLVM_MAJOR})

# What both plugins need: the names of fields, and what the table says about each call.
add_library(lockgap_marking STATIC
  callback_slots.cpp
  caller_names.cpp
  debug_types.cpp
  field_names.cpp
  marking.cpp
  notes.cpp
  object_values.cpp
  pointer_origins.cpp
  ring_steps.cpp
  selection.cpp
  source_files.cpp
  value_traits.cpp
  wait_loops.cpp)
target_include_directories(lockgap_marking SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockgap_marking PUBLIC lockgap_knowledge)
target_precompile_headers(lockgap_marking PRIVATE
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)
# gcc takes the operator new of LLVM's values for a mismatch once it is inlined.
target_compile_options(lockgap_marking PUBLIC -O1 -Wno-mismatched-new-delete)
set_target_properties(lockgap_marking PROPERTIES POSITION_INDEPENDENT_CODE ON)

function(lockgap_plugin target name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE lockgap_marking)
  target_precompile_headers(${target} REUSE_FROM lockgap_marking)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} DEFINE_SYMBOL ""
    LIBRARY_OUTPUT_DIRECTORY "${LOCKGAP_RESOURCE_DIR}")
endfunction()

lockgap_plugin(lockgap_pass lockgap-pass
  hooks.cpp lowering.cpp plugin.cpp site_table.cpp state_flags.cpp)
lockgap_plugin(lockgap_scan_pass lockgap-scan
  summary/alias_graph.cpp summary/inlining.cpp summary/lock_names.cpp summary/plugin.cpp
  summary/steps.cpp summary/texts.cpp summary/values.cpp)
target_link_libraries(lockgap_scan_pass PRIVATE lockgap_summary)
lockgap_without_sanitizer(address
  lockgap_marking lockgap_pass lockgap_scan_pass lockgap_knowledge lockgap_summary)

file(CONFIGURE OUTPUT "${LOCKGAP_RESOURCE_DIR}/llvm-version" CONTENT "${LLVM_MAJOR}\n")
lockgap_resources(. lockgap-cc)
lockgap_resources(include/asm include/asm/barrier.h)
lockgap_resources(include/lockgap include/lockgap/clang-config.h include/lockgap/must-hold.h)
lockgap_resources(include/scan/linux include/scan/linux/lockdep.h)
