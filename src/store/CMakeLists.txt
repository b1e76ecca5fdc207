kinema_module(store
  USES core
  LINKS PkgConfig::xxHash PkgConfig::Zip)
