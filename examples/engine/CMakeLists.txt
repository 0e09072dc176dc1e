cmake_minimum_required(VERSION 3.22)
project(engine C)

# Uses an installed gpureport, or builds one from a git URL given as -DGPUREPORT_GIT=URL.
if(GPUREPORT_GIT)
  include(FetchContent)
  FetchContent_Declare(gpureport GIT_REPOSITORY "${GPUREPORT_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(gpureport)
else()
  find_package(gpureport 1.0 REQUIRED)
endif()

add_executable(engine engine.c)
target_link_libraries(engine PRIVATE gpureport::gpureport)

include(GNUInstallDirs)
set_target_properties(engine PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS engine)
