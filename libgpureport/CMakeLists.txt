file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c "${PROJECT_SOURCE_DIR}/sections/*.c")

# The unit tests and fuzzers link these objects to reach what the shared library hides.
add_library(gpureport_objects OBJECT ${sources})
target_include_directories(gpureport_objects PUBLIC include . "${PROJECT_SOURCE_DIR}")
target_link_libraries(gpureport_objects PUBLIC PkgConfig::GPUREPORT_DEPENDENCIES Threads::Threads
                      m ${CMAKE_DL_LIBS})
set_source_files_properties(report/call.c PROPERTIES
                            COMPILE_DEFINITIONS GPUREPORT_VERSION="${PROJECT_VERSION}")
include(render/html/assets.cmake)
gpureport_embed(gpureport_objects collector_script "${CMAKE_CURRENT_SOURCE_DIR}/collect.sh")

include(${PROJECT_SOURCE_DIR}/cmake/${GPUREPORT_LIBRARY_KIND}Library.cmake)
add_library(gpureport::gpureport ALIAS gpureport)
target_include_directories(gpureport INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(gpureport PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
                      ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
