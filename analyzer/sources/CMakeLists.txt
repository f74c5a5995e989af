find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockgap_sources STATIC ${sources})
target_link_libraries(lockgap_sources
  PUBLIC lockgap_summary lockgap_vm
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
lockgap_resources(. scan.config)
