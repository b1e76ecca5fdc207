# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS kinema_program)
install(TARGETS kinema EXPORT kinema INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/kinema TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
install(FILES CHANGELOG.md README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

# The program writes its own completion scripts.
foreach(shell bash fish zsh)
  add_custom_command(OUTPUT completion.${shell} DEPENDS kinema_program
    COMMAND kinema_program completion ${shell} > completion.${shell})
endforeach()
add_custom_target(kinema_installable ALL DEPENDS completion.bash completion.fish completion.zsh)
add_dependencies(kinema_installable kinema)
set(completion ${PROJECT_BINARY_DIR}/completion)
set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${completion}.bash DESTINATION ${data}/bash-completion/completions RENAME kinema)
install(FILES ${completion}.fish DESTINATION ${data}/fish/vendor_completions.d RENAME kinema.fish)
# Under /usr, Debian's zsh reads only vendor-completions.
install(CODE "set(zsh_directory site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(zsh_directory vendor-completions)
  endif()")
install(FILES ${completion}.zsh DESTINATION ${data}/zsh/\${zsh_directory} RENAME _kinema)

set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/kinema)
install(EXPORT kinema NAMESPACE kinema:: FILE kinema-config.cmake DESTINATION ${config_directory})
write_basic_package_version_file(kinema-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kinema-config-version.cmake DESTINATION ${config_directory})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_PACKAGE_CONTACT "The Kinema authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Kinema learns to recognise actions in video from a few labelled clips, on a CPU.
This package holds the command, the C++ library and its headers.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # Only cameras need libavdevice, and dpkg-shlibdeps does not see what is loaded at run time.
  string(REGEX MATCH "^[0-9]+" devices_version ${Devices_VERSION})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libavdevice${devices_version})
  include(CPack)
endif()
