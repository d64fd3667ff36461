# The parts of llama.cpp that Reckon links: libllama, ggml, and a few helpers of llama.cpp's own
# tools. scripts/setup builds this and installs the component "reckon" as a prefix for LLAMA_PREFIX.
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

foreach(backend IN LISTS GGML_AVAILABLE_BACKENDS)
  if(backend MATCHES "^ggml-cpu" AND TARGET ${backend})
    target_compile_options(${backend} PRIVATE
                           "$<$<COMPILE_LANGUAGE:C,CXX>:-include${PROJECT_SOURCE_DIR}/amx_memory.h>")
  endif()
endforeach()

# The Jinja engine, the converter of schemas, and the fitting of a model to a GPU's memory. Upstream
# has them only inside a large library for its own tools. A user of this one links with
# --gc-sections, which drops the functions that need the rest of that library.
file(GLOB helpers ${SOURCE}/common/jinja/*.cpp ${SOURCE}/common/json-schema*.cpp)
foreach(name common fit json log trie unicode)
  list(APPEND helpers ${SOURCE}/common/${name}.cpp)
endforeach()
add_library(llama-helpers STATIC ${helpers})
# -O1 is quicker to build, and a prompt takes microseconds.
target_compile_options(llama-helpers PRIVATE -O1)

# The parsers of tool calls. They are many small files with the same large headers, and build
# several times sooner as one file with no optimisation.
file(GLOB parsers ${SOURCE}/common/chat*.cpp ${SOURCE}/common/peg-parser.cpp
                  ${SOURCE}/common/parsers/*.cpp)
list(FILTER parsers EXCLUDE REGEX "chat-tts[^/]*$")
add_library(llama-parsers STATIC ${parsers})
target_compile_options(llama-parsers PRIVATE -O0)
set_target_properties(llama-parsers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

foreach(library llama-helpers llama-parsers)
  target_include_directories(${library} PRIVATE ${SOURCE}/common ${SOURCE}/vendor)
  target_compile_features(${library} PRIVATE cxx_std_17)
  target_compile_options(${library} PRIVATE -ffunction-sections -fdata-sections)
  set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${library} PRIVATE llama)
endforeach()

set(built ${PROJECT_BINARY_DIR}/bin)
if(SERVER)
  add_custom_target(server ALL DEPENDS llama-server)
  install(PROGRAMS ${built}/llama-server DESTINATION bin COMPONENT reckon)
endif()
install(DIRECTORY ${built}/ DESTINATION lib COMPONENT reckon FILES_MATCHING PATTERN "*.so*")
install(TARGETS llama-helpers llama-parsers DESTINATION lib COMPONENT reckon)
install(DIRECTORY ${SOURCE}/include/ ${SOURCE}/ggml/include/ ${SOURCE}/common
        DESTINATION include COMPONENT reckon FILES_MATCHING PATTERN "*.h")
foreach(name ggml-backend-impl ggml-impl ggml-cpu/ggml-cpu-impl ggml-cpu/traits)
  install(FILES ${SOURCE}/ggml/src/${name}.h DESTINATION include COMPONENT reckon)
endforeach()
install(FILES ${SOURCE}/LICENSE DESTINATION share/llama.cpp COMPONENT reckon)
