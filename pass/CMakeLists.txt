find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

add_library(lockgap_pass MODULE
  callback_slots.cpp
  caller_names.cpp
  debug_types.cpp
  field_names.cpp
  hooks.cpp
  lowering.cpp
  marking.cpp
  notes.cpp
  object_values.cpp
  plugin.cpp
  pointer_origins.cpp
  ring_steps.cpp
  selection.cpp
  site_table.cpp
  source_files.cpp
  state_flags.cpp
  value_traits.cpp
  wait_loops.cpp)
target_include_directories(lockgap_pass SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockgap_pass PRIVATE lockgap_knowledge)
target_precompile_headers(lockgap_pass PRIVATE
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)
# gcc takes the operator new of LLVM's values for a mismatch once it is inlined.
target_compile_options(lockgap_pass PRIVATE -O1 -Wno-mismatched-new-delete)
set_target_properties(lockgap_pass PROPERTIES
  PREFIX "" OUTPUT_NAME lockgap-pass LIBRARY_OUTPUT_DIRECTORY "${LOCKGAP_RESOURCE_DIR}")

lockgap_resources(. lockgap-cc)
lockgap_resources(include/asm include/asm/barrier.h)
lockgap_resources(include/lockgap include/lockgap/clang-config.h)
