find_package(cereal REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(UTF8CPP_INCLUDE_DIR utf8cpp/utf8.h REQUIRED)

lockgap_library(support support)
target_link_libraries(lockgap_support
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

lockgap_library(summary summary)
target_link_libraries(lockgap_summary PUBLIC cereal::cereal xxhash)

lockgap_library(finding finding)
target_link_libraries(lockgap_finding PUBLIC lockgap_summary lockgap_support)

lockgap_library(knowledge knowledge)
target_link_libraries(lockgap_knowledge PUBLIC lockgap_support)
file(GLOB rules CONFIGURE_DEPENDS knowledge/rules/*.toml)
lockgap_resources(knowledge ${rules})

set_target_properties(lockgap_knowledge lockgap_summary lockgap_support
  PROPERTIES POSITION_INDEPENDENT_CODE ON)

# clang cannot load a plugin that was built with AddressSanitizer, so plugins get copies without it.
if(SANITIZE)
  lockgap_library(plugin_base knowledge summary support)
  target_link_libraries(lockgap_plugin_base
    PUBLIC cereal::cereal fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus xxhash)
  set_target_properties(lockgap_plugin_base PROPERTIES POSITION_INDEPENDENT_CODE ON)
  lockgap_without_sanitizer(address lockgap_plugin_base)
else()
  add_library(lockgap_plugin_base INTERFACE)
  target_link_libraries(lockgap_plugin_base INTERFACE lockgap_knowledge lockgap_summary)
endif()
