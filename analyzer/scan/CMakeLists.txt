file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockgap_scan STATIC ${sources})
target_link_libraries(lockgap_scan PUBLIC lockgap_finding PRIVATE lockgap_knowledge z3)
