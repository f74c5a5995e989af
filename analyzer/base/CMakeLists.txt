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
# Its rules run once, and optimising their initialisers further would take longer than all the rest.
target_compile_options(lockgap_knowledge PRIVATE -O1)

set_target_properties(lockgap_knowledge lockgap_summary PROPERTIES POSITION_INDEPENDENT_CODE ON)
