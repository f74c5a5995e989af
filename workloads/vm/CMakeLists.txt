find_package(tomlplusplus REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockgap_vm STATIC ${sources})
target_link_libraries(lockgap_vm PUBLIC lockgap_support PRIVATE tomlplusplus::tomlplusplus elf)
