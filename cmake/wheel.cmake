# What pip installs beside the Python sources: the extensions, the program, and its launcher.
install(TARGETS kinema_python kinema_python_command LIBRARY DESTINATION kinema)
install(TARGETS kinema_program RUNTIME DESTINATION kinema/bin)
install(FILES python/_kinema_command.py DESTINATION .)
