# kinema_registry(THINGs TYPE HEADER names...)
#
# Defines `std::span<const TYPE> list_THINGs()`, which HEADER declares. Each of its entries is returned
# by a function `make_NAME_THING()` in some file of the directory THINGs. Sets the variable THINGs to the
# generated source, so that a new entry takes a new file and its name here, and nothing else.
function(kinema_registry things type header)
  string(REGEX REPLACE "s$" "" thing ${things})
  list(TRANSFORM ARGN APPEND "_${thing}()" OUTPUT_VARIABLE calls)
  list(TRANSFORM calls PREPEND "make_")
  list(JOIN calls ", " calls)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/registry.cpp.in ${things}.cpp @ONLY)
  set(${things} ${CMAKE_CURRENT_BINARY_DIR}/${things}.cpp PARENT_SCOPE)
endfunction()
