lockgap_library(search search)

lockgap_library(explore . process x86)
target_link_libraries(lockgap_explore PUBLIC lockgap_search lockgap_finding PRIVATE Zydis dw LLVMDemangle)
target_include_directories(lockgap_explore SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_source_files_properties(process/tracking.cpp PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)

# It needs no C++ library, and must not bring one into a C program. A system call keeps the vector
# registers, and part of this stands in for one.
file(GLOB preload CONFIGURE_DEPENDS preload/*.cpp)
add_library(lockgap_preload MODULE ${preload})
target_compile_options(lockgap_preload PRIVATE
  -fno-exceptions -fno-builtin -fvisibility=hidden -ftls-model=initial-exec -mgeneral-regs-only)
set_target_properties(lockgap_preload PROPERTIES PREFIX "" OUTPUT_NAME lockgap-explore
  UNITY_BUILD OFF LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY "${LOCKGAP_RESOURCE_DIR}")
target_link_options(lockgap_preload PRIVATE -Wl,--as-needed)
lockgap_without_sanitizer(all lockgap_preload)
