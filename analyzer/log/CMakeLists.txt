find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

add_library(lockgap_log STATIC log.cpp module_search.cpp site_table.cpp)
target_link_libraries(lockgap_log
  PUBLIC lockgap_finding
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB ${ELF_LIBRARY})
