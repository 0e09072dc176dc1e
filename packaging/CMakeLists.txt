include(CMakePackageConfigHelpers)

install(TARGETS gpureport EXPORT gpureport LIBRARY COMPONENT runtime NAMELINK_COMPONENT dev
        ARCHIVE COMPONENT dev)
install(DIRECTORY ../libgpureport/include/gpureport TYPE INCLUDE COMPONENT dev)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gpureport")
install(EXPORT gpureport NAMESPACE gpureport:: FILE gpureport-config.cmake
        DESTINATION "${cmake_folder}" COMPONENT dev)
write_basic_package_version_file(gpureport-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpureport-config-version.cmake"
        DESTINATION "${cmake_folder}" COMPONENT dev)

# Every path is relative to the file that holds it, so "cmake --install --prefix" can move them.
file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH lib_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(JOIN GPUREPORT_STATIC_LIBS " " static_libs)
configure_file(gpureport.pc.in gpureport.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpureport.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT dev)

if(GPUREPORT_CLI)
  set_target_properties(gpureport_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
  install(TARGETS gpureport_cli RUNTIME COMPONENT cli)
  install(FILES completion/gpureport.bash RENAME gpureport
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" COMPONENT cli)
  install(FILES completion/gpureport.zsh RENAME _gpureport
          DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions" COMPONENT cli)
  install(FILES ../docs/report.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/gpureport"
          COMPONENT cli)
  install(DIRECTORY ../sql DESTINATION "${CMAKE_INSTALL_DATADIR}/gpureport" COMPONENT cli)
  install(DIRECTORY ../docs/ TYPE DOC COMPONENT cli)
endif()

function(gpureport_man_page page source component)
  add_custom_command(OUTPUT ${page} COMMAND "${GPUREPORT_SCDOC}" < "${source}" > ${page}
                     DEPENDS "${source}")
  target_sources(gpureport_manual PRIVATE ${page})
  string(REGEX MATCH "[0-9]$" chapter ${page})
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${page}"
          DESTINATION "${CMAKE_INSTALL_MANDIR}/man${chapter}" COMPONENT ${component})
endfunction()

find_program(GPUREPORT_SCDOC scdoc)
if(GPUREPORT_SCDOC)
  set(man "${CMAKE_CURRENT_SOURCE_DIR}/man")
  add_custom_target(gpureport_manual ALL)
  gpureport_man_page(gpureport.3 "${man}/gpureport.3.scd" dev)
  gpureport_man_page(gpureport-section.3 "${man}/gpureport-section.3.scd" dev)
  if(GPUREPORT_CLI AND NOT CMAKE_CROSSCOMPILING)
    set(filled "${CMAKE_CURRENT_BINARY_DIR}/gpureport.1.scd")
    add_custom_command(
      OUTPUT "${filled}"
      COMMAND sh "${man}/fill-in.sh" $<TARGET_FILE:gpureport_cli> "${man}/gpureport.1.scd" > "${filled}"
      DEPENDS gpureport_cli "${man}/fill-in.sh" "${man}/gpureport.1.scd")
    gpureport_man_page(gpureport.1 "${filled}" cli)
    gpureport_man_page(gpureport-formats.5 "${man}/gpureport-formats.5.scd" cli)
  endif()
else()
  message(STATUS "Leaving out the man pages: scdoc was not found")
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
