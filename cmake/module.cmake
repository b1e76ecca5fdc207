# kinema_module(NAME [USES modules...] [LINKS libraries...] [TEST_LINKS libraries...]
#               [GENERATED sources...])
#
# Compiles every source under the current directory but main.cpp. Those named *_test.cpp are tests.
# A module's headers are reached through a directory that holds that module alone, so including
# "video/reader.h" compiles only in a module that lists `video` under USES.
function(kinema_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;LINKS;TEST_LINKS;GENERATED")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")
  set(headers ${PROJECT_BINARY_DIR}/modules/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)

  list(TRANSFORM module_USES PREPEND kinema_)
  add_library(kinema_${name} STATIC ${sources} ${module_GENERATED})
  target_include_directories(kinema_${name} PUBLIC ${headers})
  target_link_libraries(kinema_${name} PUBLIC ${module_USES} PRIVATE ${module_LINKS})
  set_property(GLOBAL APPEND PROPERTY kinema_modules kinema_${name})

  if(KINEMA_TESTS AND tests)
    add_executable(${name}_test ${tests})
    # Tests compile much faster unoptimised; the code that they test is not affected.
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE
      kinema_${name} ${module_LINKS} ${module_TEST_LINKS} GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endfunction()
