kinema_module(core
  LINKS tomlplusplus::tomlplusplus PkgConfig::utf8proc)
target_include_directories(kinema_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kinema_core PUBLIC fmt::fmt)
