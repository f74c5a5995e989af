find_package(nlohmann_json REQUIRED)

add_library(lockgap_report STATIC json.cpp text.cpp)
target_link_libraries(lockgap_report
  PUBLIC lockgap_finding
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
