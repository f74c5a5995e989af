find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(UTF8CPP_INCLUDE_DIR utf8cpp/utf8.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockgap_support STATIC ${sources})
target_link_libraries(lockgap_support PUBLIC fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
