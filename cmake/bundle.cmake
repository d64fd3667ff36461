# Copies what MODULE needs from the folder FROM to TO, so that set-up's folder can be deleted.
file(GET_RUNTIME_DEPENDENCIES MODULES "${MODULE}" DIRECTORIES "${FROM}"
     RESOLVED_DEPENDENCIES_VAR needed UNRESOLVED_DEPENDENCIES_VAR unused
     CONFLICTING_DEPENDENCIES_PREFIX twice)
foreach(name IN LISTS twice_FILENAMES)
  list(APPEND needed ${twice_${name}})
endforeach()
list(FILTER needed EXCLUDE REGEX "^/(usr|lib)")

# These are opened at run time: ggml's back ends, and the parts of MKL under conda-forge's build.
file(GLOB opened "${FROM}/libggml-*.so" "${FROM}/libmkl_*.so.*")
list(FILTER opened EXCLUDE REGEX "_(blacs|cdft|gf|intel_ilp64|intel_thread|scalapack|sequential|tbb)[^/]*$")
file(INSTALL ${needed} ${opened} DESTINATION "${TO}" TYPE SHARED_LIBRARY FOLLOW_SYMLINK_CHAIN)
