# The target gpureport as libgpureport.so, from gpureport_objects.
add_library(gpureport SHARED)
# A line passes through a small function in each of five folders; inlining across them is worth a
# tenth of the time. The objects keep their plain code too, so that the tests link quickly.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  target_compile_options(gpureport_objects PRIVATE -flto -ffat-lto-objects -fno-plt)
  target_link_options(gpureport PRIVATE -flto=auto)
endif()
target_link_libraries(gpureport PRIVATE $<BUILD_INTERFACE:gpureport_objects>)
set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/gpureport.map")
target_link_options(gpureport PRIVATE "LINKER:--version-script=${version_script}"
                    "LINKER:-z,relro" "LINKER:-Bsymbolic-functions")
set_target_properties(gpureport PROPERTIES LINK_DEPENDS "${version_script}"
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The project that took us in installs its programs, and they need the library.
if(NOT GPUREPORT_INSTALL)
  install(TARGETS gpureport LIBRARY NAMELINK_SKIP)
endif()
