# Every test build compiles the targets and runs their seeds. The `fuzz` preset adds libFuzzer.
kinema_module(fuzz
  USES core dataset store api
  LINKS GTest::gmock TBB::tbb)

if(KINEMA_FUZZ)
  # The modules that look at what is read. Counting branches in the others would only slow them.
  foreach(module core dataset formats store features encode classify recipe table temporal extraction model scan api)
    target_compile_options(kinema_${module} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(kinema-fuzz main.cpp)
  target_link_libraries(kinema-fuzz PRIVATE kinema_fuzz)
  target_link_options(kinema-fuzz PRIVATE -fsanitize=fuzzer)
endif()
