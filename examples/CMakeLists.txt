# A project of its own, as yours would be:
#   cmake -S examples -B build/examples && cmake --build build/examples
cmake_minimum_required(VERSION 3.25)
project(kinema_examples LANGUAGES CXX)

# Kinema's own build includes this folder too, to lint it.
if(PROJECT_IS_TOP_LEVEL)
  find_package(kinema 0.1 REQUIRED)
endif()

foreach(example scan_frames train_and_predict)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE kinema::kinema)
endforeach()
