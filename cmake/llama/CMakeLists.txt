# The parts of llama.cpp that Reckon links: libllama, ggml, the Jinja engine and the converter of
# schemas. scripts/setup builds this and installs the component "reckon" as a prefix for LLAMA_PREFIX.
cmake_minimum_required(VERSION 3.22)
project(llama-for-reckon LANGUAGES C CXX)

set(SOURCE "" CACHE PATH "llama.cpp's source")
option(PORTABLE "Build every CPU variant, to be picked at run time" OFF)
option(SERVER "Build llama-server too" OFF)

set(BUILD_SHARED_LIBS ON CACHE BOOL "")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PORTABLE)
  set(GGML_NATIVE OFF CACHE BOOL "")
  set(GGML_BACKEND_DL ON CACHE BOOL "")
  set(GGML_CPU_ALL_VARIANTS ON CACHE BOOL "")
endif()
foreach(part COMMON TOOLS SERVER)
  set(LLAMA_BUILD_${part} ${SERVER} CACHE BOOL "" FORCE)
endforeach()
set(LLAMA_OPENSSL OFF CACHE BOOL "")
set(LLAMA_USE_PREBUILT_UI OFF CACHE BOOL "") # it would be downloaded
add_subdirectory(${SOURCE} llama.cpp EXCLUDE_FROM_ALL)

# Upstream has those two only inside its large library of helpers for its own tools.
file(GLOB jinja_sources ${SOURCE}/common/jinja/*.cpp ${SOURCE}/common/json-schema*.cpp)
add_library(llama-jinja STATIC ${jinja_sources} ${SOURCE}/common/json.cpp
                               ${SOURCE}/common/trie.cpp ${SOURCE}/common/unicode.cpp)
target_include_directories(llama-jinja PRIVATE ${SOURCE}/common ${SOURCE}/vendor)
target_compile_features(llama-jinja PRIVATE cxx_std_17)
target_compile_options(llama-jinja PRIVATE -O1) # quicker to build, and a prompt takes microseconds
set_target_properties(llama-jinja PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(llama-jinja PRIVATE llama)

set(built ${PROJECT_BINARY_DIR}/bin)
if(SERVER)
  add_custom_target(server ALL DEPENDS llama-server)
  install(PROGRAMS ${built}/llama-server DESTINATION bin COMPONENT reckon)
endif()
install(DIRECTORY ${built}/ DESTINATION lib COMPONENT reckon FILES_MATCHING PATTERN "*.so*")
install(TARGETS llama-jinja DESTINATION lib COMPONENT reckon)
install(DIRECTORY ${SOURCE}/include/ ${SOURCE}/ggml/include/ ${SOURCE}/common/jinja
        DESTINATION include COMPONENT reckon FILES_MATCHING PATTERN "*.h")
install(FILES ${SOURCE}/common/json.h ${SOURCE}/common/json-schema.h
              ${SOURCE}/common/json-schema-to-grammar.h DESTINATION include/jinja COMPONENT reckon)
install(FILES ${SOURCE}/LICENSE DESTINATION share/llama.cpp COMPONENT reckon)
