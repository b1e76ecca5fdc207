kinema_module(dataset
  USES core store video
  LINKS PkgConfig::PCRE2 PkgConfig::utf8proc
  TEST_LINKS kinema_formats rapidcheck)
