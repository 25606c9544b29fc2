add_library(test_main STATIC support/main.cpp)
target_include_directories(test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_main PUBLIC Catch2::Catch2 rapidcheck)
target_compile_options(test_main PRIVATE -O0 -fno-sanitize=all) # it is only Catch2

# One program for each folder. Test code is not optimized: it takes longer to compile than to run.
function(clustersim_test folder layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_compile_options(test_${folder} PRIVATE -O0)
    target_link_libraries(test_${folder} PRIVATE test_main clustersim_${layer})
    add_test(NAME ${folder} COMMAND test_${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endfunction()

foreach(layer sim topology scenarios cli)
  clustersim_test(${layer} ${layer})
endforeach()
clustersim_test(analysis cli) # for the public headers
clustersim_test(workloads scenarios) # its tests write their jobs as YAML

# Without libFuzzer it is only compiled, which keeps it in step with the parsers.
if(CLUSTERSIM_FUZZ)
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT fuzz/parsers.cpp)
endif()
target_link_libraries(fuzz_parsers PRIVATE clustersim_analysis)

# Programs that the validation scripts run.
file(GLOB sources CONFIGURE_DEPENDS validation/*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM program)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE clustersim_analysis)
endforeach()

# Runs the Python tests of a folder or a file on the built program. Without pytest and h5py they fail.
function(clustersim_pytest name label path)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/python -m pytest -q tests/${path}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT CLUSTERSIM=${PROJECT_BINARY_DIR}/clustersim)
endfunction()

clustersim_pytest(validation validation validation)
clustersim_pytest(install install install)
clustersim_pytest(python python analysis/python)
# File by file, which keeps every core busy to the end.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} end_to_end/test_*.py)
foreach(file ${files})
  clustersim_pytest(${file} end_to_end ${file})
endforeach()

# The install test builds it as an outside project. Here it is only compiled, so that it is linted.
add_library(consumer OBJECT install/consumer/main.cpp install/consumer/extensions.cpp)
target_link_libraries(consumer PRIVATE clustersim_cli)
