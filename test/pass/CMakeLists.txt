file(GLOB topics CONFIGURE_DEPENDS *.c)
set(wrapper "${LOCKGAP_RESOURCE_DIR}/lockgap-cc")
foreach(topic IN LISTS topics)
  cmake_path(GET topic STEM name)
  add_test(NAME pass.${name}
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" "${wrapper}" "${topic}")
endforeach()
add_test(NAME pass.wrapper COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/wrapper.sh" "${wrapper}")
