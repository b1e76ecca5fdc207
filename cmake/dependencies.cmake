include(${CMAKE_CURRENT_LIST_DIR}/require.cmake)

# Name, Debian's package, conda-forge's package, and what to look for.
kinema_require_package(PkgConfig pkg-config pkg-config)
kinema_require_package(CLI11 libcli11-dev cli11)
kinema_require_package(Eigen3 libeigen3-dev eigen NO_MODULE)
kinema_require_package(fmt libfmt-dev fmt)
kinema_require_package(nlohmann_json nlohmann-json3-dev nlohmann_json)
kinema_require_package(pugixml libpugixml-dev pugixml)
kinema_require_package(TBB libtbb-dev tbb-devel)
kinema_require_package(tomlplusplus libtomlplusplus-dev tomlplusplus)

# libavdevice is not linked, but loaded when a camera is opened. Its -dev package brings the rest.
kinema_require_modules(Devices libavdevice-dev ffmpeg libavdevice)
kinema_require_modules(FFmpeg libavdevice-dev ffmpeg libavformat libavcodec libswscale libavutil)
kinema_require_modules(Highway libhwy-dev libhwy libhwy)
kinema_require_modules(utf8proc libutf8proc-dev libutf8proc libutf8proc)
kinema_require_modules(xxHash libxxhash-dev xxhash libxxhash)
kinema_require_modules(Zip libzip-dev libzip libzip)

kinema_require_library(libsvm libsvm-dev libsvm svm.h svm)
foreach(part core imgproc video)
  kinema_require_library(opencv_${part} libopencv-${part}-dev libopencv
    opencv2/${part}.hpp opencv_${part})
endforeach()

if(KINEMA_PYTHON)
  kinema_require_package(Python python3-dev python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(KINEMA_TESTS)
  kinema_require_package(GTest libgtest-dev gtest)
  if(NOT TARGET GTest::gmock)
    kinema_note_missing(libgmock-dev gmock)
  endif()
  include(GoogleTest)
  kinema_require_library(rapidcheck librapidcheck-dev rapidcheck rapidcheck.h rapidcheck)
  # conda-forge lacks it, so the one test that compares with it is skipped there.
  kinema_find_library(liblinear linear.h linear)
endif()
if(KINEMA_TESTS OR KINEMA_BENCHMARKS)
  kinema_require_library(vlfeat libvlfeat-dev vlfeat vl/fisher.h vl)
endif()
if(KINEMA_BENCHMARKS)
  kinema_require_package(benchmark libbenchmark-dev benchmark)
  kinema_require_package(OpenMP libgomp1 libgomp)
  kinema_require_package(faiss libfaiss-dev libfaiss)
endif()

kinema_stop_if_missing()
