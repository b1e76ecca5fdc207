# All that Kinema needs, for people without root. docs/guide/install.md says how to use it.
name: kinema
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - binutils
  - cli11
  - cmake
  - cxx-compiler
  - eigen
  - ffmpeg
  - fmt
  - libhwy
  - libopencv
  - libsvm
  - libtiff
  - libutf8proc
  - libzip
  - ninja
  - nlohmann_json
  - pango
  - pcre2
  - pip
  - pkg-config
  - pugixml
  - python=3.13
  - tbb-devel
  - tomlplusplus
  - xxhash
  # Pango's pkg-config file asks for these
  - expat
  - glib
  - zlib
  # To test
  - gmock
  - gtest
  - libxml2
  - rapidcheck
  - vlfeat
