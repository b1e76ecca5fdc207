kinema_module(metrics USES core dataset)
