kinema_module(temporal
  USES core simd table encode classify
  LINKS Eigen3::Eigen TBB::tbb
  TEST_LINKS rapidcheck)
