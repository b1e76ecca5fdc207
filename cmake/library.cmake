# libkinema: every module but the front ends, as one shared library. It exports Kinema's symbols
# alone, so a program needs no header of its dependencies and cannot clash with them.
get_property(modules GLOBAL PROPERTY kinema_modules)
list(REMOVE_ITEM modules kinema_cli)

add_library(kinema SHARED)
add_library(kinema::kinema ALIAS kinema)
foreach(module ${modules})
  target_sources(kinema PRIVATE $<TARGET_OBJECTS:${module}>)
endforeach()
target_link_libraries(kinema PRIVATE ${modules})
target_include_directories(kinema INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(kinema INTERFACE cxx_std_20)

set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(kinema PRIVATE LINKER:--version-script=${exports})
set_target_properties(kinema PROPERTIES
  LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION}
  # Before 1.0, a minor release may change the layout of public structs.
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
