# LINK_ONLY hides the modules' own headers, so the program can use nothing but include/kinema.
kinema_module(cli
  LINKS $<LINK_ONLY:kinema_demo> $<LINK_ONLY:kinema_render>
    $<LINK_ONLY:kinema_report> $<LINK_ONLY:kinema_study>
    CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(kinema_cli PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(kinema_cli PRIVATE KINEMA_VERSION="${PROJECT_VERSION}")

add_executable(kinema_program main.cpp)
target_link_libraries(kinema_program PRIVATE kinema_cli)
set_target_properties(kinema_program PROPERTIES OUTPUT_NAME kinema)
