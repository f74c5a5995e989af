find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lockgap ${sources})
target_link_libraries(lockgap PRIVATE
  lockgap_check lockgap_explore lockgap_fuzz lockgap_project lockgap_report lockgap_scan lockgap_vm
  CLI11::CLI11)
target_compile_definitions(lockgap PRIVATE "LOCKGAP_VERSION=\"${PROJECT_VERSION}\"")
# Optimising CLI11 fully is slow and gains nothing. With -O0, though, the linker would hand this
# target's copies of std::string's members to the whole program.
target_compile_options(lockgap PRIVATE -O1)
set_target_properties(lockgap PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${LOCKGAP_BIN_DIR}")
install(TARGETS lockgap)
