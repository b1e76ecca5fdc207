# Three ways to find a dependency. Each takes the names of its package in Debian and on conda-forge,
# and records them if it is absent, so that kinema_stop_if_missing() can list them all.

function(kinema_record_missing debian conda)
  set_property(GLOBAL APPEND PROPERTY kinema_missing_debian ${debian})
  set_property(GLOBAL APPEND PROPERTY kinema_missing_conda ${conda})
endfunction()

# Further arguments go to find_package, whose variables the caller keeps.
macro(kinema_require_package name debian conda)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    kinema_record_missing(${debian} ${conda})
  endif()
endmacro()

# Makes the target PkgConfig::NAME of the modules that follow.
function(kinema_require_modules name debian conda)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${ARGN})
  endif()
  if(NOT ${name}_FOUND)
    kinema_record_missing(${debian} ${conda})
  endif()
endfunction()

# For libraries whose Debian packages describe themselves neither to CMake nor to pkg-config.
function(kinema_find_library target header library)
  find_path(${target}_INCLUDE ${header} PATH_SUFFIXES opencv5 opencv4 libsvm)
  find_library(${target}_LIBRARY ${library})
  if(${target}_INCLUDE AND ${target}_LIBRARY)
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION ${${target}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${${target}_INCLUDE})
  endif()
endfunction()

function(kinema_require_library target debian conda header library)
  kinema_find_library(${target} ${header} ${library})
  if(NOT TARGET ${target})
    kinema_record_missing(${debian} ${conda})
  endif()
endfunction()

function(kinema_stop_if_missing)
  foreach(source debian conda)
    get_property(${source} GLOBAL PROPERTY kinema_missing_${source})
    list(REMOVE_DUPLICATES ${source})
    list(JOIN ${source} " " ${source})
  endforeach()
  if(debian)
    message(FATAL_ERROR "Kinema needs packages that are not installed. On Debian or Ubuntu:\n"
      "  sudo apt-get install ${debian}\n"
      "Or, without root (environment.yml has all that it needs):\n"
      "  conda install -c conda-forge ${conda}\n")
  endif()
endfunction()
