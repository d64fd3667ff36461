# The in-process back end, as a module of its own, where LLAMA_PREFIX has what it needs.
if(NOT EXISTS ${LLAMA_PREFIX}/lib/libllama-parsers.a)
  message(STATUS "libllama was not found: this build will reach models over HTTP only")
  return()
endif()

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_library(llama INTERFACE)
target_include_directories(llama SYSTEM INTERFACE ${LLAMA_PREFIX}/include)
foreach(file libllama-parsers.a libllama-helpers.a libllama.so libggml.so libggml-base.so)
  target_link_libraries(llama INTERFACE ${LLAMA_PREFIX}/lib/${file})
endforeach()
target_link_options(llama INTERFACE -Wl,--gc-sections)

file(GLOB local_sources CONFIGURE_DEPENDS src/model/local/*.c src/model/local/*.cpp)
add_library(local OBJECT ${local_sources})
target_include_directories(local PUBLIC src)
target_link_libraries(local PUBLIC llama kernels PkgConfig::GLIB PkgConfig::LIBRARIES
                                   Threads::Threads m ${CMAKE_DL_LIBS})

set(shared_sources base/chat_message.c base/error.c base/fence.c base/json.c base/json_exact.c
                   base/log.c base/monitor.c
                   base/pattern.c base/processors.c base/text.c model/chat/chat_body.c model/chat/flatten_chat.c
                   model/reasoning.c model/stream_relay.c model/request.c model/chat/tool_text.c)
list(TRANSFORM shared_sources PREPEND src/)
add_library(reckon-llama MODULE ${shared_sources})
target_link_libraries(reckon-llama PRIVATE local)
set_target_properties(reckon-llama PROPERTIES PREFIX "")

add_executable(quantize EXCLUDE_FROM_ALL scripts/quantize.c)
target_link_libraries(quantize PRIVATE llama)

# For bench/run.
add_executable(timed_steps EXCLUDE_FROM_ALL bench/speed/steps.c)
target_link_libraries(timed_steps PRIVATE local core)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(processor_limits EXCLUDE_FROM_ALL bench/speed/limits.c)
  target_link_libraries(processor_limits PRIVATE kernels core)
endif()
