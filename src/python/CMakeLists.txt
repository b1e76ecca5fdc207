execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER core_sources EXCLUDE REGEX "/command\\.cpp$")
nanobind_add_module(kinema_python NB_SUPPRESS_WARNINGS NB_DOMAIN kinema ${core_sources})
# LINK_ONLY hides the modules' own headers, so the extension can use nothing but include/kinema.
target_link_libraries(kinema_python PRIVATE $<LINK_ONLY:kinema_report> TBB::tbb)
target_include_directories(kinema_python PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(kinema_python PRIVATE KINEMA_VERSION="${PROJECT_VERSION}")

# The command as an extension of its own, which only `python -m kinema.cluster` imports.
nanobind_add_module(kinema_python_command NB_SUPPRESS_WARNINGS NB_DOMAIN kinema command.cpp)
target_link_libraries(kinema_python_command PRIVATE kinema_cli)
add_dependencies(kinema_python kinema_python_command)

# They export none of the library's symbols, so that none can clash with another extension's.
set_property(TARGET kinema_python kinema_python_command
  APPEND PROPERTY LINK_OPTIONS $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
# nanobind's own sources are not ours to lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# With links to the Python sources beside the extension, PYTHONPATH=BUILD/python imports the package.
set(package ${PROJECT_BINARY_DIR}/python/kinema)
set(sources ${PROJECT_SOURCE_DIR}/python/kinema)
set_target_properties(kinema_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(kinema_python_command PROPERTIES
  OUTPUT_NAME _command LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*.py ${sources}/*.pyi ${sources}/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${files})
  file(CREATE_LINK ${sources}/${file} ${package}/${file} SYMBOLIC)
endforeach()

# The stub is kept with the sources, for mypy. A test fails until this target has renewed it.
add_custom_target(kinema_stub
  COMMAND ${Python_EXECUTABLE} -m nanobind.stubgen -q -i ${package}/.. -m kinema._core
    -o ${sources}/_core.pyi
  DEPENDS kinema_python VERBATIM)
