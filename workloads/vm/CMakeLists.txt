file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockgap_vm STATIC ${sources})
target_link_libraries(lockgap_vm PUBLIC lockgap_finding PRIVATE elf)
lockgap_resources(. own-build)
