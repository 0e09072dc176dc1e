file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

add_executable(gpureport_cli ${sources})
target_link_libraries(gpureport_cli PRIVATE gpureport PkgConfig::GPUREPORT_CURL)
set_target_properties(gpureport_cli PROPERTIES
                      ENABLE_EXPORTS ON # for plugins, where the library is static
                      OUTPUT_NAME gpureport RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
