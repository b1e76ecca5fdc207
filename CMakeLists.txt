cmake_minimum_required(VERSION 3.25)
project(kinema VERSION 0.1.0 DESCRIPTION "Action recognition from a few clips" LANGUAGES CXX)

option(KINEMA_TESTS "Build the unit tests" OFF)
option(KINEMA_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -fno-math-errno -fno-semantic-interposition)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)
include(cmake/module.cmake)
if(KINEMA_TESTS)
  enable_testing()
endif()

add_subdirectory(src/core)
add_subdirectory(src/simd)
add_subdirectory(src/dataset)
add_subdirectory(src/store)
