find_package(nlohmann_json REQUIRED)

add_library(lockgap_report STATIC
  exploration_text.cpp html.cpp json.cpp json_reader.cpp mail.cpp rules.cpp sarif.cpp text.cpp
  warnings.cpp wording.cpp)
# Optimising the JSON library any further is slow, and gains little.
set_source_files_properties(json_reader.cpp sarif.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(sarif.cpp PROPERTIES
  COMPILE_DEFINITIONS "LOCKGAP_VERSION=\"${PROJECT_VERSION}\"")
lockgap_resources(. page.html)
target_link_libraries(lockgap_report
  PUBLIC lockgap_finding
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
