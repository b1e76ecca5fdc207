kinema_module(video
  USES core simd store
  LINKS PkgConfig::FFmpeg PkgConfig::Tiff ${CMAKE_DL_LIBS}
  TEST_LINKS rapidcheck PkgConfig::FFmpeg PkgConfig::Tiff)
