cmake_minimum_required(VERSION 3.20)
project(reckon VERSION 0.1.0 LANGUAGES C)

option(RECKON_WERROR "Treat warnings as errors" OFF)
option(RECKON_TESTS "Build the unit tests" OFF)
set(RECKON_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
set(LLAMA_PREFIX "" CACHE PATH "Where libllama is installed, if not in a standard place")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE RECKON_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-unused-parameter -Wno-missing-field-initializers
                    $<$<BOOL:${RECKON_WERROR}>:-Werror>)
if(RECKON_SANITIZE)
  add_compile_options(-fsanitize=${RECKON_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RECKON_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libcurl>=7.85 jansson yaml-0.1 sqlite3>=3.35)

file(GLOB_RECURSE task_files CONFIGURE_DEPENDS tasks/*.yaml)
add_custom_command(
  OUTPUT builtin_files.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/tasks -DOUTPUT=builtin_files.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_tasks.cmake
  DEPENDS ${task_files} cmake/embed_tasks.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|model/local)/[^/]*$")
add_library(core OBJECT ${core_sources} builtin_files.c)
target_include_directories(core PUBLIC include src)
target_link_libraries(core PUBLIC PkgConfig::GLIB PkgConfig::LIBRARIES Threads::Threads m
                                  ${CMAKE_DL_LIBS})

add_library(libreckon SHARED)
target_link_libraries(libreckon PRIVATE core)
target_include_directories(libreckon INTERFACE include)
set_target_properties(libreckon PROPERTIES OUTPUT_NAME reckon VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(reckon ${cli_sources})
target_link_libraries(reckon PRIVATE core)

# Looked up afresh each time, so that a new LLAMA_PREFIX takes effect.
find_path(llama_headers llama.h HINTS ${LLAMA_PREFIX} PATH_SUFFIXES include NO_CACHE)
foreach(name llama ggml ggml-base)
  find_library(library_${name} ${name} HINTS ${LLAMA_PREFIX} PATH_SUFFIXES lib lib64 NO_CACHE)
  list(APPEND llama_libraries ${library_${name}})
endforeach()
if(llama_headers AND NOT llama_libraries MATCHES NOTFOUND)
  file(GLOB local_sources CONFIGURE_DEPENDS src/model/local/*.c)
  add_library(reckon-llama MODULE ${local_sources} src/base/error.c src/base/monitor.c
                                  src/base/text.c src/model/request.c)
  target_include_directories(reckon-llama PRIVATE src)
  target_include_directories(reckon-llama SYSTEM PRIVATE ${llama_headers})
  target_link_libraries(reckon-llama PRIVATE PkgConfig::GLIB Threads::Threads m ${llama_libraries})
  set_target_properties(reckon-llama PROPERTIES PREFIX "")
else()
  message(STATUS "libllama was not found: this build will reach models over HTTP only")
endif()

if(RECKON_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
