# The compiler, its flags and the library search paths: the same for presets, pip and plain CMake.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ftree-vectorize -DNDEBUG" CACHE STRING "Flags of a release")
endif()

find_program(usual_compiler NAMES c++ g++ clang++ NO_CACHE)
if(NOT usual_compiler AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  message(FATAL_ERROR "Kinema needs a C++ compiler: Debian's g++, or conda-forge's cxx-compiler. "
    "docs/guide/install.md lists all that it needs.")
endif()
enable_language(CXX)

# conda's compiler brings its own C library, with which the system's headers do not mix.
if(DEFINED ENV{CONDA_PREFIX})
  set(conda $ENV{CONDA_PREFIX})
  cmake_path(IS_PREFIX conda ${CMAKE_CXX_COMPILER} compiler_is_condas)
  if(compiler_is_condas)
    list(APPEND CMAKE_PREFIX_PATH ${conda})
    list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
  endif()
endif()
