file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c "${PROJECT_SOURCE_DIR}/sections/*.c")

# The unit tests and fuzzers link these objects to reach what the shared library hides.
add_library(gpureport_objects OBJECT ${sources})
target_include_directories(gpureport_objects PUBLIC include . "${PROJECT_SOURCE_DIR}")
target_link_libraries(gpureport_objects PUBLIC PkgConfig::GPUREPORT_DEPENDENCIES Threads::Threads
                      m ${CMAKE_DL_LIBS})
set_source_files_properties(report/handle.c PROPERTIES
                            COMPILE_DEFINITIONS GPUREPORT_VERSION="${PROJECT_VERSION}")
include(render/html/assets.cmake)

add_library(gpureport SHARED)
# A line passes through a small function in each of five folders; inlining across them is worth a
# tenth of the time. The objects keep their plain code too, so that the tests link quickly.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "^Rel")
  target_compile_options(gpureport_objects PRIVATE -flto -ffat-lto-objects -fno-plt)
  target_link_options(gpureport PRIVATE -flto=auto)
endif()
add_library(gpureport::gpureport ALIAS gpureport)
target_link_libraries(gpureport PRIVATE $<BUILD_INTERFACE:gpureport_objects>)
target_include_directories(gpureport INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/gpureport.map")
target_link_options(gpureport PRIVATE "LINKER:--version-script=${version_script}"
                    "LINKER:-z,relro" "LINKER:-Bsymbolic-functions")
set_target_properties(gpureport PROPERTIES LINK_DEPENDS "${version_script}"
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
