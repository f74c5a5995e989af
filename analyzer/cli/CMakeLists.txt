find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lockgap ${sources})
target_link_libraries(lockgap PRIVATE
  lockgap_detect lockgap_explore lockgap_project lockgap_report lockgap_scan lockgap_sources lockgap_vm
  CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(lockgap PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${LOCKGAP_BIN_DIR}")
install(TARGETS lockgap)

# Optimising CLI11 fully is slow and gains nothing. With -O0, though, the linker would hand these
# files' copies of std::string's members to the whole program.
set_source_files_properties(command_line.cpp options.cpp PROPERTIES
  COMPILE_OPTIONS -O1
  COMPILE_DEFINITIONS "LOCKGAP_VERSION=\"${PROJECT_VERSION}\"")
