kinema_module(model
  USES core store dataset extraction temporal
  LINKS nlohmann_json::nlohmann_json)
