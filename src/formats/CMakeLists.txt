kinema_module(formats
  USES core store video dataset metrics
  LINKS nlohmann_json::nlohmann_json PkgConfig::FFmpeg pugixml::pugixml
  TEST_LINKS rapidcheck)
