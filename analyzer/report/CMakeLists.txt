find_package(nlohmann_json REQUIRED)

add_library(lockgap_report STATIC
  exploration_text.cpp json.cpp rules.cpp text.cpp warnings.cpp wording.cpp)
target_link_libraries(lockgap_report
  PUBLIC lockgap_finding
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
