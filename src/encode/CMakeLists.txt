kinema_registry(encoders NamedEncoder encode/encoder.h
  bag_of_words fisher vlad vlat)

kinema_module(encode GENERATED ${encoders}
  USES core simd
  LINKS Eigen3::Eigen TBB::tbb
  TEST_LINKS opencv_core vlfeat)
