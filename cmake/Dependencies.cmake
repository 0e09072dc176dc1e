find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GPUREPORT_DEPENDENCIES REQUIRED IMPORTED_TARGET
                  libpcre2-8 yaml-0.1 sqlite3 libpq json-c>=0.15 zlib libzstd libutf8proc expat)
if(GPUREPORT_CLI)
  pkg_check_modules(GPUREPORT_CURL REQUIRED IMPORTED_TARGET libcurl)
endif()
