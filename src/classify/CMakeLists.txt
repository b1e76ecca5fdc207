kinema_module(classify
  USES core simd
  LINKS libsvm TBB::tbb
  TEST_LINKS $<TARGET_NAME_IF_EXISTS:liblinear> rapidcheck)
