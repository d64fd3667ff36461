cmake_minimum_required(VERSION 3.22)
project(reckon VERSION 0.3.0 LANGUAGES C
        DESCRIPTION "Better answers from a language model, by searching over its thoughts")
include(GNUInstallDirs)

option(RECKON_WERROR "Treat warnings as errors" OFF)
option(RECKON_TESTS "Build the unit tests" OFF)
option(RECKON_FUZZ "Build the fuzz targets for libFuzzer, with Clang" OFF)
option(RECKON_BUNDLE_GLIB "Put GLib in the wheel" OFF)
set(RECKON_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
set(LLAMA_PREFIX "" CACHE PATH "Where scripts/setup has put libllama and its helpers")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_compile_definitions(_GNU_SOURCE RECKON_VERSION="${PROJECT_VERSION}"
                        RECKON_LIB_FROM_BIN="${lib_from_bin}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    -Wno-unused-parameter -Wno-missing-field-initializers
                    $<$<BOOL:${RECKON_WERROR}>:-Werror>)
if(RECKON_SANITIZE)
  add_compile_options(-fsanitize=${RECKON_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RECKON_SANITIZE})
endif()

if(RECKON_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  add_compile_definitions(RECKON_CHECKED)
endif()
if(RECKON_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(SKBUILD AND NOT LLAMA_PREFIX) # `pip install` builds libllama too
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup --portable --no-install --no-build
                  COMMAND_ERROR_IS_FATAL ANY)
  set(LLAMA_PREFIX ${PROJECT_SOURCE_DIR}/.deps/llama-portable)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libcurl>=7.85 jansson yaml-0.1 sqlite3>=3.37
                  zlib gmp mpfr>=4 libseccomp libgit2>=1.5 libarchive expat libxml-2.0
                  icu-uc)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.72)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(MPC_LIBRARY mpc REQUIRED)

# `reckon learn` loads liblinear on first use, in the release whose header it was built with.
find_library(LINEAR_LIBRARY linear REQUIRED)
find_path(LINEAR_INCLUDE linear.h PATH_SUFFIXES liblinear REQUIRED)
file(REAL_PATH ${LINEAR_LIBRARY} linear_file)
string(REGEX MATCH "liblinear\\.so(\\.[0-9]+)?" linear_file ${linear_file})
set_source_files_properties(src/learn/ridge.c PROPERTIES INCLUDE_DIRECTORIES ${LINEAR_INCLUDE}
                            COMPILE_DEFINITIONS LIBLINEAR_FILE="${linear_file}")

# Compiles the files of the folders that follow NAME, other than C, into the table NAME, in NAME.c.
function(embed name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE folders)
  list(TRANSFORM folders APPEND /* OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  list(FILTER files EXCLUDE REGEX "\\.[ch]$")
  string(MD5 listing "${files}") # in the command, so that it runs again when a file is removed
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} "-DFOLDERS=${folders}" -DNAME=${name} -DLISTING=${listing}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} cmake/embed.cmake
    VERBATIM)
endfunction()
embed(task_files tasks src/kinds)
embed(web_files web)

# Each src/graphs/ops/NAME.c defines NAME_operation. This writes the list of them.
file(GLOB operations CONFIGURE_DEPENDS src/graphs/ops/*.c)
list(TRANSFORM operations REPLACE "^.*/([^/]*)\\.c$" "\\1_operation")
list(JOIN operations ", " operation_names)
list(JOIN operations ", &" operation_addresses)
file(CONFIGURE OUTPUT operations.c CONTENT [[#include "graphs/operation.h"
extern const Operation ${operation_names};
const Operation *const all_operations[] = {&${operation_addresses}, NULL};
]])

set(program_folders "/src/(frontend|server|mcp|cli)/")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
set(core_sources ${sources})
list(FILTER core_sources EXCLUDE REGEX "(${program_folders}|/src/(kernels|model/local)/)[^/]*$")
# These files of src/frontend are the library's side of its private headers.
set(private_functions "/src/frontend/(library|machine_[a-z]*)\\.c$")
set(private_sources ${sources})
list(FILTER private_sources INCLUDE REGEX ${private_functions})
add_library(core OBJECT ${core_sources} ${private_sources} task_files.c web_files.c
                        ${PROJECT_BINARY_DIR}/operations.c)
target_include_directories(core PUBLIC include src)
target_link_libraries(core PUBLIC PkgConfig::GLIB PkgConfig::LIBRARIES Threads::Threads m
                                  ${CMAKE_DL_LIBS} ${CSV_LIBRARY} ${MPC_LIBRARY})

add_library(libreckon SHARED)
target_link_libraries(libreckon PRIVATE core)
target_include_directories(libreckon INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set(exported ${PROJECT_SOURCE_DIR}/src/api/exported.map)
target_link_options(libreckon PRIVATE -Wl,--version-script=${exported})
set_target_properties(libreckon PROPERTIES OUTPUT_NAME reckon EXPORT_NAME reckon SOVERSION 0
                                           VERSION ${PROJECT_VERSION} LINK_DEPENDS ${exported})

set(program_sources ${sources})
list(FILTER program_sources INCLUDE REGEX "${program_folders}[^/]*$")
list(FILTER program_sources EXCLUDE REGEX "/cli/main\\.c$|${private_functions}")
add_library(program OBJECT ${program_sources})
target_link_libraries(program PUBLIC core PkgConfig::MICROHTTPD)
add_executable(reckon src/cli/main.c)
target_link_libraries(reckon PRIVATE program core)

include(cmake/kernels.cmake)
include(cmake/in_process.cmake)
include(cmake/python.cmake)
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(RECKON_TESTS OR RECKON_FUZZ)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
endif()
