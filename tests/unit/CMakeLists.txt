pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
if(NOT TARGET local)
  list(FILTER sources EXCLUDE REGEX "test_token_tree")
endif()
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE program core kernels PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cases)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "G_SLICE=always-malloc;G_DEBUG=fatal-criticals")
endforeach()

# Built against the public header and the shared library alone.
file(GLOB clients CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c ../clients/*.c)
foreach(source IN LISTS clients)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE libreckon Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

if(TARGET local)
  # It fakes libllama, and needs only its headers.
  target_sources(test_token_tree PRIVATE ${PROJECT_SOURCE_DIR}/src/model/local/token_tree.c
                                         ${PROJECT_SOURCE_DIR}/src/model/local/prefix_cache.c)
  target_include_directories(test_token_tree SYSTEM PRIVATE ${LLAMA_PREFIX}/include)

  foreach(name render_template read_calls kv_cache_walk divergence)
    add_executable(${name} ../tools/${name}.c)
    target_link_libraries(${name} PRIVATE local core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endforeach()

  add_library(mock_gpu MODULE ../tools/mock_gpu.c)
  target_link_libraries(mock_gpu PRIVATE llama PkgConfig::GLIB)
  set_target_properties(mock_gpu PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

  # A test links these with the portable libllama. Here they meet the warnings and the linter.
  add_library(variant_logits OBJECT ../tools/variant_logits.c ../tools/amx_emulator.c)
  target_link_libraries(variant_logits PRIVATE llama)
endif()
