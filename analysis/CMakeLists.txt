find_package(nlohmann_json 3.9 REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

# Debian's shared HDF5 loads libcurl and thirty more libraries, which takes longer than a small simulation does.
set(hdf5_libraries ${HDF5_C_LIBRARIES})
if(CLUSTERSIM_STATIC_HDF5 AND CMAKE_SYSTEM_NAME STREQUAL Linux AND HDF5_C_LIBRARY_hdf5)
  string(REGEX REPLACE "\\.so$" ".a" archive ${HDF5_C_LIBRARY_hdf5})
  if(EXISTS ${archive})
    list(REMOVE_ITEM hdf5_libraries ${HDF5_C_LIBRARY_hdf5})
    list(PREPEND hdf5_libraries ${archive} -Wl,--as-needed)
  endif()
endif()

clustersim_layer(analysis clustersim_scenarios)
target_include_directories(clustersim_analysis SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(clustersim_analysis PRIVATE nlohmann_json::nlohmann_json ${hdf5_libraries})
set_source_files_properties(results/version.cpp PROPERTIES COMPILE_DEFINITIONS CLUSTERSIM_VERSION="${PROJECT_VERSION}")
include(report/assets.cmake)
