lockgap_library(kernel . debian kbuild modules small sources targets)
target_link_libraries(lockgap_kernel PUBLIC lockgap_knowledge lockgap_support PRIVATE elf kmod)
# It only waits for other programs.
target_compile_options(lockgap_kernel PRIVATE -O1)
lockgap_resources(. kbuild/own-build sources/scan.config)
lockgap_resources(kernels small/guest.config small/arm64.config small/x86_64.config)
