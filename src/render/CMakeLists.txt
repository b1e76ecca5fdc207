kinema_module(render
  USES core simd store video motion features classify dataset api
  LINKS PkgConfig::Pango TBB::tbb)
