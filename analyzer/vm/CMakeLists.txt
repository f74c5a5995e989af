lockgap_library(vm . devices)
target_link_libraries(lockgap_vm PUBLIC lockgap_finding lockgap_fuzz lockgap_kernel)
# It only waits for QEMU.
target_compile_options(lockgap_vm PRIVATE -O1)
