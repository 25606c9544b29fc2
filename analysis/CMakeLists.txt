find_package(nlohmann_json 3.9 REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_library(ISAL_LIBRARY isal REQUIRED)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)

# Debian's shared HDF5 loads libcurl and thirty more libraries, which takes longer than a small simulation does.
# Its archive cannot go into a shared library, such as the Python module.
set(hdf5_libraries ${HDF5_C_LIBRARIES})
if(CLUSTERSIM_STATIC_HDF5 AND CMAKE_SYSTEM_NAME STREQUAL Linux AND HDF5_C_LIBRARY_hdf5)
  string(REGEX REPLACE "\\.so$" ".a" archive ${HDF5_C_LIBRARY_hdf5})
  if(EXISTS ${archive})
    list(REMOVE_ITEM hdf5_libraries ${HDF5_C_LIBRARY_hdf5})
    set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
    list(PREPEND hdf5_libraries $<IF:${is_program},${archive},${HDF5_C_LIBRARY_hdf5}> -Wl,--as-needed)
  endif()
endif()

clustersim_layer(analysis clustersim_scenarios)
target_include_directories(clustersim_analysis SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS} ${ISAL_INCLUDE_DIR})
target_link_libraries(clustersim_analysis PRIVATE nlohmann_json::nlohmann_json ${ISAL_LIBRARY} ${hdf5_libraries})
set_source_files_properties(results/version.cpp PROPERTIES COMPILE_DEFINITIONS CLUSTERSIM_VERSION="${PROJECT_VERSION}")
include(report/assets.cmake)
