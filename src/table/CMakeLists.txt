kinema_module(table USES core simd store)
