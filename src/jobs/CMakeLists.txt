kinema_module(jobs
  USES core extraction model scan
  LINKS nlohmann_json::nlohmann_json TBB::tbb)
target_compile_definitions(kinema_jobs PRIVATE KINEMA_VERSION="${PROJECT_VERSION}")
