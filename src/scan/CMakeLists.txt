kinema_module(scan
  USES core extraction temporal model)
