kinema_module(api
  USES core dataset formats metrics extraction temporal model scan jobs
  LINKS TBB::tbb)
