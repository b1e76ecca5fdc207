kinema_module(extraction
  USES core simd store video motion features encode recipe table dataset
  LINKS TBB::tbb)
