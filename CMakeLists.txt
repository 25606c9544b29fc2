cmake_minimum_required(VERSION 3.22)
project(clustersim VERSION 0.1.0 LANGUAGES C CXX)

set(CLUSTERSIM_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO if their libraries are installed")
option(CLUSTERSIM_PYTHON "Build the engine of the Python package; needs pybind11" OFF)
option(CLUSTERSIM_WERROR "Treat warnings as errors" OFF)
option(CLUSTERSIM_FUZZ "Instrument everything for libFuzzer, and build fuzz_parsers; needs Clang" OFF)
option(CLUSTERSIM_BENCH "Build the benchmarks; needs Google Benchmark and SimGrid" OFF)
option(CLUSTERSIM_STATIC_HDF5 "Link HDF5 statically if its archive is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON) # a library need not wait for those below it
# The layers also go into a Python module. Hidden symbols keep that code as fast as a program's.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Fused multiply-adds would make results differ between machines.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # false alarms inside std::string: GCC bug 105329
  add_compile_options(-Wno-maybe-uninitialized)  # and inside std::optional: GCC bug 80635
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_options(-Wno-error=deprecated-declarations) # libstdc++ 12's own stable_sort warns
endif()
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage) # takes each included .cpp file for a header
endif()
if(CLUSTERSIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
if(CLUSTERSIM_WERROR)
  add_compile_options(-Werror)
endif()

include(GNUInstallDirs)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)

# A folder is one library, linked to the layers and packages that follow its name.
function(clustersim_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/cli/python/")
  add_library(clustersim_${name} STATIC ${sources})
  target_include_directories(clustersim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(clustersim_${name} PUBLIC cxx_std_20)
  target_link_libraries(clustersim_${name} PUBLIC ${ARGN})
endfunction()

# The notices of what is compiled in.
function(clustersim_install_licences folder)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/analysis/report/echarts DESTINATION ${folder} ${ARGN} PATTERN *.js EXCLUDE)
  foreach(package libhdf5-dev libcli11-dev libprotozero-dev nlohmann-json3-dev pybind11-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${folder}/${package} OPTIONAL ${ARGN})
  endforeach()
endfunction()

foreach(layer sim topology workloads scenarios analysis cli)
  add_subdirectory(${layer})
endforeach()
add_subdirectory(cli/package)

if(CLUSTERSIM_TESTS)
  find_package(Catch2 QUIET)
  find_package(rapidcheck QUIET)
  if(Catch2_FOUND AND rapidcheck_FOUND)
    enable_testing()
    add_subdirectory(tests)
  elseif(CLUSTERSIM_TESTS STREQUAL AUTO)
    message(STATUS "Tests are off: they need Catch2 and RapidCheck")
  else()
    message(FATAL_ERROR "The tests need Catch2 and RapidCheck")
  endif()
endif()
if(CLUSTERSIM_BENCH)
  add_subdirectory(tests/bench)
endif()
