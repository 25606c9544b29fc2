find_package(CLI11 2.1 REQUIRED)

clustersim_layer(cli clustersim_analysis)
target_link_libraries(clustersim_cli PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)

add_executable(clustersim main.cpp)
target_link_libraries(clustersim PRIVATE clustersim_cli)
set_target_properties(clustersim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(CLUSTERSIM_PYTHON)
  add_subdirectory(python)
endif()
