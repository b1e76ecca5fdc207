kinema_module(demo
  USES core store video
  LINKS opencv_core opencv_imgproc TBB::tbb)
