find_package(tomlplusplus REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockgap_support STATIC ${sources})
target_link_libraries(lockgap_support PUBLIC fmt::fmt tomlplusplus::tomlplusplus)
