find_package(cereal REQUIRED)

add_library(lockgap_summary STATIC encoding.cpp)
target_link_libraries(lockgap_summary PUBLIC cereal::cereal xxhash)
set_target_properties(lockgap_summary PROPERTIES POSITION_INDEPENDENT_CODE ON)
