add_executable(kinema_benchmarks
  dictionaries.cpp encoders.cpp harness.cpp recipes.cpp samples.cpp stages.cpp)
target_link_libraries(kinema_benchmarks PRIVATE
  kinema_api benchmark::benchmark TBB::tbb
  faiss OpenMP::OpenMP_CXX opencv_core opencv_video vlfeat)
