# What `cmake --install` and CPack put where. Nothing installed depends on its prefix.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/reckon)
set(module_folder ${CMAKE_INSTALL_LIBDIR}/reckon)

install(TARGETS reckon)
install(TARGETS libreckon EXPORT reckon INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/reckon.h TYPE INCLUDE)

install(EXPORT reckon NAMESPACE reckon:: FILE reckon-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(reckon-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/reckon-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/reckon.pc.in reckon.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/reckon.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(
  OUTPUT reckon.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:reckon> -DVERSION=${PROJECT_VERSION}
          -DTEMPLATE=${PROJECT_SOURCE_DIR}/packaging/reckon.1.in
          -P ${PROJECT_SOURCE_DIR}/cmake/manual.cmake
  DEPENDS reckon packaging/reckon.1.in cmake/manual.cmake)
add_custom_target(manual ALL DEPENDS reckon.1)
install(FILES ${PROJECT_BINARY_DIR}/reckon.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES packaging/reckon.bash RENAME reckon
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh looks in the first of these under /usr, and in the second under /usr/local.
foreach(folder vendor-completions site-functions)
  install(FILES packaging/reckon.zsh RENAME _reckon
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

if(TARGET reckon-llama)
  install(TARGETS reckon-llama DESTINATION ${module_folder})
  set_target_properties(reckon-llama PROPERTIES INSTALL_RPATH $ORIGIN)
  # With the back ends that ggml opens at run time, so that set-up's folder can be deleted.
  install(DIRECTORY ${LLAMA_PREFIX}/lib/ DESTINATION ${module_folder} FILES_MATCHING
          REGEX "/lib(llama|ggml[^/]*)\\.so[^/]*$")
  install(FILES ${LLAMA_PREFIX}/share/llama.cpp/LICENSE RENAME LICENSE.llama.cpp TYPE DOC)
  if(EXISTS ${LLAMA_PREFIX}/lib/libggml-cpu.so)
    set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/warn_native.cmake)
  endif()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Reckon project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The `code` task and `program` run Python, `constraints` loads Z3, `sql` loads libpq, and a PDF
# is read by pdftotext. `chat` loads libedit.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, libz3-4, libpq5, poppler-utils, libedit2")
string(REGEX MATCH "[0-9]+$" linear_series ${linear_file})
# Debian names the package of libgit2 after its minor version.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" libgit2_series ${LIBRARIES_libgit2_VERSION})
string(REGEX MATCH "^[0-9]+" icu_series ${LIBRARIES_icu-uc_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libarchive13, libc6, libcsv3, libcurl4, libexpat1, libglib2.0-0, \
libgmp10, libgomp1, libicu${icu_series}, libjansson4, libmicrohttpd12, libmpc3, libmpfr6, libsqlite3-0, libstdc++6, \
libgit2-${libgit2_series}, liblinear${linear_series}, libseccomp2, libxml2, libyaml-0-2, universal-ctags, zlib1g")
set(CPACK_PACKAGE_DESCRIPTION "Runs Tree, Graph and Algorithm of Thoughts and their baselines,
on a hosted API, a local server or a model loaded in-process.")
include(CPack)
