lockgap_unit_tests(base lockgap_finding lockgap_knowledge)
target_compile_definitions(base_tests PRIVATE "OWN_RULES=\"${PROJECT_SOURCE_DIR}/analyzer/base/knowledge/rules\"")
