# The style sheet is compiled in as text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS style.css)
file(READ style.css css)
file(CONFIGURE OUTPUT style.inc CONTENT "R\"css(@css@)css\"" @ONLY)

kinema_module(report
  USES core video api
  LINKS TBB::tbb
  TEST_LINKS rapidcheck)
target_include_directories(kinema_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_property(SOURCE page.cpp PROPERTY COMPILE_DEFINITIONS KINEMA_VERSION="${PROJECT_VERSION}")
