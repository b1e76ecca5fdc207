kinema_module(study
  USES core simd store video features dataset api
  LINKS opencv_core opencv_imgproc TBB::tbb)

# A sweep keeps results under a hash of the sources, so that no other build of Kinema reuses them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/*.h ${PROJECT_SOURCE_DIR}/src/*.h ${PROJECT_SOURCE_DIR}/src/*.cpp)
set(listing ${CMAKE_CURRENT_BINARY_DIR}/sources.txt)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/sweep/code_version.cmake)
list(JOIN sources "\n" lines)
file(CONFIGURE OUTPUT ${listing} CONTENT "@lines@" @ONLY)
add_custom_command(OUTPUT code_version.cpp
  COMMAND ${CMAKE_COMMAND} -DLISTING=${listing} -DOUTPUT=code_version.cpp
    -DCOMPILER=${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}-$<CONFIG> -P ${script}
  DEPENDS ${sources} ${listing} ${script}
  VERBATIM)
# Apart from the module, which would otherwise be compiled again after any change.
add_library(kinema_code_version STATIC code_version.cpp)
target_include_directories(kinema_code_version PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(kinema_code_version PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(kinema_study PRIVATE kinema_code_version)
